// Orders a parallel copy: each register is written only once nothing still has to read it, and cycles become swaps.
// The code leaves SCC as it was.

import { Instruction } from '../isa/instruction.ts';
import { OPCODES } from '../isa/opcodes.ts';
import { immediate64, type Operand, OperandKind, Register, register } from '../isa/operand.ts';
import { PSEUDO } from '../mir/pseudo.ts';

export interface Move {
  readonly to: number;
  /** A register of the same bank, or a constant. */
  readonly from: Operand;
}

export function sequence(moves: readonly Move[], code: Instruction[]): void {
  const sourceOf = new Map<number, number>();
  const readers = new Map<number, number>();
  for (const { to, from } of moves) {
    if (from.kind !== OperandKind.Register || from.register === to) continue;
    sourceOf.set(to, from.register);
    readers.set(from.register, (readers.get(from.register) ?? 0) + 1);
  }

  // An array's iterator also visits what is pushed on the way.
  const ready = [...sourceOf.keys()].filter((to) => !readers.has(to)).sort((a, b) => a - b);
  const start = code.length;
  for (const to of ready) {
    const from = sourceOf.get(to) ?? to;
    sourceOf.delete(to);
    append(code, start, to, register(from));
    const left = (readers.get(from) ?? 1) - 1;
    readers.set(from, left);
    if (left === 0 && sourceOf.has(from)) ready.push(from);
  }

  for (const first of sourceOf.keys()) {
    let to = first;
    for (let from = sourceOf.get(to); from !== undefined && from !== first; from = sourceOf.get(to)) {
      code.push(new Instruction(PSEUDO.p_swap, [register(to), register(from)], [register(from), register(to)]));
      sourceOf.delete(to);
      to = from;
    }
    sourceOf.delete(to);
  }

  for (const { to, from } of moves) if (from.kind === OperandKind.Constant) append(code, start, to, from);
}

/** Two scalar moves of aligned neighbours become one. */
function append(code: Instruction[], start: number, to: number, from: Operand): void {
  const last = code.length > start ? code[code.length - 1] : undefined;
  if (last?.opcode === OPCODES.s_mov_b32 && to % 2 === 1 && last.defs[0].register === to - 1) {
    const wide = pairOf(last.uses[0], from);
    if (wide) {
      code[code.length - 1] = new Instruction(OPCODES.s_mov_b64, [register(to - 1, 2)], [wide]);
      return;
    }
  }
  code.push(new Instruction(to >= Register.V0 ? OPCODES.v_mov_b32 : OPCODES.s_mov_b32, [register(to)], [from]));
}

function pairOf(low: Operand, high: Operand): Operand | undefined {
  if (low.kind !== high.kind) return undefined;
  if (low.kind === OperandKind.Register) {
    return low.register % 2 === 0 && high.register === low.register + 1 ? register(low.register, 2) : undefined;
  }
  return low.low >= -16 && low.low <= 64 && high.low === low.low >> 31 ? immediate64(low.low, high.low) : undefined;
}
