// The shapes in which vector semantics are written. A `Loop` is fastest, since its one loop sees one operation; the
// others wrap a function of single values, and serve the instructions that kernels spend little time in.
import { DataType } from '../../../gcn/isa/opcode.ts';
import { doubleFromWords, doubleHighWord, doubleLowWord, halfFromBits, halfToBits } from '../../float/index.ts';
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

export function readNumbers(row: Row, type: DataType, values: Float64Array, n: number): void {
  const { bits, floats } = row;
  if (type === DataType.F32) for (let i = 0; i < n; i++) values[i] = floats[i];
  else if (type === DataType.F16) for (let i = 0; i < n; i++) values[i] = halfFromBits(bits[i]);
  else if (type === DataType.F64) for (let i = 0; i < n; i++) values[i] = doubleFromWords(bits[i], row.next.bits[i]);
  else for (let i = 0; i < n; i++) values[i] = bits[i];
}

/** Rounds floats, and wraps integers. */
export function writeNumbers(row: Row, type: DataType, values: Float64Array, n: number): void {
  const { bits, floats } = row;
  if (type === DataType.F32) for (let i = 0; i < n; i++) floats[i] = canonical(values[i]);
  else if (type === DataType.F16) for (let i = 0; i < n; i++) bits[i] = halfToBits(values[i]);
  else if (type !== DataType.F64) for (let i = 0; i < n; i++) bits[i] = values[i];
  else {
    for (let i = 0; i < n; i++) {
      bits[i] = doubleLowWord(values[i]);
      row.next.bits[i] = doubleHighWord(values[i]);
    }
  }
}

export const NUMBERS = Array.from({ length: 4 }, () => new Float64Array(MAX_LANES));

export function overNumbers(loop: NumberLoop, result: DataType, operands: readonly DataType[]): Loop {
  return (d, a, b, c, n) => {
    readNumbers(a, operands[0], NUMBERS[1], n);
    if (operands.length > 1) readNumbers(b, operands[1], NUMBERS[2], n);
    if (operands.length > 2) readNumbers(c, operands[2], NUMBERS[3], n);
    loop(NUMBERS[0], NUMBERS[1], NUMBERS[2], NUMBERS[3], n);
    writeNumbers(d, result, NUMBERS[0], n);
  };
}

export type IntegerOperation = (a: number, b: number, c: number) => number;

export const eachInteger =
  (operation: IntegerOperation): Loop =>
  ({ bits: d }, { bits: a }, { bits: b }, { bits: c }, n) => {
    for (let i = 0; i < n; i++) d[i] = operation(a[i], b[i], c[i]);
  };
