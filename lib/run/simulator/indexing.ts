// Register indexing. An indexed instruction runs as a copy that names its real registers, so every check sees those.
import { Instruction } from '../../gcn/isa/instruction.ts';
import { OPCODES } from '../../gcn/isa/opcodes.ts';
import { Bank, type Operand, register, Register } from '../../gcn/isa/operand.ts';
import type { Step } from './step.ts';

const SCALAR_REGISTERS = Register.Vcc;
const INDEX_MODE_SHIFT = 12;
const INDEXES_RESULT = 8;

/** The offsets of the result and of each operand. */
function offsetsOf({ name, relative }: Step, m0: number): readonly number[] {
  if (!relative) {
    const offset = (bit: number): number => ((m0 >> INDEX_MODE_SHIFT) & bit ? m0 & 0xff : 0);
    return [offset(INDEXES_RESULT), offset(1), offset(2), offset(4)];
  }
  if (name.includes('movrelsd_2')) return [(m0 >> 16) & 0x3ff, m0 & 0x3ff];
  return [name.includes('movrels_') ? 0 : m0 >>> 0, name.includes('movreld_') ? 0 : m0 >>> 0];
}

/** As in hardware, a source past the wave's registers reads the first one, and such a result is dropped. */
export function resolveIndexing(step: Step, m0: number, vgprs: number): Instruction {
  const { instruction, relative, name } = step;
  const [resultOffset, ...offsets] = offsetsOf(step, m0);
  const shift = (operand: Operand, offset = 0): Operand | undefined => {
    const isVector = operand.bank === Bank.Vector;
    if (!offset || !(isVector || name.startsWith('s_'))) return operand;
    const fits = operand.register + offset + operand.size <= (isVector ? Register.V0 + vgprs : SCALAR_REGISTERS);
    return fits ? register(operand.register + offset, operand.size) : undefined;
  };
  const first = (operand: Operand): Operand => register(operand.bank === Bank.Vector ? Register.V0 : 0, operand.size);
  if (!instruction.defs.length) return instruction;
  const result = shift(instruction.defs[0], resultOffset);
  if (!result) return new Instruction(OPCODES.v_nop, [], []);
  const move = name.startsWith('v_') ? OPCODES.v_mov_b32 : result.size === 2 ? OPCODES.s_mov_b64 : OPCODES.s_mov_b32;
  const uses = instruction.uses.map((use, slot) => shift(use, offsets[slot]) ?? first(use));
  const resolved = new Instruction(relative ? move : instruction.opcode, [result, ...instruction.defs.slice(1)], uses);
  resolved.form = instruction.form;
  resolved.modifiers = instruction.modifiers;
  resolved.immediate = instruction.immediate;
  return resolved;
}
