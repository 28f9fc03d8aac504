// Register pressure along machine IR that still has temps.
import type { Instruction } from '../gcn/isa/instruction.ts';
import { Bank, type Operand } from '../gcn/isa/operand.ts';
import type { MachineFunction } from '../gcn/mir/function.ts';
import { BANKS, Liveness } from '../gcn/regalloc/liveness.ts';
import type { Pressure } from './model.ts';

const tempsIn = (operands: readonly Operand[]): number[] => operands.flatMap(({ parts }) => parts.map(({ id }) => id));

/** Rows are those of `machineListing`: each block's label, phis and instructions. */
export function pressureOf(machine: MachineFunction): Pressure {
  const liveness = new Liveness(machine);
  const vgprs: number[] = [];
  const sgprs: number[] = [];
  const definingRow = new Int32Array(machine.temps.length);
  let peak = { row: 0, temps: [] as number[] };
  let start = 0;
  for (const block of machine.blocks) {
    const { id, phis, instructions, lanePredecessors } = block;
    const live = BANKS.map((bank) => new Set(liveness.liveOut(block, bank)));
    const setOf = (temp: number): Set<number> => live[machine.temps[temp].bank];
    const rows: (Instruction | undefined)[] = [undefined, ...phis, ...instructions];
    const counts = rows.map(() => ({ vectors: 0, scalars: 0 }));
    for (let i = rows.length - 1; i >= 0; i--) {
      counts[i] = { vectors: live[Bank.Vector].size, scalars: live[Bank.Scalar].size };
      // The walk is backwards, and the first row of a plateau is the one that made it.
      const isPeak =
        counts[i].vectors > peak.temps.length || (counts[i].vectors === peak.temps.length && peak.row > start);
      if (isPeak) peak = { row: start + i, temps: [...live[Bank.Vector]] };
      for (const temp of tempsIn(rows[i]?.defs ?? [])) {
        definingRow[temp] = start + i;
        setOf(temp).delete(temp);
      }
      // A phi reads its operands in the blocks before.
      if (i > phis.length) for (const temp of tempsIn(rows[i]?.uses ?? [])) setOf(temp).add(temp);
    }
    for (const { vectors, scalars } of counts) {
      // No lane passes through a block that only switches exec, but what the lanes hold stays in its registers.
      vgprs.push(id > 0 && lanePredecessors.length === 0 ? vgprs[start - 1] : vectors);
      sgprs.push(scalars);
    }
    start += rows.length;
  }
  return { vgprs, sgprs, peakRow: peak.row, liveAtPeak: [...new Set(peak.temps.map((temp) => definingRow[temp]))] };
}
