// A generated program: `{ globals, functions, launch }`. A function is `{ header, blocks }`, a block is
// `{ label, lines, exit }`, and a line is `{ name, type, text }`, with no name if it gives no value.

export const printLine = ({ name, text }) => (name ? `${name} = ${text}` : text);

function printFunction({ header, blocks }) {
  const body = blocks.flatMap(({ label, lines, exit }) => [
    `${label}:`,
    ...[...lines.map(printLine), exit].map((text) => `  ${text}`),
  ]);
  return [`${header} {`, ...body, '}', ''].join('\n');
}

export const printProgram = ({ globals, functions }) => [...globals, '', ...functions.map(printFunction)].join('\n');
