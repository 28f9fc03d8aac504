import { bitsOfConstant } from '../constant-bits.ts';
import { float, floatValue, sameValue } from '../constants.ts';
import { Op } from '../ops.ts';
import { quote, quoteBytes, spellName } from '../spelling.ts';
import { BF16, F16, F64, TypeKind } from '../types.ts';
import type { Value } from '../values.ts';
import { printOperation } from './operations.ts';

export const printTypedConstant = (value: Value): string => `${value.type.text} ${printConstant(value)}`;

/** Exact, and without its type. */
export function printConstant(value: Value): string {
  const { detail } = value;
  switch (value.op) {
    case Op.Constant:
      return printScalar(value);
    case Op.Undef:
      return 'undef';
    case Op.Poison:
      return 'poison';
    case Op.Zero:
      return 'zeroinitializer';
    case Op.Aggregate:
      return printAggregate(value);
    case Op.Bytes:
      return `c${quoteBytes(detail?.bytes ?? new Uint8Array())}`;
    case Op.Global:
      return `@${spellName(detail?.global?.name ?? '')}`;
    case Op.Opaque:
      return detail?.text ?? '';
    case Op.InlineAsm: {
      const { sideEffects = false, text = '', constraints = '' } = detail?.asm ?? {};
      return `asm ${sideEffects ? 'sideeffect ' : ''}${quote(text)}, ${quote(constraints)}`;
    }
    default:
      return value.id < 0 ? printOperation(value, printConstant, true) : `%<not in this function: ${value.id}>`;
  }
}

const hex = (bits: number, digits: number): string => (bits >>> 0).toString(16).toUpperCase().padStart(digits, '0');

function printScalar(value: Value): string {
  const { type, imm, aux } = value;
  if (type.kind === TypeKind.Integer) {
    if (type.bits === 1) return imm ? 'true' : 'false';
    if (type.bits <= 32) return String((imm << (32 - type.bits)) >> (32 - type.bits));
    if (type.bits === 64 && aux === imm >> 31) return String(imm);
    return String(BigInt.asIntN(type.bits, bitsOfConstant(value)));
  }
  if (type.kind === TypeKind.Float) return printFloat(value);
  if (type.kind === TypeKind.Vector) return `u0x${hex(imm, 8)}`;
  return imm === 0 && aux === 0 ? 'null' : `inttoptr (i64 ${bitsOfConstant(value)} to ${type.text})`;
}

/** In decimal where a few digits are exact, else as the bits of the equal double. */
function printFloat(value: Value): string {
  const { type, imm } = value;
  if (type === F16 || type === BF16) return `0x${type === F16 ? 'H' : 'R'}${hex(imm, 4)}`;
  const number = floatValue(value);
  if (Number.isFinite(number) && Number(number.toPrecision(7)) === number) {
    return Object.is(number, -0) ? '-0.0' : String(number).replace(/^(-?\d+)(e|$)/, '$1.0$2');
  }
  if (type === F64) return printFloatBits(value);
  if (!Number.isNaN(number)) return printFloatBits(float(F64, number));
  return `0x${hex((imm & 0x80000000) | 0x7ff00000 | ((imm & 0x7fffff) >> 3), 8)}${hex(imm << 29, 8)}`;
}

const printFloatBits = (double: Value): string => `0x${hex(double.aux, 8)}${hex(double.imm, 8)}`;

function printAggregate({ type, args }: Value): string {
  if (type.kind === TypeKind.Vector && args.length > 1 && args.every((element) => sameValue(element, args[0]))) {
    return `splat (${printTypedConstant(args[0])})`;
  }
  const members = args.map(printTypedConstant).join(', ');
  if (type.kind !== TypeKind.Struct) return type.kind === TypeKind.Vector ? `<${members}>` : `[${members}]`;
  const braced = args.length ? `{ ${members} }` : '{}';
  return type.packed ? `<${braced}>` : braced;
}
