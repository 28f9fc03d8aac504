import { Generation, PROCESSORS } from '../../lib/target/processors.ts';

/** What `--mcpu=help` prints. */
export function processorList(): string {
  const rows = PROCESSORS.filter(({ generation }) => generation >= Generation.Gfx6).map(({ name, aliases }) =>
    `  ${name.padEnd(9)}${aliases.join(', ')}`.trimEnd(),
  );
  return `Processors, and their other names:\n  generic  gfx6, or gfx7 under HSA\n${rows.join('\n')}\n`;
}
