// Whether two memory instructions provably touch different bytes.
import type { Instruction } from '../isa/instruction.ts';
import { Format, ImmediateKind } from '../isa/opcode.ts';
import { type Operand, OperandKind } from '../isa/operand.ts';

/** How many of an instruction's first operands make its address. */
const addressOperands = (format: Format): number => (format === Format.Ds ? 1 : format === Format.Mubuf ? 3 : 2);

/** Before allocation. A named register keeps its value, since nothing is reordered around a write to one. */
function isSame(a: Operand, b: Operand): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || a.size !== b.size) return false;
  if (a.kind === OperandKind.Constant) return a.low === b.low && a.high === b.high;
  if (a.kind !== OperandKind.Tuple) return false;
  for (let k = 0; k < a.size; k++) if (a.parts[k] !== b.parts[k]) return false;
  return true;
}

const hasOneRange = ({ opcode }: Instruction): boolean =>
  opcode.accessBytes > 0 && opcode.immediateKind === ImmediateKind.None;

/** They have the same address, and offsets that keep them apart. Other lanes need a fence to see either. */
export function areDisjoint(a: Instruction, b: Instruction): boolean {
  const { format } = a.opcode;
  if (format !== b.opcode.format || format < Format.Ds || a.modifiers !== b.modifiers) return false;
  if (!hasOneRange(a) || !hasOneRange(b)) return false;
  const distance = b.immediate - a.immediate;
  if (distance < a.opcode.accessBytes && -distance < b.opcode.accessBytes) return false;
  for (let i = addressOperands(format) - 1; i >= 0; i--) if (!isSame(a.uses[i], b.uses[i])) return false;
  return true;
}
