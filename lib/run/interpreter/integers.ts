// LLVM's integer operations, from the language reference. Each is defined on bigints, for any width; those that real
// programs spend their time in have a second form for at most 32 bits.
import { Flag, IntPredicate } from '../../ir/flags.ts';
import { Op } from '../../ir/ops.ts';
import { Fault } from '../launch/errors.ts';
import { type Bits, type Cell, fromBigInt, maskOf, type Operation, signedOf, unsignedOf } from './cells.ts';

export type NarrowOperation = (a: number, b: number, c: number) => Cell;

/** The exact result, before it wraps; undefined for poison. */
type Exact = (a: bigint, b: bigint, c: bigint) => bigint | undefined;

const POISON_FLAGS = Flag.NoUnsignedWrap | Flag.NoSignedWrap | Flag.Exact | Flag.Disjoint;

const ARITHMETIC: Partial<Record<Op, (a: bigint, b: bigint) => bigint>> = {
  [Op.Add]: (a, b) => a + b,
  [Op.Sub]: (a, b) => a - b,
  [Op.Mul]: (a, b) => a * b,
  [Op.Shl]: (a, b) => a << b,
};

// prettier-ignore
const GUARDED: Partial<Record<Op, readonly [base: Op, signed: boolean, saturates: boolean]>> = {
  [Op.UAddSat]:      [Op.Add, false, true],  [Op.SAddSat]:      [Op.Add, true, true],
  [Op.USubSat]:      [Op.Sub, false, true],  [Op.SSubSat]:      [Op.Sub, true, true],
  [Op.UShlSat]:      [Op.Shl, false, true],  [Op.SShlSat]:      [Op.Shl, true, true],
  [Op.UAddOverflow]: [Op.Add, false, false], [Op.SAddOverflow]: [Op.Add, true, false],
  [Op.USubOverflow]: [Op.Sub, false, false], [Op.SSubOverflow]: [Op.Sub, true, false],
  [Op.UMulOverflow]: [Op.Mul, false, false], [Op.SMulOverflow]: [Op.Mul, true, false],
};

const fits = (value: bigint, bits: number, signed: boolean): boolean =>
  value === (signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value));

export function saturate(value: bigint, bits: number, signed: boolean): bigint {
  const most = (1n << BigInt(bits - Number(signed))) - 1n;
  const least = signed ? ~most : 0n;
  return value < least ? least : value > most ? most : value;
}

/** Add, Sub, Mul or Shl with no limit on the result's width. */
function unbounded(op: Op, bits: number, signed: boolean): (a: bigint, b: bigint) => bigint {
  const apply = ARITHMETIC[op] ?? ((a: bigint) => a);
  return signed ? (a, b) => apply(BigInt.asIntN(bits, a), op === Op.Shl ? b : BigInt.asIntN(bits, b)) : apply;
}

function wrapping(op: Op, bits: number, flags: number): Exact {
  const unsigned = unbounded(op, bits, false);
  const signed = unbounded(op, bits, true);
  return (a, b) => {
    if (op === Op.Shl && b >= bits) return undefined;
    if (flags & Flag.NoSignedWrap && !fits(signed(a, b), bits, true)) return undefined;
    const result = unsigned(a, b);
    return flags & Flag.NoUnsignedWrap && !fits(result, bits, false) ? undefined : result;
  };
}

function division(op: Op, bits: number, flags: number): Exact {
  return (a, b) => {
    if (op === Op.SDiv || op === Op.SRem) [a, b] = [BigInt.asIntN(bits, a), BigInt.asIntN(bits, b)];
    if (b === 0n) throw new Fault('undefined behaviour: division by zero');
    if (b === -1n && !fits(-a, bits, true)) throw new Fault('undefined behaviour: signed division overflows');
    if (op === Op.URem || op === Op.SRem) return a % b;
    return flags & Flag.Exact && a % b ? undefined : a / b;
  };
}

const digitsOf = (value: bigint, bits: number): string => value.toString(2).padStart(bits, '0');
const reversed = (value: bigint, bits: number, group: RegExp): bigint =>
  BigInt(`0b${digitsOf(value, bits).match(group)?.reverse().join('')}`);

