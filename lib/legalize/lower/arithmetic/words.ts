// Arithmetic on numbers held as lists of 32-bit words, lowest first. Both operands have the same length.
import { FALSE, int32, isInteger } from '../../../ir/constants.ts';
import { IntPredicate } from '../../../ir/flags.ts';
import { Op } from '../../../ir/ops.ts';
import { I32, I64 } from '../../../ir/types.ts';
import type { Value } from '../../../ir/values.ts';
import type { LegalBuilder } from '../../builder/index.ts';
import type { Parts } from '../context.ts';
import { selectParts } from '../values/vectors.ts';

const ZERO = int32(0);

/** `words`, lengthened with `fill` or cut. */
export const padded = (words: Parts, length: number, fill = ZERO): Value[] =>
  Array.from({ length }, (_, i) => (i < words.length ? words[i] : fill));

export const signOf = (b: LegalBuilder, words: Parts): Value => b.ashr(words[words.length - 1], 31);

/** `op` is `AddCarry` or `SubBorrow`. The last word's `Flag` is the carry out. */
export function carryChain(b: LegalBuilder, op: Op, x: Parts, y: Parts): Value[] {
  const words: Value[] = [];
  for (let i = 0; i < x.length; i++) words.push(b.emit(op, I32, [x[i], y[i], i ? b.flag(words[i - 1]) : FALSE]));
  return words;
}

/** Negates where `sign`, a word of all ones or all zeros, is set. */
export function negatedBy(b: LegalBuilder, words: Parts, sign: Value): Value[] {
  const flipped = words.map((word) => b.xor(word, sign));
  return carryChain(b, Op.SubBorrow, flipped, padded([], words.length, sign));
}

export const anyBitOf = (b: LegalBuilder, words: Parts): Value => words.reduce((all, word) => b.or(all, word), ZERO);

/** Whether x < y. The borrow of a subtraction says so, once the sign bits are flipped for a signed comparison. */
export function isLess(b: LegalBuilder, x: Parts, y: Parts, signed: boolean): Value {
  const top = x.length - 1;
  if (signed && y.every((word) => isInteger(word, 0))) return b.slt(x[top], 0);
  const biased = (words: Parts): Parts => (signed ? words.with(top, b.xor(words[top], 1 << 31)) : words);
  return b.flag(carryChain(b, Op.SubBorrow, biased(x), biased(y))[top]);
}

export function compareWords(b: LegalBuilder, predicate: IntPredicate, x: Parts, y: Parts): Value {
  const { Eq, Ne, Ugt, Uge, Ule, Sgt, Sge, Sle } = IntPredicate;
  if (predicate === Eq || predicate === Ne) {
    const differences = x.map((word, i) => b.xor(word, y[i]));
    return b.icmp(predicate, anyBitOf(b, differences), 0);
  }
  const isSwapped = [Ugt, Ule, Sgt, Sle].includes(predicate);
  const less = isLess(b, isSwapped ? y : x, isSwapped ? x : y, predicate >= Sgt);
  return [Uge, Ule, Sge, Sle].includes(predicate) ? b.not(less) : less;
}

/** Row by row. A product of two words plus two more words cannot overflow 64 bits. */
export function multiplyWords(b: LegalBuilder, x: Parts, y: Parts): Value[] {
  const product = padded([], x.length);
  const top = x.length - 1;
  for (let i = 0; i <= top; i++) {
    let carry = ZERO;
    for (let k = 0; i + k < top; k++) {
      const partial = b.add(b.emit(Op.MulWideU, I64, [x[i], y[k]]), b.join(product[i + k], 0));
      const sum = b.add(partial, b.join(carry, 0));
      product[i + k] = b.low(sum);
      carry = b.high(sum);
    }
    product[top] = b.add(b.add(b.mul(x[i], y[top - i]), product[top]), carry);
  }
  return product;
}

/** Moves whole words by one select per bit of the amount, then the rest by funnel shifts. */
export function shiftWords(b: LegalBuilder, op: Op, x: Parts, amount: Value): Value[] {
  const isLeft = op === Op.Shl;
  const fill = op === Op.AShr ? signOf(b, x) : ZERO;
  const moved = (words: Parts, distance: number): Value[] =>
    words.map((_, i) => words[isLeft ? i - distance : i + distance] ?? fill);
  let words = x;
  for (let distance = 1; distance < x.length; distance *= 2) {
    words = selectParts(b, b.ne(b.and(amount, 32 * distance), 0), moved(words, distance), words);
  }
  const rest = b.and(amount, 31);
  const neighbours = moved(words, 1);
  return words.map((word, i) => {
    if (i === (isLeft ? 0 : x.length - 1)) return b.shift(op, word, rest);
    return isLeft ? b.ternary(Op.Fshl, word, neighbours[i], rest) : b.fshr(neighbours[i], word, rest);
  });
}

export interface Division {
  readonly quotient: Parts;
  readonly remainder: Parts;
}

/** Unsigned, a bit per trip: the dividend shifts out into the remainder as the quotient shifts in behind it. */
export function divideWords(b: LegalBuilder, x: Parts, y: Parts): Division {
  const { length } = x;
  const results = b.repeat([...x, ...padded([], length), int32(32 * length)], (current) => {
    const shifted = shiftWords(b, Op.Shl, current.slice(0, -1), int32(1));
    const partial = shifted.slice(length);
    const difference = carryChain(b, Op.SubBorrow, partial, y);
    const isShort = b.flag(difference[length - 1]);
    const quotient = shifted.slice(0, length).with(0, b.or(shifted[0], b.select(isShort, 0, 1)));
    const trips = b.sub(current[2 * length], 1);
    return { next: [...quotient, ...selectParts(b, isShort, partial, difference), trips], again: b.ne(trips, 0) };
  });
  return { quotient: results.slice(0, length), remainder: results.slice(length, -1) };
}

/** `op` is `Ctlz` or `Cttz`. Gives an i32, which is `limit` at most. */
export function countZeros(b: LegalBuilder, op: Op, words: Parts, limit: number): Value {
  // A word of zeros gives -1, which stays the largest number through the `or`.
  const counts = words.map((word, i) =>
    op === Op.Cttz ? b.or(b.unary(Op.Ffbl, word), 32 * i) : b.or(b.unary(Op.Ffbh, word), 32 * (words.length - 1 - i)),
  );
  return counts.reduce((least, count) => b.binary(Op.UMin, least, count), int32(limit));
}
