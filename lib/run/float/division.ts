// v_div_scale, v_div_fmas and v_div_fixup, which make Newton's iteration give a correctly rounded quotient: the first
// moves the operands to where no step overflows or goes denormal, the second undoes that, the third adds special cases.
import { fmaScaled, fma } from './fma.ts';
import { biasedExponent, DOUBLE, type FloatFormat, isNegative, ldexp } from './formats.ts';

const scaleStep = (format: FloatFormat): number => (format === DOUBLE ? 128 : 64);

const exponentGap = (denominator: number, numerator: number, format: FloatFormat): number =>
  biasedExponent(numerator, format) - biasedExponent(denominator, format);

const isNearOverflow = (denominator: number, numerator: number, format: FloatFormat): boolean =>
  exponentGap(denominator, numerator, format) >= (format === DOUBLE ? 768 : 96);

const isTiny = (value: number, format: FloatFormat): boolean => Math.abs(value) < format.minNormal;

/** Whether `divScale` changes the quotient, so that `divFmas` must change it back. */
export function divScaleFlag(denominator: number, numerator: number, format: FloatFormat): boolean {
  if (denominator === 0 || numerator === 0) return false;
  return isNearOverflow(denominator, numerator, format) || isTiny(numerator / denominator, format);
}

/** `value` is the denominator or the numerator. */
export function divScale(value: number, denominator: number, numerator: number, format: FloatFormat): number {
  if (denominator === 0 || numerator === 0) return NaN;
  const scaled = (direction: number) => ldexp(value, direction * scaleStep(format), format);
  if (isNearOverflow(denominator, numerator, format)) return value === denominator ? scaled(1) : value;
  if (isTiny(denominator, format)) return scaled(1);
  const tinyQuotient = isTiny(numerator / denominator, format);
  if (isTiny(1 / denominator, format)) return !tinyQuotient || value === denominator ? scaled(-1) : value;
  if (tinyQuotient) return value === numerator ? scaled(1) : value;
  return biasedExponent(numerator, format) <= format.precision ? scaled(1) : value;
}

/** `c` is the quotient so far: a large one was scaled down and a small one up. */
export function divFmas(a: number, b: number, c: number, flag: boolean, format: FloatFormat): number {
  if (!flag) return fma(a, b, c, format);
  return fmaScaled(a, b, c, Math.abs(c) >= 2 ? scaleStep(format) : -scaleStep(format), format);
}

export function divFixup(quotient: number, denominator: number, numerator: number, format: FloatFormat): number {
  if (denominator === 0 || numerator === 0 || !Number.isFinite(denominator) || !Number.isFinite(numerator)) {
    return numerator / denominator;
  }
  const sign = isNegative(denominator) === isNegative(numerator) ? 1 : -1;
  if (exponentGap(denominator, numerator, format) < 1 - format.bias - format.precision) return sign * 0;
  return sign * (Number.isFinite(quotient) ? Math.abs(quotient) : Infinity);
}
