// The three counters in the 16 bits of s_waitcnt.
import { Generation } from '../../target/processors.ts';

/** A count that every counter's field is too small for, so that it is not waited on. */
export const NO_WAIT = 63;
export const MAX_EXPCNT = 7;

export const maxVmcnt = (generation: Generation): number => (generation >= Generation.Gfx9 ? 63 : 15);
export const maxLgkmcnt = (generation: Generation): number => (generation >= Generation.Gfx10 ? 63 : 15);

/** A count past a counter's maximum becomes that maximum, which does not wait. */
export function packWaitcnt(vmcnt: number, expcnt: number, lgkmcnt: number, generation: Generation): number {
  const vm = Math.min(vmcnt, maxVmcnt(generation));
  const exp = Math.min(expcnt, MAX_EXPCNT);
  const lgkm = Math.min(lgkmcnt, maxLgkmcnt(generation));
  if (generation >= Generation.Gfx11) return exp | (lgkm << 4) | (vm << 10);
  return (vm & 15) | (exp << 4) | (lgkm << 8) | ((vm >> 4) << 14);
}

export const vmcntOf = (bits: number, generation: Generation): number =>
  (generation >= Generation.Gfx11 ? bits >> 10 : (bits & 15) | ((bits >> 14) << 4)) & maxVmcnt(generation);

export const expcntOf = (bits: number, generation: Generation): number =>
  (generation >= Generation.Gfx11 ? bits : bits >> 4) & MAX_EXPCNT;

export const lgkmcntOf = (bits: number, generation: Generation): number =>
  (bits >> (generation >= Generation.Gfx11 ? 4 : 8)) & maxLgkmcnt(generation);
