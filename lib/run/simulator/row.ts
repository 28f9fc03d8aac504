export const MAX_LANES = 64;

/** What registers, LDS and scratch hold before they are written. */
export const GARBAGE = 0xdeadbeef | 0;

/** A word for each lane: a vector register, or an operand on its way to or from one. */
export class Row {
  readonly bits = new Int32Array(MAX_LANES);
  readonly floats = new Float32Array(this.bits.buffer);
  /** The high words, when this row starts a 64-bit value. */
  next: Row = this;
  /** The lanes whose value depends on garbage, and for those, the bits that do. See `checks/unwritten.ts`. */
  taintedLow = 0;
  taintedHigh = 0;
  readonly taint = new Int32Array(MAX_LANES);

  taintOf(lane: number): number {
    return hasLane(this.taintedLow, this.taintedHigh, lane) ? this.taint[lane] : 0;
  }

  setTaint(lane: number, taint: number): void {
    this.taint[lane] = taint;
    const bit = 1 << lane;
    if (lane < 32) this.taintedLow = taint ? this.taintedLow | bit : this.taintedLow & ~bit;
    else this.taintedHigh = taint ? this.taintedHigh | bit : this.taintedHigh & ~bit;
  }
}

export function rowPair(): Row {
  const row = new Row();
  row.next = new Row();
  return row;
}

export const hasLane = (low: number, high: number, lane: number): boolean =>
  (((lane < 32 ? low : high) >> lane) & 1) !== 0;
