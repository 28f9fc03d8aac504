// Integers of more than 64 bits. The bits of the top word above their width are arbitrary, in and out.
import { int32, isConstant } from '../../../ir/constants.ts';
import { Op } from '../../../ir/ops.ts';
import type { Value } from '../../../ir/values.ts';
import type { LegalBuilder } from '../../builder/index.ts';
import type { Parts } from '../context.ts';
import { extended } from '../values/bits.ts';
import { selectParts } from '../values/vectors.ts';
import {
  carryChain,
  countZeros,
  divideWords,
  type Division,
  isLess,
  multiplyWords,
  negatedBy,
  padded,
  shiftWords,
  signOf,
} from './words.ts';

/** Extends the top word, so that the words hold the number exactly. */
export function exactWords(b: LegalBuilder, words: Parts, bits: number, signed: boolean): Parts {
  const top = words.length - 1;
  return words.with(top, extended(b, words[top], bits - 32 * top, signed));
}

/** The exponent of a constant power of two, else -1. */
function exponentOf(words: Parts): number {
  const set = words.filter((word) => word.imm !== 0);
  if (!words.every(isConstant) || set.length !== 1 || set[0].imm & (set[0].imm - 1)) return -1;
  return 32 * words.indexOf(set[0]) + 31 - Math.clz32(set[0].imm);
}

function divideUnsigned(b: LegalBuilder, x: Parts, y: Parts): Division {
  const exponent = exponentOf(y);
  if (exponent < 0) return divideWords(b, x, y);
  const low = x.slice(0, (exponent >> 5) + 1);
  const remainder = low.with(-1, b.and(low[low.length - 1], 2 ** (exponent & 31) - 1));
  return { quotient: shiftWords(b, Op.LShr, x, int32(exponent)), remainder: padded(remainder, x.length) };
}

function divideSigned(b: LegalBuilder, op: Op, x: Parts, y: Parts): Parts {
  const xSign = signOf(b, x);
  const ySign = signOf(b, y);
  const divisor = isConstant(ySign) && ySign.imm === 0 ? y : negatedBy(b, y, ySign);
  const { quotient, remainder } = divideUnsigned(b, negatedBy(b, x, xSign), divisor);
  return op === Op.SDiv ? negatedBy(b, quotient, b.xor(xSign, ySign)) : negatedBy(b, remainder, xSign);
}

/** The remainder of a long number by a small one, by Horner's rule. */
function remainderBy(b: LegalBuilder, words: Parts, divisor: number): Value {
  if ((divisor & (divisor - 1)) === 0) return b.and(words[0], divisor - 1);
  return words.reduceRight((rest, word) => b.low(b.binary(Op.URem, b.join(word, rest), divisor)), int32(0));
}

function funnel(b: LegalBuilder, op: Op, bits: number, high: Parts, low: Parts, count: Parts): Parts {
  const amount = remainderBy(b, exactWords(b, count, bits, false), bits);
  const rest = b.sub(int32(bits - 1), amount);
  const exactLow = exactWords(b, low, bits, false);
  // The longer shift goes in two steps, as it may be by the whole width.
  const shifted = (shift: Op, words: Parts, isDirect: boolean): Parts =>
    isDirect ? shiftWords(b, shift, words, amount) : shiftWords(b, shift, shiftWords(b, shift, words, int32(1)), rest);
  const lower = shifted(Op.LShr, exactLow, op === Op.Fshr);
  return shifted(Op.Shl, high, op === Op.Fshl).map((word, i) => b.or(word, lower[i]));
}

/** Gives nothing for an operation that `integers.ts` composes of others. */
export function wideOperation(b: LegalBuilder, op: Op, bits: number, operands: readonly Parts[]): Parts | undefined {
  const [x, y, z] = operands;
  const spare = 32 * x.length - bits;
  const unsigned = (words: Parts): Parts => exactWords(b, words, bits, false);
  const signed = (words: Parts): Parts => exactWords(b, words, bits, true);
  switch (op) {
    case Op.And:
    case Op.Or:
    case Op.Xor:
      return x.map((word, i) => b.binary(op, word, y[i]));
    case Op.Add:
      return carryChain(b, Op.AddCarry, x, y);
    case Op.Sub:
      return carryChain(b, Op.SubBorrow, x, y);
    case Op.Mul:
      return multiplyWords(b, x, y);
    case Op.Shl:
      return shiftWords(b, op, x, y[0]);
    case Op.LShr:
      return shiftWords(b, op, unsigned(x), y[0]);
    case Op.AShr:
      return shiftWords(b, op, signed(x), y[0]);
    case Op.UDiv:
      return divideUnsigned(b, unsigned(x), unsigned(y)).quotient;
    case Op.URem:
      return divideUnsigned(b, unsigned(x), unsigned(y)).remainder;
    case Op.SDiv:
    case Op.SRem:
      return divideSigned(b, op, signed(x), signed(y));
    case Op.UMin:
    case Op.UMax:
    case Op.SMin:
    case Op.SMax: {
      const isSigned = op === Op.SMin || op === Op.SMax;
      const less = isSigned ? isLess(b, signed(x), signed(y), true) : isLess(b, unsigned(x), unsigned(y), false);
      return op === Op.UMin || op === Op.SMin ? selectParts(b, less, x, y) : selectParts(b, less, y, x);
    }
    case Op.Abs:
      return negatedBy(b, x, signOf(b, signed(x)));
    case Op.Ctpop:
      return padded([unsigned(x).reduce((sum, word) => b.add(b.unary(op, word), sum), int32(0))], x.length);
    case Op.Ctlz:
      return padded([b.sub(countZeros(b, op, unsigned(x), bits + spare), spare)], x.length);
    case Op.Cttz:
      return padded([countZeros(b, op, x, bits)], x.length);
    case Op.BitReverse:
    case Op.Bswap:
      return shiftWords(b, Op.LShr, x.map((word) => b.unary(op, word)).reverse(), int32(spare));
    case Op.Fshl:
    case Op.Fshr:
      return funnel(b, op, bits, x, y, z);
    default:
      return undefined;
  }
}
