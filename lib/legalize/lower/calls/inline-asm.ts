// Turns the operands and results of inline assembly into words. Selection reads the constraints themselves.
import { calleeOf } from '../../../ir/function.ts';
import { Op } from '../../../ir/ops.ts';
import { I1, I32, I64, type Type, TypeKind, VOID, wordsType } from '../../../ir/types.ts';
import { detailOf, type InlineAsm, type Value } from '../../../ir/values.ts';
import type { Lowering, Parts } from '../context.ts';
import { fromWords, partsOfWords, splitWords, toWords } from '../values/bits.ts';
import { isAggregate, wordsIn } from '../values/shape.ts';

const VECTOR_REGISTER = /^=&?(v|\{v[\d[])/;

function lowerInput(cx: Lowering, input: Value): Value {
  const { type } = input;
  if (isAggregate(type)) cx.refuse(`an inline assembly operand of type ${type.text}`);
  if (type === I1) return cx.get(input);
  if (input.op === Op.Constant && type.bits <= 64 && type.kind !== TypeKind.Pointer) return input;
  return cx.b.joinWords(toWords(cx, cx.parts(input), type));
}

export function lowerInlineAsm(cx: Lowering, call: Value, asm: InlineAsm): Parts {
  const { b, target } = cx;
  const constraints = asm.constraints.split(',');
  const indirect = constraints.find((constraint) => constraint.includes('*'));
  if (indirect) cx.refuse(`the inline assembly constraint '${indirect}'`);
  const outputs = call.type.kind === TypeKind.Struct ? call.type.fields : call.type === VOID ? [] : [call.type];
  if (outputs.some(isAggregate)) cx.refuse(`an inline assembly result of type ${call.type.text}`);

  // An i1 in scalar registers has one bit for each lane.
  const isLaneMask = (type: Type, i: number): boolean => type === I1 && !VECTOR_REGISTER.test(constraints[i]);
  const counts = outputs.map((type, i) => wordsIn(isLaneMask(type, i) ? target.waveSize : cx.layout.bitsOf(type)));
  const total = counts.reduce((sum, count) => sum + count, 0);
  const args = [...call.args.slice(0, -1).map((input) => lowerInput(cx, input)), calleeOf(call)];
  const result = b.append(Op.Call, total ? wordsType(total) : VOID, args, 0, 0, 0, detailOf({ indices: counts }));
  const remaining = splitWords(b, result);
  return outputs.flatMap((type, i) => {
    const words = remaining.splice(0, counts[i]);
    if (!isLaneMask(type, i)) return fromWords(cx, words, type);
    return b.emit(Op.InverseBallot, I1, [...partsOfWords(b, words, target.waveSize === 64 ? I64 : I32)]);
  });
}
