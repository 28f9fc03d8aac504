import { constant, int32, undef } from '../../../ir/constants.ts';
import { Op } from '../../../ir/ops.ts';
import type { Value } from '../../../ir/values.ts';
import { isNative, type Lowering, type Parts, zeroOf } from '../context.ts';
import { lowerInstruction } from '../instruction.ts';
import { addressOfGlobal } from '../memory/globals.ts';
import { partTypeOf, partTypesOf, wordsIn } from './shape.ts';

function lowerScalarConstant(cx: Lowering, value: Value): Parts {
  if (isNative(value.type)) return [value];
  const scalar = cx.scalarOf(value.type);
  const type = partTypeOf(cx, scalar);
  if (scalar.bits <= 64) return [constant(type, value.imm, value.aux)];
  const words = [value.imm, value.aux, ...(value.detail?.words ?? [])];
  return Array.from({ length: wordsIn(scalar.bits) }, (_, i) => int32(words[i] ?? 0));
}

/** The parts of anything but an instruction or parameter. A constant expression is computed where it is used. */
export function lowerConstant(cx: Lowering, value: Value): Parts {
  switch (value.op) {
    case Op.Constant:
      return lowerScalarConstant(cx, value);
    case Op.Undef:
    case Op.Poison:
      return partTypesOf(cx, value.type).map(undef);
    case Op.Zero:
      return partTypesOf(cx, value.type).map(zeroOf);
    case Op.Aggregate:
      return value.args.flatMap((member) => lowerConstant(cx, member));
    case Op.Bytes:
      return Array.from(value.detail?.bytes ?? [], int32);
    case Op.Global:
      return [addressOfGlobal(cx, value)];
    case Op.Opaque:
    case Op.InlineAsm:
      return cx.refuse(`the constant '${value.detail?.text ?? 'asm'}'`);
    default:
      return lowerInstruction(cx, value);
  }
}
