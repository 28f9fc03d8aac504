// The data of an image or a formatted buffer: one word for each channel. Halves travel as floats.
import { Op } from '../../../ir/ops.ts';
import { F16, F32, type Type } from '../../../ir/types.ts';
import type { Value } from '../../../ir/values.ts';
import type { Lowering, Parts } from '../context.ts';
import { fromWords, toWords } from '../values/bits.ts';

export const isTexel = ({ element, count }: Type): boolean => count <= 4 && (element.bits === 32 || element === F16);

/** `source` is a source value. */
export function texelToWords(cx: Lowering, source: Value): Value[] {
  const parts = cx.parts(source);
  if (source.type.element !== F16) return toWords(cx, parts, source.type);
  return parts.flatMap((half) => toWords(cx, [cx.b.convert(Op.FpExt, half, F32)], F32));
}

export function texelFromWords(cx: Lowering, words: Parts, type: Type): Parts {
  if (type.element !== F16) return fromWords(cx, words, type);
  return words.map((word) => cx.b.convert(Op.FpTrunc, cx.b.bitcast(word, F32), F16));
}