function exactOperation(op: Op, bits: number, flags: number): Exact | undefined {
  const width = BigInt(bits);
  const signed = (value: bigint): bigint => BigInt.asIntN(bits, value);
  const lost = (a: bigint, b: bigint): boolean => b >= width || (!!(flags & Flag.Exact) && (a >> b) << b !== a);
  const guarded = GUARDED[op];
  if (guarded) {
    const [base, isSigned, saturates] = guarded;
    const apply = unbounded(base, bits, isSigned);
    return saturates
      ? (a, b) => (base === Op.Shl && b >= width ? undefined : saturate(apply(a, b), bits, isSigned))
      : apply;
  }
  // prettier-ignore
  switch (op) {
    case Op.Add: case Op.Sub: case Op.Mul: case Op.Shl:     return wrapping(op, bits, flags);
    case Op.UDiv: case Op.SDiv: case Op.URem: case Op.SRem: return division(op, bits, flags);
    case Op.LShr:       return (a, b) => (lost(a, b) ? undefined : a >> b);
    case Op.AShr:       return (a, b) => (lost(a, b) ? undefined : signed(a) >> b);
    case Op.And:        return (a, b) => a & b;
    case Op.Or:         return (a, b) => (flags & Flag.Disjoint && a & b ? undefined : a | b);
    case Op.Xor:        return (a, b) => a ^ b;
    case Op.UMin:       return (a, b) => (a < b ? a : b);
    case Op.UMax:       return (a, b) => (a > b ? a : b);
    case Op.SMin:       return (a, b) => (signed(a) < signed(b) ? a : b);
    case Op.SMax:       return (a, b) => (signed(a) > signed(b) ? a : b);
    case Op.UCmp:       return (a, b) => (a < b ? -1n : BigInt(a > b));
    case Op.SCmp:       return (a, b) => (signed(a) < signed(b) ? -1n : BigInt(a !== b));
    case Op.Abs:        return (a, strict) => (strict && a === 1n << (width - 1n) ? undefined : signed(a) < 0n ? -a : a);
    case Op.Ctpop:      return (a) => BigInt(digitsOf(a, bits).replaceAll('0', '').length);
    case Op.Ctlz:       return (a, strict) => (a ? BigInt(digitsOf(a, bits).indexOf('1')) : strict ? undefined : width);
    case Op.Cttz:       return (a, strict) => (a ? BigInt((a & -a).toString(2).length - 1) : strict ? undefined : width);
    case Op.BitReverse: return (a) => reversed(a, bits, /./g);
    case Op.Bswap:      return (a) => reversed(a, bits, /.{8}/g);
    case Op.Fshl:       return (a, b, c) => (((a << width) | b) << c % width) >> width;
    case Op.Fshr:       return (a, b, c) => ((a << width) | b) >> c % width;
    case Op.PtrMask:    return (a, b) => a & b;
    default:            return undefined;
  }
}

/** On operands of `bits` bits. For the operations with an overflow bit, this is the value. */
export function integerOperation(op: Op, bits: number, resultBits: number, flags: number): Operation | undefined {
  const exact = exactOperation(op, bits, flags);
  if (!exact) return undefined;
  return (a, b, c) => {
    const result = exact(unsignedOf(a), unsignedOf(b), unsignedOf(c));
    return result === undefined ? undefined : fromBigInt(result, resultBits);
  };
}

export function overflowOperation(op: Op, bits: number): Operation | undefined {
  const guarded = GUARDED[op];
  if (!guarded || guarded[2]) return undefined;
  const apply = unbounded(guarded[0], bits, guarded[1]);
  return (a, b) => Number(!fits(apply(unsignedOf(a), unsignedOf(b)), bits, guarded[1]));
}

function narrowWithFlags(op: Op, bits: number, flags: number): NarrowOperation | undefined {
  const mask = maskOf(bits);
  const spare = 32 - bits;
  const signed = (value: number): number => (value << spare) >> spare;
  const limit = 2 ** bits;
  // A product too large for a double to hold exactly is out of range either way.
  const checked = (unsigned: number, withSign: number, result: number): Cell =>
    (flags & Flag.NoUnsignedWrap && (unsigned < 0 || unsigned >= limit)) ||
    (flags & Flag.NoSignedWrap && (withSign < -limit / 2 || withSign >= limit / 2))
      ? undefined
      : result & mask;
  // prettier-ignore
  switch (op) {
    case Op.Add: return (a, b) => checked((a >>> 0) + (b >>> 0), signed(a) + signed(b), a + b);
    case Op.Sub: return (a, b) => checked((a >>> 0) - (b >>> 0), signed(a) - signed(b), a - b);
    case Op.Mul: return (a, b) => checked((a >>> 0) * (b >>> 0), signed(a) * signed(b), Math.imul(a, b));
    case Op.Shl: return (a, b) => (b >>> 0 < bits ? checked((a >>> 0) * 2 ** b, signed(a) * 2 ** b, a << b) : undefined);
    case Op.Or:  return (a, b) => (a & b ? undefined : a | b);
    default:     return undefined;
  }
}

