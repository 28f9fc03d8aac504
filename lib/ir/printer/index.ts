import type { Func } from '../function.ts';
import { printAttributes } from './attributes.ts';
import { printHeader } from './globals.ts';
import { InstructionPrinter, printRegister } from './instructions.ts';
import { LocalNames } from './names.ts';
import { joinWords } from './operations.ts';

export { printHeader, printModuleHead } from './globals.ts';

/** IR of any stage as text. `legal` says that the parameters are registers; left out, it is judged from their types. */
export function printFunction(func: Func, legal = hasLegalParameters(func)): string {
  const names = new LocalNames(func);
  const printer = new InstructionPrinter(names);
  const { attributes } = func.global;
  const parameters = func.parameters.map((parameter, i) => {
    const { text } = parameter.type;
    const name = names.ofValue(parameter);
    return legal
      ? `${text} ${name} in ${printRegister(parameter.imm)}`
      : joinWords(text, printAttributes(attributes.parameters[i]), name);
  });
  const blocks = func.blocks.map((block) => {
    const lines = [...block.phis, ...block.body].map((value) => `  ${printer.print(value, block)}\n`);
    return `${names.ofBlock(block).slice(1)}:\n${lines.join('')}`;
  });
  return `${printHeader(func.global, parameters)} {\n${blocks.join('\n')}}\n`;
}

function hasLegalParameters({ parameters, global }: Func): boolean {
  const { fields } = global.type;
  return parameters.length !== fields.length || parameters.some(({ type, imm }, i) => type !== fields[i] || imm !== i);
}
