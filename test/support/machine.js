// Allocated machine functions written as assembly, for tests of the passes that follow allocation.
import { assembleFragment } from '../../lib/gcn/asm/index.ts';
import { Instruction } from '../../lib/gcn/isa/instruction.ts';
import { printInstruction } from '../../lib/gcn/isa/print.ts';
import { MachineFunction } from '../../lib/gcn/mir/function.ts';
import { Hint, PSEUDO, Wait } from '../../lib/gcn/mir/pseudo.ts';
import { Global } from '../../lib/ir/module.ts';
import { functionType, VOID } from '../../lib/ir/types.ts';
import { findProcessor } from '../../lib/target/processors.ts';
import { Target } from '../../lib/target/target.ts';

export const targetOf = (name, fields = {}) => Object.assign(new Target(findProcessor(name)), fields);

export const linesOf = (text) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

/** `s_branch bb2` names a block, `p_wait All` a `Wait`, and a comment such as `; Global` a `Hint`. */
function instructionOf(line, target) {
  const [code, hint] = line.split(/\s*;\s*/);
  const wait = /^p_wait (\w+)/.exec(code);
  if (wait) return Object.assign(new Instruction(PSEUDO.p_wait, [], []), { immediate: Wait[wait[1]] });
  const [instruction] = assembleFragment(code.replace(/bb\d+$/, '0'), target).instructions;
  instruction.target = Number(/bb(\d+)$/.exec(code)?.[1] ?? -1);
  instruction.hints = Hint[hint] ?? 0;
  return instruction;
}

export function connect({ blocks }) {
  for (const block of blocks) {
    const ends = /^s_(branch|endpgm|setpc)/.test(block.instructions.at(-1)?.opcode.name);
    const ids = [...block.instructions.map(({ target }) => target), ends ? -1 : block.id + 1];
    block.successors = [...new Set(ids)].map((id) => blocks[id]).filter(Boolean);
    for (const successor of block.successors) successor.predecessors.push(block);
  }
}

/** A line `bbN:` starts the next block. */
export function machineOf(text, target, convention = 'amdgpu_kernel') {
  const global = new Global('function', 'f', functionType(VOID, []), 0);
  global.attributes = { ...global.attributes, convention };
  const machine = new MachineFunction(global);
  Object.assign(machine.usage, { sgprs: 32, vgprs: 16, vcc: true });
  let block = machine.addBlock();
  for (const line of linesOf(text)) {
    if (line.endsWith(':')) block = machine.addBlock();
    else block.instructions.push(instructionOf(line, target));
  }
  connect(machine);
  return machine;
}

export const listingOf = ({ blocks }, target) =>
  blocks.flatMap(({ id, instructions }) => [
    ...(id ? [`bb${id}:`] : []),
    ...instructions.map((instruction) => printInstruction(instruction, target)),
  ]);