/** The quick form of `integerOperation`, where there is one. */
export function narrowOperation(op: Op, bits: number, flags: number): NarrowOperation | undefined {
  if (flags & POISON_FLAGS) return narrowWithFlags(op, bits, flags);
  const mask = maskOf(bits);
  const spare = 32 - bits;
  const funnel = (a: number, b: number, left: number): number => ((a << left) | (b >>> (bits - left))) & mask;
  // prettier-ignore
  switch (op) {
    case Op.Add:  return (a, b) => (a + b) & mask;
    case Op.Sub:  return (a, b) => (a - b) & mask;
    case Op.Mul:  return (a, b) => Math.imul(a, b) & mask;
    case Op.And:  return (a, b) => a & b;
    case Op.Or:   return (a, b) => a | b;
    case Op.Xor:  return (a, b) => a ^ b;
    case Op.Shl:  return (a, b) => (b >>> 0 < bits ? (a << b) & mask : undefined);
    case Op.LShr: return (a, b) => (b >>> 0 < bits ? (a >>> b) | 0 : undefined);
    case Op.AShr: return (a, b) => (b >>> 0 < bits ? (((a << spare) >> spare) >> b) & mask : undefined);
    case Op.UMin: return (a, b) => (a >>> 0 < b >>> 0 ? a : b);
    case Op.UMax: return (a, b) => (a >>> 0 > b >>> 0 ? a : b);
    case Op.SMin: return (a, b) => (a << spare < b << spare ? a : b);
    case Op.SMax: return (a, b) => (a << spare > b << spare ? a : b);
    case Op.Fshl: return (a, b, c) => ((c >>> 0) % bits ? funnel(a, b, (c >>> 0) % bits) : a);
    case Op.Fshr: return (a, b, c) => ((c >>> 0) % bits ? funnel(a, b, bits - ((c >>> 0) % bits)) : b);
    default:      return undefined;
  }
}

export function integerComparison(predicate: IntPredicate, bits: number, flags = 0): Operation {
  const spare = 32 - bits;
  const signed = (a: Bits): Bits => (typeof a === 'number' ? a << spare : BigInt.asIntN(bits, a));
  const unsigned = (a: Bits): Bits => (typeof a === 'number' ? a >>> 0 : a);
  if (flags & Flag.SameSign) {
    const compare = integerComparison(predicate, bits);
    return (a, b, c, d) => (signed(a) < 0 === signed(b) < 0 ? compare(a, b, c, d) : undefined);
  }
  const key = predicate >= IntPredicate.Sgt ? signed : unsigned;
  // prettier-ignore
  switch (predicate) {
    case IntPredicate.Eq:                         return (a, b) => Number(a === b);
    case IntPredicate.Ne:                         return (a, b) => Number(a !== b);
    case IntPredicate.Ugt: case IntPredicate.Sgt: return (a, b) => Number(key(a) > key(b));
    case IntPredicate.Uge: case IntPredicate.Sge: return (a, b) => Number(key(a) >= key(b));
    case IntPredicate.Ult: case IntPredicate.Slt: return (a, b) => Number(key(a) < key(b));
    case IntPredicate.Ule: case IntPredicate.Sle: return (a, b) => Number(key(a) <= key(b));
  }
}

/** Truncates or extends. */
export function resize(from: number, to: number, signed: boolean, flags = 0): (a: Bits) => Cell {
  const keeps = (a: Bits): boolean =>
    !(flags & Flag.NonNegative && signedOf(a, from) < 0n) &&
    !(flags & Flag.NoUnsignedWrap && !fits(unsignedOf(a), to, false)) &&
    !(flags & Flag.NoSignedWrap && !fits(signedOf(a, from), to, true));
  const spare = signed ? 32 - from : 0;
  const convert =
    from <= 32 && to <= 32
      ? (a: Bits): Bits => ((Number(a) << spare) >> spare) & maskOf(to)
      : (a: Bits): Bits => fromBigInt(signed ? signedOf(a, from) : unsignedOf(a), to);
  return flags ? (a) => (keeps(a) ? convert(a) : undefined) : convert;
}
