import { floatValue } from '../../ir/constants.ts';
import { Op } from '../../ir/ops.ts';
import { F16 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import type { LegalBuilder } from '../builder/index.ts';

/** Whether a float holds a half, and so is no denormal and is below 2^16. */
export const isWidenedHalf = (x: Value): boolean => x.op === Op.FpExt && x.args[0].type === F16;

const isSizeable = (x: Value): boolean => x.op === Op.Constant && Math.abs(floatValue(x)) >= 2 ** -10;

/**
 * Whether a float can be below 2^-64 without being zero, or a double below 2^-767. What is left of a sum that cancels
 * is no smaller than the last bit of its terms.
 */
export function mayBeTiny(x: Value): boolean {
  const { op, args } = x;
  if (op === Op.FAbs || op === Op.FNeg) return mayBeTiny(args[0]);
  if (op === Op.FAdd || op === Op.FSub) return !isSizeable(args[0]) && !isSizeable(args[1]);
  if (op === Op.Fma || op === Op.FMad) return !isSizeable(args[2]);
  return op !== Op.FpExt && op !== Op.UiToFp && op !== Op.SiToFp && op !== Op.FrexpMant;
}

/** The estimate instructions take a denormal float for zero in every mode. */
export const mayBeDenormal = (b: LegalBuilder, x: Value): boolean => b.keepsDenormals(x.type) && mayBeTiny(x);

/** `x` times 2^`exponent` where `condition` holds. */
export const scaleIf = (b: LegalBuilder, condition: Value, x: Value, exponent: number): Value =>
  b.ldexp(x, b.select(condition, exponent, 0));

/** Horner's rule. The coefficients start with the highest power's. */
export function polynomial(b: LegalBuilder, x: Value, coefficients: readonly number[]): Value {
  const [highest, next, ...rest] = coefficients;
  return rest.reduce((sum, term) => b.ternary(Op.FMulAdd, sum, x, term), b.ternary(Op.FMulAdd, x, highest, next));
}
