// The shapes in which vector semantics are written. A `Loop` is fastest, since its one loop sees one operation; the
// others wrap a function of single values, and serve the instructions that kernels spend little time in.
import { DataType } from '../../../gcn/isa/opcode.ts';
import { halfFromBits, halfToBits } from '../../float/index.ts';
import { DOUBLE, type FloatFormat, HALF, SINGLE } from '../../float/index.ts';
import { MAX_LANES, Row } from '../row.ts';
import type { Wave } from '../wave.ts';

/**
 * Computes lanes 0 to n - 1 of `d`, which may be one of the operands. Modifiers are already applied; a 16-bit operand
 * is in the low bits, under arbitrary ones; a mask is a row of ones and zeros.
 */
export type Loop = (d: Row, a: Row, b: Row, c: Row, n: number, wave: Wave) => void;

/** The same over values: floats as numbers, and integers as they are in an int32. */
export type NumberLoop = (d: Float64Array, a: Float64Array, b: Float64Array, c: Float64Array, n: number) => void;

/** The ones and zeros of a carry or condition beside the result, and those of v_div_fmas's fourth operand. */
export const FLAGS = new Row();

/** Hosts differ in the NaN that they produce, so every NaN result becomes the default one. */
export const canonical = (value: number): number => (value === value ? value : NaN);

export const formatOf = (type: DataType): FloatFormat | undefined =>
  type === DataType.F32 ? SINGLE : type === DataType.F64 ? DOUBLE : type === DataType.F16 ? HALF : undefined;

/** A number for each lane. Doubles go in and out as words, which is several times faster than converting each. */
class Numbers {
  readonly values = new Float64Array(MAX_LANES);
  private readonly words = new Int32Array(this.values.buffer);

  read({ bits, floats, next }: Row, type: DataType, n: number): Float64Array {
    const { values, words } = this;
    if (type === DataType.F32) for (let i = 0; i < n; i++) values[i] = floats[i];
    else if (type === DataType.F16) for (let i = 0; i < n; i++) values[i] = halfFromBits(bits[i]);
    else if (type !== DataType.F64) for (let i = 0; i < n; i++) values[i] = bits[i];
    else {
      const high = next.bits;
      for (let i = 0; i < n; i++) {
        words[2 * i] = bits[i];
        words[2 * i + 1] = high[i];
      }
    }
    return values;
  }

  /** Rounds floats, and wraps integers. */
  write({ bits, floats, next }: Row, type: DataType, n: number): void {
    const { values, words } = this;
    if (type === DataType.F32) for (let i = 0; i < n; i++) floats[i] = canonical(values[i]);
    else if (type === DataType.F16) for (let i = 0; i < n; i++) bits[i] = halfToBits(values[i]);
    else if (type !== DataType.F64) for (let i = 0; i < n; i++) bits[i] = values[i];
    else {
      const high = next.bits;
      for (let i = 0; i < n; i++) {
        const isNumber = values[i] === values[i];
        bits[i] = isNumber ? words[2 * i] : 0;
        high[i] = isNumber ? words[2 * i + 1] : DEFAULT_NAN_HIGH;
      }
    }
  }
}

const DEFAULT_NAN_HIGH = 0x7ff80000;

/** Room for three operands. The result takes the place of the first. */
export const [FIRST, SECOND, THIRD] = [new Numbers(), new Numbers(), new Numbers()];

export function overNumbers(loop: NumberLoop, result: DataType, operands: readonly DataType[]): Loop {
  return (d, a, b, c, n) => {
    FIRST.read(a, operands[0], n);
    if (operands.length > 1) SECOND.read(b, operands[1], n);
    if (operands.length > 2) THIRD.read(c, operands[2], n);
    loop(FIRST.values, FIRST.values, SECOND.values, THIRD.values, n);
    FIRST.write(d, result, n);
  };
}

export type IntegerOperation = (a: number, b: number, c: number) => number;

export const eachInteger =
  (operation: IntegerOperation): Loop =>
  ({ bits: d }, { bits: a }, { bits: b }, { bits: c }, n) => {
    for (let i = 0; i < n; i++) d[i] = operation(a[i], b[i], c[i]);
  };
