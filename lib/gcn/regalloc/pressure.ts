// Counts the registers that are live while a block's instructions are taken one by one, in any valid order.

import { reusableTable } from '../../analysis/table.ts';
import type { MachineBlock } from '../mir/function.ts';
import type { Liveness } from './liveness.ts';

const readerTable = reusableTable(Int32Array);
/** Added to the readers of a temp that outlives the block, so that it never runs out. */
const OUTLIVES = 1 << 30;

export class Pressure {
  /** The temps that are live now: the vectors, and those of both banks. */
  vectors = 0;
  total = 0;
  /** By temp id: the reads that are still to come. */
  private readonly readers: Int32Array;
  private readonly operands: readonly number[];
  private readonly bounds: readonly number[];
  private readonly banks: Uint8Array;
  /** Twice the number of the block's first instruction. */
  private base = 0;

  constructor(
    private readonly liveness: Liveness,
    temps: number,
  ) {
    this.readers = readerTable(temps);
    this.operands = liveness.operands;
    this.bounds = liveness.bounds;
    this.banks = liveness.banks;
    const { globals } = liveness;
    for (let i = 0; i < globals.length; i++) this.readers[globals[i]] = OUTLIVES;
  }

  enter({ id, phis, instructions }: MachineBlock): void {
    const { readers, operands, bounds, liveness } = this;
    const dying = liveness.dying[id];
    for (let i = 0; i < dying.length; i++) readers[dying[i]] = 0;
    this.base = 2 * liveness.firstInstruction[id];
    for (let bound = this.base, last = bound + 2 * instructions.length; bound < last; bound += 2) {
      for (let k = bounds[bound], end = bounds[bound + 1]; k < end; k++) readers[operands[k]]++;
    }
    this.vectors = liveness.vectorsIn[id];
    this.total = liveness.liveIn[id].length + phis.length;
    for (let i = 0; i < phis.length; i++) this.vectors += phis[i].defs[0].bank;
  }

  /** After all of the block's instructions have been taken. */
  leave({ id }: MachineBlock): void {
    const dying = this.liveness.dying[id];
    for (let i = 0; i < dying.length; i++) this.readers[dying[i]] = OUTLIVES;
  }

  /** `index` counts in the order that `Liveness` saw. */
  take(index: number): void {
    const { readers, operands, bounds, banks } = this;
    const bound = this.base + 2 * index;
    let k = bounds[bound];
    for (const end = bounds[bound + 1]; k < end; k++) {
      const temp = operands[k];
      if (--readers[temp] > 0) continue;
      this.total--;
      this.vectors -= banks[temp];
    }
    for (const end = bounds[bound + 2]; k < end; k++) {
      const temp = operands[k];
      if (readers[temp] === 0) continue;
      this.total++;
      this.vectors += banks[temp];
    }
  }

  /** At most what taking the instruction now would add to a bank. */
  growth(index: number, bank: number): number {
    const { readers, operands, bounds, banks } = this;
    const bound = this.base + 2 * index;
    let growth = 0;
    let k = bounds[bound];
    for (const end = bounds[bound + 1]; k < end; k++)
      if (readers[operands[k]] === 1 && banks[operands[k]] === bank) growth--;
    for (const end = bounds[bound + 2]; k < end; k++) if (banks[operands[k]] === bank) growth++;
    return growth;
  }
}
