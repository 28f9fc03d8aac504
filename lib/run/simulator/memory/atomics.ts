// What each atomic leaves in memory. Values are unsigned and `bits` wide; the caller wraps the result.
import { doubleFromWords, maxNum, minNum, singleFromBits, singleToBits } from '../../float/index.ts';
import { wordOf } from '../bits.ts';

export type Atomic = (old: bigint, data: bigint, second: bigint, bits: number) => bigint;

const floatOf = (value: bigint, bits: number): number =>
  bits === 32 ? singleFromBits(wordOf(value, 0)) : doubleFromWords(wordOf(value, 0), wordOf(value, 1));

const chooseFloat =
  (choose: (a: number, b: number) => number): Atomic =>
  (old, data, _, bits) =>
    Object.is(choose(floatOf(old, bits), floatOf(data, bits)), floatOf(old, bits)) ? old : data;

const isBelow = (a: bigint, b: bigint, bits: number): boolean => BigInt.asIntN(bits, a) < BigInt.asIntN(bits, b);

// prettier-ignore
const ATOMICS: Readonly<Record<string, Atomic | undefined>> = {
  swap:     (_, data) => data,
  add:      (old, data) => old + data,
  sub:      (old, data) => old - data,
  rsub:     (old, data) => data - old,
  csub:     (old, data) => (old < data ? 0n : old - data),
  inc:      (old, data) => (old >= data ? 0n : old + 1n),
  dec:      (old, data) => (old === 0n || old > data ? data : old - 1n),
  wrap:     (old, data, second) => (old >= data ? old - data : old + second),
  and:      (old, data) => old & data,
  or:       (old, data) => old | data,
  xor:      (old, data) => old ^ data,
  mskor:    (old, data, second) => (old & ~data) | second,
  umin:     (old, data) => (data < old ? data : old),
  umax:     (old, data) => (data > old ? data : old),
  smin:     (old, data, _, bits) => (isBelow(data, old, bits) ? data : old),
  smax:     (old, data, _, bits) => (isBelow(old, data, bits) ? data : old),
  cmpswap:  (old, data, expected) => (old === expected ? data : old),
  cmpst:    (old, expected, data) => (old === expected ? data : old),
  fcmpswap: (old, data, expected, bits) => (floatOf(old, bits) === floatOf(expected, bits) ? data : old),
  fcmpst:   (old, expected, data, bits) => (floatOf(old, bits) === floatOf(expected, bits) ? data : old),
  fadd:     (old, data) => BigInt(singleToBits(floatOf(old, 32) + floatOf(data, 32))),
  fmin:     chooseFloat(minNum),
  fmax:     chooseFloat(maxNum),
};

/** DS names end in the type, and the others begin with it. */
export function atomicOf(name: string): Atomic | undefined {
  const plain = name.replace(/wrxchg\w*?(?=_)/, 'swap').replace('cmpstore', 'cmpswap');
  const [, operation = '', type = ''] = /^(?:ds|\w+_atomic)_([a-z]+)(?:_rtn)?(?:_([iuf])\d\d)?/.exec(plain) ?? [];
  return ATOMICS[(type === 'i' ? 's' : type) + operation] ?? ATOMICS[operation];
}
