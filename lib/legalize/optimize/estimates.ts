// Guesses that steer the optimisations of legal IR. No result depends on their being right.
import { spaceOf } from '../../ir/access.ts';
import { Flag } from '../../ir/flags.ts';
import { CONVERGENT, DIVERGENT, EFFECT, OP_TRAITS, READS, UNIFORM } from '../../ir/op-table.ts';
import { Op } from '../../ir/ops.ts';
import { AddressSpace, F64, I64 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';

/** It may run in another block, and in lanes that would not have reached it. */
export const isMovable = (value: Value): boolean => (OP_TRAITS[value.op] & (EFFECT | READS | CONVERGENT)) === 0;

/** Roughly, in plain instructions. */
export function costOf(value: Value): number {
  switch (value.op) {
    case Op.Word:
    case Op.Join:
    case Op.Bitcast:
    case Op.HalfToBits:
    case Op.HalfFromBits:
    case Op.FNeg:
    case Op.FAbs:
    case Op.Flag:
      return 0;
    case Op.Mul:
    case Op.MulHiU:
    case Op.MulHiS:
    case Op.Rcp:
    case Op.Rsq:
    case Op.NativeSqrt:
    case Op.NativeExp2:
    case Op.NativeLog2:
    case Op.NativeSin:
    case Op.NativeCos:
      return value.type === F64 ? 8 : 3;
    default:
      return value.type === F64 || value.flags & Flag.KeepDenormals ? 3 : value.type === I64 ? 2 : 1;
  }
}

const FIRST_VECTOR_REGISTER = 256;
const MAX_ANCESTORS = 32;

function isDivergentSource(value: Value): boolean {
  if (value.op === Op.Parameter) return value.imm >= FIRST_VECTOR_REGISTER;
  if (value.op === Op.Load) return spaceOf(value) === AddressSpace.Private || spaceOf(value) === AddressSpace.Flat;
  return (OP_TRAITS[value.op] & (DIVERGENT | EFFECT)) !== 0;
}

/** Whether the value comes from few others, none of which differs between lanes. Control flow is ignored. */
export function looksUniform(value: Value): boolean {
  const ancestors = [value];
  for (let i = 0; i < ancestors.length; i++) {
    const { op, args } = ancestors[i];
    if (OP_TRAITS[op] & UNIFORM) continue;
    if (isDivergentSource(ancestors[i])) return false;
    for (let k = 0; k < args.length; k++) {
      if (args[k].id < 0 || ancestors.includes(args[k])) continue;
      if (ancestors.push(args[k]) > MAX_ANCESTORS) return false;
    }
  }
  return true;
}
