import { Op } from '../../ir/ops.ts';
import { F16 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import type { LegalBuilder } from '../builder/index.ts';

/** Whether a float holds a half, and so is no denormal and is below 2^16. */
export const isWidenedHalf = (x: Value): boolean => x.op === Op.FpExt && x.args[0].type === F16;

/** The estimate instructions take a denormal float for zero in every mode. */
export const mayBeDenormal = (b: LegalBuilder, x: Value): boolean =>
  b.keepsDenormals(x.type) && !isWidenedHalf(x) && x.op !== Op.UiToFp && x.op !== Op.SiToFp && x.op !== Op.FrexpMant;

/** `x` times 2^`exponent` where `condition` holds. */
export const scaleIf = (b: LegalBuilder, condition: Value, x: Value, exponent: number): Value =>
  b.ldexp(x, b.select(condition, exponent, 0));

/** Horner's rule. The coefficients start with the highest power's. */
export function polynomial(b: LegalBuilder, x: Value, coefficients: readonly number[]): Value {
  const [highest, next, ...rest] = coefficients;
  return rest.reduce((sum, term) => b.ternary(Op.FMulAdd, sum, x, term), b.ternary(Op.FMulAdd, x, highest, next));
}
