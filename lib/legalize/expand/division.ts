// Integer division and remainder. All are exact, given only that `Rcp` is within 1 ulp.
import { IntPredicate } from '../../ir/flags.ts';
import { Op } from '../../ir/ops.ts';
import { F32, I32, I64 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import type { LegalBuilder } from '../builder/index.ts';
import type { Rules } from '../builder/rule.ts';
import { divideSignedByConstant, divideUnsignedByConstant } from './division-by-constant.ts';
import { applySign, signOf } from './integer.ts';

/** Both are built, and the one that nobody uses is swept away. */
export interface Division {
  readonly quotient: Value;
  readonly remainder: Value;
}

/** Numerators of this many bits are safe in `divideInFloats`. */
const FLOAT_BITS = 21;

function divide(b: LegalBuilder, { op, args: [n, d], flags }: Value): Value {
  const { quotient, remainder } =
    op === Op.UDiv || op === Op.URem ? divideUnsigned(b, n, d) : divideSigned(b, n, d, flags);
  return op === Op.UDiv || op === Op.SDiv ? quotient : remainder;
}

function widened(b: LegalBuilder, op: Op, { quotient, remainder }: Division): Division {
  return { quotient: b.convert(op, quotient, I64), remainder: b.convert(op, remainder, I64) };
}

function divideUnsigned(b: LegalBuilder, n: Value, d: Value): Division {
  const { known } = b;
  if (n.type === I64 && known.fitsUnsigned(n, 32) && known.fitsUnsigned(d, 32)) {
    return widened(b, Op.ZExt, divideUnsigned(b, b.low(n), b.low(d)));
  }
  if (d.op === Op.Constant) return divideUnsignedByConstant(b, n, d);
  if (d.op === Op.Shl && d.args[0].op === Op.Constant && d.args[0].imm === 1 && d.args[0].aux === 0) {
    return { quotient: b.lshr(n, d.args[1]), remainder: b.and(n, b.add(d, -1)) };
  }
  if (n.type === I64) return divideWide(b, n, d);
  return known.fitsUnsigned(n, FLOAT_BITS) ? divideInFloats(b, n, d, false) : divideWords(b, n, d);
}

function divideSigned(b: LegalBuilder, n: Value, d: Value, flags: number): Division {
  const { known } = b;
  if (known.isNonNegative(n) && known.isNonNegative(d)) return divideUnsigned(b, n, d);
  // 31 bits, because -2^31 / -1 does not fit a word.
  if (n.type === I64 && known.fitsSigned(n, 31) && known.fitsSigned(d, 32)) {
    return widened(b, Op.SExt, divideSigned(b, b.low(n), b.low(d), flags));
  }
  if (d.op === Op.Constant) return divideSignedByConstant(b, n, d, flags);
  if (n.type === I32 && known.fitsSigned(n, FLOAT_BITS + 1)) return divideInFloats(b, n, d, true);
  const { quotient, remainder } = divideUnsigned(b, b.unary(Op.Abs, n), b.unary(Op.Abs, d));
  return { quotient: applySign(b, quotient, signOf(b, b.xor(n, d))), remainder: applySign(b, remainder, signOf(b, n)) };
}

/**
 * (|n| + 1/2) / d is at least 1 / 2d from an integer. The reciprocal and the product move it by at most 1.5 * 2^-23 of
 * itself, which is less than that while |n| <= 2^21.
 */
function divideInFloats(b: LegalBuilder, n: Value, d: Value, isSigned: boolean): Division {
  const toFloat = isSigned ? Op.SiToFp : Op.UiToFp;
  const numerator = b.convert(toFloat, n, F32);
  const centred = b.fadd(numerator, isSigned ? b.binary(Op.CopySign, 0.5, numerator) : 0.5);
  const estimate = b.fmul(centred, b.unary(Op.Rcp, b.convert(toFloat, d, F32)));
  const quotient = b.convert(isSigned ? Op.FpToSi : Op.FpToUi, estimate, I32);
  return { quotient, remainder: b.sub(n, b.mul(quotient, d)) };
}

/** For an estimate that may be 1 short. */
function corrected(b: LegalBuilder, { quotient, remainder }: Division, d: Value): Division {
  const isShort = b.icmp(IntPredicate.Uge, remainder, d);
  const reduced = b.sub(remainder, d);
  return {
    quotient: b.add(quotient, b.zext(isShort, d.type)),
    remainder: d.type === I32 ? b.binary(Op.UMin, remainder, reduced) : b.select(isShort, reduced, remainder),
  };
}

/**
 * Rodeheffer's method: a float estimate of 2^32 / d from below, and one Newton step in integers. The quotient that it
 * gives is at most 2 short.
 */
function divideWords(b: LegalBuilder, n: Value, d: Value): Division {
  const estimate = b.fmul(b.unary(Op.Rcp, b.convert(Op.UiToFp, d, F32)), 2 ** 32 - 512);
  const rough = b.convert(Op.FpToUi, estimate, I32);
  const inverse = b.add(rough, b.binary(Op.MulHiU, rough, b.mul(b.sub(0, d), rough)));
  const quotient = b.binary(Op.MulHiU, n, inverse);
  return corrected(b, corrected(b, { quotient, remainder: b.sub(n, b.mul(quotient, d)) }, d), d);
}

/** Within 2^-23 of the value. */
function roughFloat(b: LegalBuilder, x: Value): Value {
  return b.ternary(Op.FMulAdd, b.convert(Op.UiToFp, b.high(x), F32), 2 ** 32, b.convert(Op.UiToFp, b.low(x), F32));
}

/**
 * Long division with float estimates as digits. An estimate's errors come to 2^-21 of it, and the bias makes them all
 * fall short, by under 2^-19.7. So what is left of the quotient goes from 2^64 to 2^45, 2^25, 2^6 and below 2.
 */
function divideWide(b: LegalBuilder, n: Value, d: Value): Division {
  const inverse = b.fmul(b.unary(Op.Rcp, roughFloat(b, d)), 1 - 5 * 2 ** -23);
  let remainder = n;
  const takeDigit = (position: number): Value => {
    const digit = b.convert(Op.FpToUi, b.fmul(roughFloat(b, remainder), b.fmul(inverse, 2 ** -position)), I32);
    const product = b.mul(b.join(digit, 0), b.shl(d, position));
    remainder =
      position === 32 ? b.join(b.low(remainder), b.sub(b.high(remainder), b.high(product))) : b.sub(remainder, product);
    return digit;
  };
  const top = takeDigit(32);
  const middle = takeDigit(16);
  const bottom = b.add(takeDigit(0), takeDigit(0));
  const quotient = b.add(b.join(bottom, top), b.shl(b.join(middle, 0), 16));
  return corrected(b, { quotient, remainder }, d);
}

export const DIVISION_RULES: Rules = [[divide, Op.UDiv, Op.URem, Op.SDiv, Op.SRem]];
