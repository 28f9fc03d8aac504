// Integer and floating-point literals. None is rounded: a float that its type cannot hold exactly is an error.
import { constant, float, floatValue, integer } from '../constants.ts';
import { Op } from '../ops.ts';
import { BF16, DOUBLE_DOUBLE, F128, F16, F32, F64, F80, type Type, TypeKind } from '../types.ts';
import { detailOf, NO_VALUES, Value } from '../values.ts';
import type { Parser } from './parser.ts';
import { Char, Token } from './tokens.ts';

const MAX_SAFE_DIGITS = 15;
const MAX_DIGITS = 2000;
const HEX_PREFIXES = new Map(Object.entries({ H: F16, R: BF16, K: F80, L: F128, M: DOUBLE_DOUBLE }));

/** Of any width, truncated to it. */
export function bigConstant(type: Type, value: bigint): Value {
  const bits = BigInt.asUintN(type.bits, value);
  const word = (index: number): number => Number(BigInt.asIntN(32, bits >> BigInt(32 * index)));
  const result = constant(type, word(0), word(1));
  if (type.bits <= 64) return result;
  result.detail = detailOf({ words: Array.from({ length: (type.bits - 33) >> 5 }, (_, index) => word(index + 2)) });
  return result;
}

export const opaqueConstant = (type: Type, text: string): Value => {
  const value = new Value(Op.Opaque, type, NO_VALUES);
  value.detail = detailOf({ text });
  return value;
};

/** The current token, which is decimal, or hexadecimal after `u0x` or `s0x`. */
export function integerLiteral(p: Parser, type: Type): Value {
  if (type.kind !== TypeKind.Integer) throw p.error(`an integer cannot have the type ${type.text}`);
  if (p.end - p.start > MAX_DIGITS) throw p.error(`a number is limited to ${MAX_DIGITS} digits`);
  if (p.token === Token.LongInteger && type.bits <= 32) return constant(type, p.number);
  const text = p.spelling();
  if (text[2] === 'x') {
    const value = BigInt(text.slice(1));
    return bigConstant(type, text[0] === 's' ? BigInt.asIntN(value.toString(2).length, value) : value);
  }
  if (text.length <= MAX_SAFE_DIGITS && type.bits <= 64) return integer(type, Number(text));
  return bigConstant(type, BigInt(text));
}

export function floatLiteral(p: Parser, type: Type): Value {
  if (type.kind !== TypeKind.Float) throw p.error(`a floating-point number cannot have the type ${type.text}`);
  const text = p.spelling();
  const value = text[1] === 'x' ? hexadecimalFloat(text, type) : narrowed(float(F64, Number(text)), type);
  if (!value) throw p.error(`${text.slice(0, 40)} is not exactly a value of the type ${type.text}`);
  return value;
}

function hexadecimalFloat(text: string, type: Type): Value | undefined {
  const prefixed = HEX_PREFIXES.get(text[2]);
  if (prefixed) {
    if (prefixed !== type || text.length - 3 > type.bits / 4) return undefined;
    return type.bits === 16 ? constant(type, parseInt(text.slice(3), 16)) : opaqueConstant(type, text);
  }
  const { length } = text;
  if (length > 18) return undefined;
  const middle = Math.max(length - 8, 2);
  return narrowed(constant(F64, hexadecimalWord(text, middle, length), hexadecimalWord(text, 2, middle)), type);
}

function hexadecimalWord(text: string, start: number, end: number): number {
  let word = 0;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    word = (word << 4) | ((code & 15) + (code > Char.Nine ? 9 : 0));
  }
  return word;
}

/** IR text writes the narrower floats as the doubles that equal them. */
function narrowed(double: Value, type: Type): Value | undefined {
  if (type === F64) return double;
  if (type.bits > 64) return undefined;
  if (type === BF16) {
    const single = narrowed(double, F32);
    return single && (single.imm & 0xffff) === 0 ? constant(type, single.imm >>> 16) : undefined;
  }
  const number = floatValue(double);
  if (Number.isNaN(number)) return narrowedNaN(double.aux, double.imm, type);
  const value = float(type, number);
  return floatValue(value) === number ? value : undefined;
}

/** By its bits, because arithmetic would quiet a signalling NaN. */
function narrowedNaN(high: number, low: number, type: Type): Value | undefined {
  if (low << 3 !== 0) return undefined;
  const fraction = ((high & 0xfffff) << 3) | (low >>> 29);
  if (type === F32) return constant(type, (high & 0x80000000) | 0x7f800000 | fraction);
  return fraction & 0x1fff ? undefined : constant(type, ((high >>> 16) & 0x8000) | 0x7c00 | (fraction >> 13));
}
