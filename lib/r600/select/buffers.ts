// A fetch names one of three buffers, each with addresses of its own: global memory, the code with its constant
// variables, and the arguments. So the buffer of each constant address must follow from how it was computed.
import { spaceOf } from '../../ir/access.ts';
import type { Func } from '../../ir/function.ts';
import { Op } from '../../ir/ops.ts';
import { AddressSpace } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import { Buffer } from '../isa/program.ts';

const GLOBAL = 1 << Buffer.Global;

export class Buffers {
  /** By value: a bit for each buffer that it may point into. Whatever is no known address counts as global. */
  private readonly sets: Uint8Array;
  /** The address of a constant variable or of the arguments is written to memory, where we lose track of it. */
  private escapes = false;

  constructor({ blocks, valueCount }: Func) {
    this.sets = new Uint8Array(valueCount);
    for (let changed = true; changed;) {
      changed = false;
      for (const { phis, body } of blocks) {
        for (let i = 0; i < phis.length; i++) changed = this.update(phis[i]) || changed;
        for (let i = 0; i < body.length; i++) changed = this.update(body[i]) || changed;
      }
    }
  }

  /** Nothing if it cannot be told. */
  of(load: Value): Buffer | undefined {
    const set = this.setOf(load.args[0]) || GLOBAL;
    if (set === GLOBAL) return this.escapes && spaceOf(load) === AddressSpace.Constant ? undefined : Buffer.Global;
    return set & (set - 1) ? undefined : 31 - Math.clz32(set);
  }

  private setOf(value: Value): number {
    return value.id < 0 ? 0 : this.sets[value.id];
  }

  private update(value: Value): boolean {
    const before = this.sets[value.id];
    this.sets[value.id] |= this.derive(value);
    return this.sets[value.id] !== before;
  }

  private derive({ op, args }: Value): number {
    if (op === Op.SymbolAddress) return 1 << Buffer.Code;
    if (op === Op.KernargPtr || op === Op.ImplicitArgPtr) return 1 << Buffer.Arguments;
    if (op === Op.Load || op === Op.ICmp) return GLOBAL;
    let set = 0;
    for (let i = op === Op.Select || op === Op.Store ? 1 : 0; i < args.length; i++) set |= this.setOf(args[i]);
    if (op === Op.Phi || op === Op.Select) return set;
    if (op === Op.Store && set & ~GLOBAL) this.escapes = true;
    const isDistance = op === Op.Sub && (this.setOf(args[1]) & ~GLOBAL) !== 0;
    return (isDistance ? 0 : set & ~GLOBAL) || GLOBAL;
  }
}
