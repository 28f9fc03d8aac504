// How many registers are live after each instruction. Both banks' counts are packed into one integer, scalars low, so
// that one addition tracks both.

import type { Instruction } from '../isa/instruction.ts';
import type { MachineBlock } from '../mir/function.ts';
import { type Liveness, UNUSED } from './liveness.ts';

const VECTOR_SHIFT = 15;
const SCALAR_RANGE = 1 << VECTOR_SHIFT;

/** One register of a bank. */
export const unitOf = (bank: number): number => 1 << (bank * VECTOR_SHIFT);

/** Counts may be negative, for a change in pressure. */
export const vectorsIn = (pressure: number): number => (pressure + SCALAR_RANGE / 2) >> VECTOR_SHIFT;
export const scalarsIn = (pressure: number): number => pressure - (vectorsIn(pressure) << VECTOR_SHIFT);

export const higher = (a: number, b: number): number =>
  (Math.max(vectorsIn(a), vectorsIn(b)) << VECTOR_SHIFT) + Math.max(scalarsIn(a), scalarsIn(b));

export function pressureOnEntry(block: MachineBlock, { liveIn, banks }: Liveness): number {
  const live = liveIn[block.id];
  let pressure = 0;
  for (let i = 0; i < live.length; i++) pressure += unitOf(banks[live[i]]);
  for (let i = 0; i < block.phis.length; i++) pressure += unitOf(block.phis[i].defs[0].bank);
  return pressure;
}

/** What the instruction at `index` adds to the pressure. Uses up its operands' entries in `lastUse`. */
export function pressureChange({ defs, uses }: Instruction, index: number, lastUse: Int32Array): number {
  let change = 0;
  for (let i = 0; i < uses.length; i++) {
    const { parts, bank } = uses[i];
    for (let k = 0; k < parts.length; k++) {
      if (lastUse[parts[k].id] !== index) continue;
      lastUse[parts[k].id] = UNUSED;
      change -= unitOf(bank);
    }
  }
  for (let i = 0; i < defs.length; i++) {
    const { parts, bank } = defs[i];
    for (let k = 0; k < parts.length; k++) if (lastUse[parts[k].id] !== UNUSED) change += unitOf(bank);
  }
  return change;
}
