import { int32 } from '../../../../ir/constants.ts';
import type { Value } from '../../../../ir/values.ts';
import { resize } from '../../arithmetic/integers.ts';
import type { Lowering, Parts } from '../../context.ts';
import { partTypesOf } from '../../values/shape.ts';
import type { Derivation, Row } from './row.ts';

export function elementsOf(cx: Lowering, vector: Value): Parts[] {
  const parts = cx.parts(vector);
  const stride = parts.length / vector.type.count;
  return Array.from({ length: vector.type.count }, (_, i) => parts.slice(i * stride, (i + 1) * stride));
}

/** `arrange` gets the elements of the first two operands, and the last operand as a number. */
function rearranging(arrange: (first: Parts[], second: Parts[], index: number, count: number) => Parts[]): Derivation {
  return (cx, operands, call) => {
    const [first, second = []] = operands.map((operand) => elementsOf(cx, operand));
    const parts = arrange(first, second, operands[operands.length - 1].imm, call.type.count).flat();
    const types = partTypesOf(cx, call.type);
    return parts.length === types.length && parts.every(({ type }, i) => type === types[i])
      ? parts
      : cx.refuseIntrinsic(call);
  };
}

const reverse = rearranging((all) => all.reverse());
const extract = rearranging((all, _, index, count) => all.slice(index, index + count));
const insert = rearranging((all, part, index) => all.toSpliced(index, part.length, ...part));
const interleave = rearranging((even, odd) => even.flatMap((element, i) => [element, odd[i]]));
const deinterleave = rearranging((all) => [0, 1].flatMap((parity) => all.filter((_, i) => i % 2 === parity)));

const steps: Derivation = ({ b }, _, { type }) =>
  Array.from({ length: type.count || 1 }, (_, i) => resize(b, [int32(i)], 32, type.element.bits, false)).flat();

// prettier-ignore
const ROWS: readonly Row[] = [
  ['vector.reverse',        'V V',        reverse],
  ['vector.extract',        'V V i64!',   extract],
  ['vector.insert',         'V V V i64!', insert],
  ['vector.interleave2',    'V T T',      interleave],
  ['vector.deinterleave2',  '{T,T} V',    deinterleave],
  ['stepvector',            'I',          steps],
];

/** Each began as an experimental one. */
export const vectorRows = (): Row[] => ROWS.flatMap((row) => [row, [`experimental.${row[0]}`, row[1], row[2]]]);
