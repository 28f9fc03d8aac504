// Finds the bytes whose values depend on the order in which work-items run. Two accesses are ordered only if they
// come from one work-item, or from one workgroup with a barrier between them. A launch that has races is run a second
// time, with the bytes that the first run found counted as undefined.

export enum Race {
  /** What an atomic returns here depends on the order. */
  AtomicResult = 1,
  /** So does what a load gives. */
  Load = 2,
  /** So do the final contents. */
  Contents = 4,
}

/** Stamps only grow. Those from `phase` up belong to the running workgroup since its last barrier. */
export class Clock {
  private last = 0;
  group = 0;
  phase = 0;

  startGroup(): void {
    this.group = this.last + 1;
  }

  startPhase(): void {
    this.phase = this.last + 1;
  }

  nextStamp(): number {
    return ++this.last;
  }

  /** A negative `earlier` stands for several work-items, and 0 for none. */
  conflicts(earlier: number, stamp: number): boolean {
    const time = Math.abs(earlier);
    return earlier !== 0 && earlier !== stamp && (time < this.group || time >= this.phase);
  }

  merge(earlier: number, stamp: number): number {
    return this.conflicts(earlier, stamp) ? -Math.abs(earlier) : stamp;
  }
}

/** A write's kind: any two writes of one positive kind commute. */
export const PLAIN_STORE = 0;
export const ORDERED_ATOMIC = -1;

/** Who last read and wrote each byte of a region. */
export class History {
  private readonly readers: Int32Array;
  private readonly writers: Int32Array;
  private readonly kinds: Int16Array;

  constructor(
    private readonly clock: Clock,
    /** `Race` bits by byte; they outlive the run. */
    readonly races: Uint8Array,
  ) {
    this.readers = new Int32Array(races.length);
    this.writers = new Int32Array(races.length);
    this.kinds = new Int16Array(races.length);
  }

  /** Whether the value read can be relied on. */
  read(offset: number, size: number, stamp: number): boolean {
    const { clock, races, readers, writers } = this;
    let found = 0;
    for (let i = offset; i < offset + size; i++) {
      if (clock.conflicts(writers[i], stamp)) races[i] |= Race.Load;
      readers[i] = clock.merge(readers[i], stamp);
      found |= races[i];
    }
    return (found & (Race.Load | Race.Contents)) === 0;
  }

  /** Whether the old value can be relied on. Plain stores that leave the bytes as they were agree with each other. */
  write(offset: number, size: number, stamp: number, kind: number, changes: boolean): boolean {
    const { clock, races, readers, writers, kinds } = this;
    let found = 0;
    for (let i = offset; i < offset + size; i++) {
      if (changes && clock.conflicts(readers[i], stamp)) races[i] |= Race.Load;
      if (clock.conflicts(writers[i], stamp)) {
        const agree = kind === kinds[i] && (kind === PLAIN_STORE ? !changes : kind !== ORDERED_ATOMIC);
        races[i] |= agree ? Race.AtomicResult : Race.Contents;
      }
      writers[i] = clock.merge(writers[i], stamp);
      kinds[i] = kind;
      found |= races[i];
    }
    return (found & (Race.AtomicResult | Race.Contents)) === 0;
  }
}
