// Counting, reversing and rotating bits. All are exact.
import { Op } from '../../ir/ops.ts';
import { I32 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import type { LegalBuilder } from '../builder/index.ts';
import type { Rules } from '../builder/rule.ts';

/** The searches give all ones for zero, which loses every unsigned minimum, and still does with 32 or-ed in. */
function countZeros(b: LegalBuilder, { op, type, args: [x], imm: isZeroPoison }: Value): Value {
  const search = op === Op.Ctlz ? Op.Ffbh : Op.Ffbl;
  let count = b.unary(search, op === Op.Ctlz ? b.high(x) : b.low(x));
  if (x.type !== I32)
    count = b.binary(Op.UMin, count, b.or(b.unary(search, op === Op.Ctlz ? b.low(x) : b.high(x)), 32));
  return b.zext(isZeroPoison ? count : b.binary(Op.UMin, count, x.type.bits), type);
}

function countOnes(b: LegalBuilder, { type, args: [x] }: Value): Value {
  return b.zext(b.add(b.unary(Op.Ctpop, b.low(x)), b.unary(Op.Ctpop, b.high(x))), type);
}

function reverseWords(b: LegalBuilder, { op, args: [x] }: Value): Value {
  return b.join(b.unary(op, b.high(x)), b.unary(op, b.low(x)));
}

function swapBytes(b: LegalBuilder, node: Value): Value {
  if (node.type !== I32) return reverseWords(b, node);
  const x = node.args[0];
  return b.has(Op.Perm, I32)
    ? b.ternary(Op.Perm, x, x, 0x00010203)
    : b.bfi(0x00ff00ff, b.fshr(x, x, 24), b.fshr(x, x, 8));
}

/** The high word of `high:low` shifted left. Shifting right by 1 first lets an amount of 0 mean 32. */
function funnelWordLeft(b: LegalBuilder, high: Value, low: Value, amount: Value): Value {
  if (amount.op === Op.Constant) return amount.imm & 31 ? b.fshr(high, low, -amount.imm & 31) : high;
  return high === low
    ? b.fshr(high, low, b.sub(0, amount))
    : b.fshr(b.lshr(high, 1), b.fshr(high, low, 1), b.not(amount));
}

/** For i64, bit 5 of the amount picks three of the four words. A left rotation is shorter as two whole shifts. */
function funnelShift(b: LegalBuilder, { op, type, args }: Value): Value {
  const x = args[0];
  const y = args[1];
  const amount = b.low(args[2]);
  if (type === I32) return funnelWordLeft(b, x, y, amount);
  if (op === Op.Fshl && x === y && amount.op !== Op.Constant && b.has(Op.Shl, type)) {
    return b.or(b.shl(x, amount), b.lshr(x, b.sub(0, amount)));
  }
  const isUpper = op === Op.Fshl ? b.eq(b.and(amount, 32), 0) : b.ne(b.and(amount, 32), 0);
  const top = b.select(isUpper, b.high(x), b.low(x));
  const middle = b.select(isUpper, b.low(x), b.high(y));
  const bottom = b.select(isUpper, b.high(y), b.low(y));
  if (op === Op.Fshr) return b.join(b.fshr(middle, bottom, amount), b.fshr(top, middle, amount));
  return b.join(funnelWordLeft(b, middle, bottom, amount), funnelWordLeft(b, top, middle, amount));
}

/** As for i32: the offset and width are taken modulo the size. */
function wideField(b: LegalBuilder, { op, args: [x, offset, width] }: Value): Value {
  const right = op === Op.Ubfe ? Op.LShr : Op.AShr;
  const spare = b.sub(0, width);
  return b.select(b.eq(b.and(width, 63), 0), 0, b.shift(right, b.shl(b.shift(right, x, offset), spare), spare));
}

export const BIT_RULES: Rules = [
  [countZeros, Op.Ctlz, Op.Cttz],
  [countOnes, Op.Ctpop],
  [reverseWords, Op.BitReverse],
  [swapBytes, Op.Bswap],
  [funnelShift, Op.Fshl, Op.Fshr],
  [wideField, Op.Ubfe, Op.Sbfe],
];
