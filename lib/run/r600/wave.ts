// One wave's state. Every array has an element for each lane; a mask holds 1 for a lane that is in it.
import type { Program } from '../../r600/isa/program.ts';
import type { Target } from '../../target/target.ts';
import type { Dispatch } from '../launch/dispatch.ts';
import { Fault } from '../launch/errors.ts';

/** What registers and LDS hold before anything writes them. */
export const GARBAGE = 0x5ca1ab1e;

/** What the waves of a workgroup share. */
export interface Group {
  readonly target: Target;
  readonly program: Program;
  readonly dispatch: Dispatch;
  /** All of `.text`. */
  readonly code: DataView;
  readonly lds: DataView;
  readonly trace: ((line: string) => void) | undefined;
  readonly stepLimit: number;
  readonly stats: Record<'bundles' | 'instructions' | 'clauses' | 'fetches' | 'writes', number>;
}

export class Wave {
  active: Uint8Array;
  readonly predicate: Uint8Array;
  /** AR.x. */
  address: Int32Array;
  /** The results of the last bundle, by slot. */
  previous: (Int32Array | undefined)[] = [];
  readonly queue: Int32Array[] = [];
  private readonly registers: readonly Int32Array[];
  private steps = 0;

  constructor(
    readonly group: Group,
    readonly lanes: number,
  ) {
    this.active = new Uint8Array(lanes).fill(1);
    this.predicate = new Uint8Array(lanes);
    this.address = new Int32Array(lanes);
    // The ids arrive in T0 and T1 whatever the kernel declares.
    this.registers = Array.from({ length: 4 * Math.max(group.program.registers, 2) }, () =>
      new Int32Array(lanes).fill(GARBAGE),
    );
  }

  register(index: number, channel: number): Int32Array {
    if (index >= 0 && 4 * index < this.registers.length) return this.registers[4 * index + channel];
    throw new Fault(`T${index} is not among the ${this.group.program.registers} registers that the kernel declares`);
  }

  step(): void {
    const { stepLimit } = this.group;
    if (++this.steps > stepLimit)
      throw new Fault(`a wave ran more than ${stepLimit} instructions, as an endless loop would`);
  }
}
