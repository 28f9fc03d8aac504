// A fused multiply-add of floats in integers, correctly rounded, for chips that flush denormals and have none.
import { Op } from '../../ir/ops.ts';
import { F32, I32, I64 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import type { LegalBuilder } from '../builder/index.ts';
import { applySign } from './integer.ts';

/** A term's significand has its binary point here. Below it there is room for a sticky bit, above it for a carry. */
const POINT = 59;

export function softFma(b: LegalBuilder, x: Value, y: Value, z: Value): Value {
  const [first, second, addend] = [x, y, z].map((operand) => {
    const bits = b.bitcast(operand, I32);
    const exponent = b.ubfe(bits, 23, 8);
    const significand = b.join(b.bfi(0x7fffff, bits, 0x800000), 0);
    return { exponent, significand, sign: b.ashr(bits, 31), isNormal: b.ult(b.add(exponent, -1), 254) };
  });
  const productExponent = b.add(b.add(first.exponent, second.exponent), -127);
  const exponent = b.binary(Op.SMax, productExponent, addend.exponent);
  const aligned = (significand: Value, own: Value, sign: Value): Value => {
    const distance = b.binary(Op.UMin, b.sub(exponent, own), 63);
    const shifted = b.lshr(significand, distance);
    const sticky = b.zext(b.ne(b.shl(shifted, distance), significand), I64);
    return applySign(b, b.or(shifted, sticky), b.join(sign, sign));
  };
  const product = b.shl(b.mul(first.significand, second.significand), POINT - 46);
  const sum = b.add(
    aligned(product, productExponent, b.xor(first.sign, second.sign)),
    aligned(b.shl(addend.significand, POINT - 23), addend.exponent, addend.sign),
  );
  const fused = b.ldexp(b.convert(Op.SiToFp, sum, F32), b.add(exponent, -127 - POINT));

  // With a zero, an infinity or a NaN nothing is rounded twice. Only a finite product must not overflow on its own.
  const hasFiniteProduct = b.and(first.isNormal, second.isNormal);
  const unfused = b.select(b.and(hasFiniteProduct, b.eq(addend.exponent, 255)), z, b.fadd(b.fmul(x, y), z));
  const special = b.select(b.and(hasFiniteProduct, b.eq(addend.exponent, 0)), b.fmul(x, y), unfused);
  return b.select(b.and(hasFiniteProduct, addend.isNormal), fused, special);
}
