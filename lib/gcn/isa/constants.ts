import { Generation } from '../../target/processors.ts';
import { DataType } from './opcode.ts';
import type { Operand } from './operand.ts';

const FIRST_INTEGER = 128;
const LAST_POSITIVE = 192;
export const FIRST_FLOAT_CODE = 240;
export const INVERSE_TWO_PI_CODE = 248;
export const LITERAL_CODE = 255;

/** The inline floats in the order of their codes: 0.5, 1, 2 and 4 with their negatives, then 1/(2π). */
export const INLINE_F16 = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
// prettier-ignore
export const INLINE_F32 =
  [0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983]
    .map((bits) => bits | 0);
// prettier-ignore
export const INLINE_F64_HIGH =
  [0x3fe00000, 0xbfe00000, 0x3ff00000, 0xbff00000, 0x40000000, 0xc0000000, 0x40100000, 0xc0100000, 0x3fc45f30]
    .map((bits) => bits | 0);
export const INVERSE_TWO_PI_F64_LOW = 0x6dc9c882;

const integerCode = (value: number): number =>
  value >= 0 && value <= 64 ? FIRST_INTEGER + value : value < 0 && value >= -16 ? LAST_POSITIVE - value : LITERAL_CODE;

function floatCode(table: readonly number[], bits: number, generation: Generation): number {
  const code = FIRST_FLOAT_CODE + table.indexOf(bits);
  return code < FIRST_FLOAT_CODE || (code === INVERSE_TWO_PI_CODE && generation < Generation.Gfx8)
    ? LITERAL_CODE
    : code;
}

/** The source operand code of a constant that is read as `type`: an inline one, or `LITERAL_CODE`. */
export function constantCode({ low, high, size }: Operand, type: DataType, generation: Generation): number {
  if (size === 2) {
    if (high === low >> 31) return integerCode(low);
    const code = floatCode(INLINE_F64_HIGH, high, generation);
    return low === (code === INVERSE_TWO_PI_CODE ? INVERSE_TWO_PI_F64_LOW : 0) ? code : LITERAL_CODE;
  }
  const code = integerCode(type === DataType.B16 || type === DataType.F16 ? (low << 16) >> 16 : low);
  if (code !== LITERAL_CODE || type === DataType.B16) return code;
  return floatCode(type === DataType.F16 || type === DataType.PackedF16 ? INLINE_F16 : INLINE_F32, low, generation);
}

export const isInlineConstant = (constant: Operand, type: DataType, generation: Generation): boolean =>
  constantCode(constant, type, generation) !== LITERAL_CODE;
