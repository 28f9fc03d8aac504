// A bundle reads its registers in three cycles, and in each cycle one register for each channel. An instruction's bank
// swizzle says in which cycle each of its sources is read.
import { type Operand, Select, TRANS_SLOT } from './program.ts';

/** A source, as far as the ports care. One that is not negative is four times a register's number plus its channel. */
export enum Read {
  Nothing = -1,
  Constant = -2,
  Forwarded = -3,
  Queue = -4,
}

/** Sets a relative source apart from every register that is named directly. */
export const RELATIVE_READ = 1 << 28;

const VECTOR_CYCLES = [0, 1, 2, 0, 2, 1, 1, 2, 0, 1, 0, 2, 2, 0, 1, 2, 1, 0];
const TRANS_CYCLES = [2, 1, 0, 1, 2, 2, 2, 1, 2, 2, 2, 1];
const SLOTS = 5;

export function readOf({ select, channel, relative }: Operand): number {
  if (select < Select.Cache0) return 4 * select + channel + (relative ? RELATIVE_READ : 0);
  return select >= Select.PreviousVector ? Read.Forwarded : select === Select.Queue ? Read.Queue : Read.Constant;
}

export class Ports {
  /** Three for each slot. */
  readonly reads = new Int32Array(3 * SLOTS);
  readonly swizzles = new Uint8Array(SLOTS);
  /** By cycle and channel; one copy for each depth of the search. */
  private readonly taken = new Int32Array(12 * (SLOTS + 1)).fill(Read.Nothing);

  clear(): void {
    this.reads.fill(Read.Nothing);
  }

  /** Finds `swizzles` that serve `reads`, if there are any. */
  solve(slot = 0): boolean {
    if (slot === SLOTS) return true;
    const { reads } = this;
    const isIdle = reads[3 * slot] < 0 && reads[3 * slot + 1] < 0 && reads[3 * slot + 2] < 0;
    const choices = slot === TRANS_SLOT ? 4 : isIdle ? 1 : 6;
    for (let swizzle = 0; swizzle < choices; swizzle++) {
      this.swizzles[slot] = swizzle;
      if (this.reserve(slot) && this.solve(slot + 1)) return true;
    }
    return false;
  }

  /** Whether `swizzles` serve `reads`. */
  fits(): boolean {
    return this.swizzles.every((swizzle, slot) => swizzle < (slot === TRANS_SLOT ? 4 : 6) && this.reserve(slot));
  }

  private reserve(slot: number): boolean {
    const { reads, taken } = this;
    const base = 12 * (slot + 1);
    const isTrans = slot === TRANS_SLOT;
    taken.copyWithin(base, base - 12, base);
    // The T slot reads its constants in the first cycles.
    let constants = 0;
    for (let i = 0; isTrans && i < 3; i++) if (reads[3 * slot + i] === Read.Constant) constants++;
    if (constants > 2) return false;
    for (let i = 0; i < 3; i++) {
      const read: Read = reads[3 * slot + i];
      if (read === Read.Nothing || read === Read.Constant) continue;
      const cycle = (isTrans ? TRANS_CYCLES : VECTOR_CYCLES)[3 * this.swizzles[slot] + i];
      if (cycle < constants || (read === Read.Queue && (isTrans || cycle > 0))) return false;
      if (read < Read.Nothing || (!isTrans && i === 1 && read === reads[3 * slot])) continue;
      const port = base + 4 * cycle + (read & 3);
      if (taken[port] >= 0 && taken[port] !== reads[3 * slot + i]) return false;
      taken[port] = read;
    }
    return true;
  }
}
