// Whether two memory instructions provably touch different bytes.
import type { Instruction } from '../isa/instruction.ts';
import { Format, ImmediateKind } from '../isa/opcode.ts';
import { isSameOperand } from '../mir/function.ts';

/** How many of an instruction's first operands make its address. */
const addressOperands = (format: Format): number => (format === Format.Ds ? 1 : format === Format.Mubuf ? 3 : 2);

const hasOneRange = ({ opcode }: Instruction): boolean =>
  opcode.accessBytes > 0 && opcode.immediateKind === ImmediateKind.None;

/** They have the same address, and offsets that keep them apart. Other lanes need a fence to see either. */
export function areDisjoint(a: Instruction, b: Instruction): boolean {
  const { format } = a.opcode;
  if (format !== b.opcode.format || format < Format.Ds || a.modifiers !== b.modifiers) return false;
  if (!hasOneRange(a) || !hasOneRange(b)) return false;
  const distance = b.immediate - a.immediate;
  if (distance < a.opcode.accessBytes && -distance < b.opcode.accessBytes) return false;
  // A named register keeps its value, since nothing is reordered around a write to one.
  for (let i = addressOperands(format) - 1; i >= 0; i--) if (!isSameOperand(a.uses[i], b.uses[i])) return false;
  return true;
}
