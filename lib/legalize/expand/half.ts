// Half by way of float. A float has over twice the precision, so rounding twice gives the correctly rounded sum,
// product, quotient and root; the exact operations stay exact, and the approximate ones come within 1 ulp.
import { Flag } from '../../ir/flags.ts';
import { Op } from '../../ir/ops.ts';
import { F16, F32, F64, I32, type Type, V2F16 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import type { LegalBuilder } from '../builder/index.ts';
import { multiplyAdd, numberMinMax } from './float.ts';

export function byWayOf(b: LegalBuilder, wide: Type, { op, type, args, imm, flags }: Value): Value {
  const operands = args.map((arg) => (arg.type === F16 ? b.convert(Op.FpExt, arg, wide) : arg));
  const result = b.emit(op, type === F16 ? wide : type, operands, imm, flags & ~Flag.Contract);
  return type === F16 ? b.convert(Op.FpTrunc, result, F16) : result;
}

/** Nothing for an operation whose general rule covers half. */
export function expandHalf(b: LegalBuilder, node: Value): Value | undefined {
  const x = node.args[0];
  switch (node.op) {
    case Op.IsFpClass:
      return b.emit(node.op, node.type, [floatOfSameClass(b, x), node.args[1]]);
    // A float cannot hold the sum. A double does, except where the product is too small to affect the rounding.
    case Op.Fma:
      return byWayOf(b, F64, node);
    case Op.Canonicalize:
      return b.exactly(Op.FpTrunc, F16, [b.convert(Op.FpExt, x, F32)]);
    case Op.Sqrt:
      return b.has(Op.NativeSqrt, F16) ? b.unary(Op.NativeSqrt, x) : byWayOf(b, F32, node);
    case Op.Exp2:
      return b.unary(Op.NativeExp2, x);
    case Op.Log2:
      return b.unary(Op.NativeLog2, x);
    // 2.2 ulp, as the logarithm of a half is within 0.51.
    case Op.Log:
    case Op.Log10:
      if (!b.has(Op.NativeLog2, F16)) return byWayOf(b, F32, node);
      return b.fmul(b.unary(Op.NativeLog2, x), node.op === Op.Log ? Math.LN2 : Math.log10(2));
    case Op.Exp:
    case Op.Exp10: {
      const exponent = b.fmul(b.convert(Op.FpExt, x, F32), node.op === Op.Exp ? Math.LOG2E : Math.log2(10));
      return b.convert(Op.FpTrunc, b.unary(Op.NativeExp2, exponent), F16);
    }
    case Op.FAdd:
    case Op.FSub:
    case Op.FMul:
    case Op.FRem:
    case Op.FCmp:
    case Op.MinNum:
    case Op.MaxNum:
    case Op.FMed3:
    case Op.Floor:
    case Op.Ceil:
    case Op.FTrunc:
    case Op.RoundEven:
    case Op.Ldexp:
    case Op.FrexpMant:
    case Op.FrexpExp:
    case Op.Rcp:
    case Op.Rsq:
    case Op.NativeSqrt:
    case Op.NativeExp2:
    case Op.NativeLog2:
    case Op.NativeSin:
    case Op.NativeCos:
    case Op.Sin:
    case Op.Cos:
    case Op.Pow:
    case Op.PowI:
      return byWayOf(b, F32, node);
    default:
      return undefined;
  }
}

/** A conversion would make denormals normal and NaNs quiet. This moves the fields, and fills up a full exponent. */
function floatOfSameClass(b: LegalBuilder, x: Value): Value {
  const bits = b.convert(Op.HalfToBits, x, I32);
  const fields = b.ashr(b.shl(bits, 16), 3);
  const filling = b.select(b.eq(b.and(bits, 0x7c00), 0x7c00), -1, 0);
  return b.bitcast(b.bfi(0x70000000, filling, fields), F32);
}

/** The operations on `<2 x half>` that are one step from a packed instruction. */
export function expandHalves(b: LegalBuilder, node: Value): Value | undefined {
  if (node.type !== V2F16 || !b.has(Op.FAdd, V2F16)) return undefined;
  const [x, y] = node.args;
  switch (node.op) {
    case Op.FSub:
      return b.fadd(x, b.fneg(y), node.flags);
    case Op.FAbs:
      return b.bitcast(b.and(b.bitcast(x, I32), 0x7fff7fff), V2F16);
    case Op.CopySign:
      return b.bitcast(b.bfi(0x7fff7fff, b.bitcast(x, I32), b.bitcast(y, I32)), V2F16);
    case Op.FMulAdd:
      return multiplyAdd(b, node);
    case Op.MinimumNum:
    case Op.MaximumNum:
      return numberMinMax(b, node);
    default:
      return undefined;
  }
}
