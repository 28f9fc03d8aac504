// Arithmetic on i1, where true is 1 unsigned and -1 signed. The only divisor is true, and the only shift is by 0.
import { FALSE } from '../../ir/constants.ts';
import { IntPredicate } from '../../ir/flags.ts';
import { Op } from '../../ir/ops.ts';
import { I1 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import type { LegalBuilder } from '../builder/index.ts';

export function expandBoolean(b: LegalBuilder, { op, type, args: [x, y], imm }: Value): Value | undefined {
  if (type !== I1) return undefined;
  switch (op) {
    case Op.ICmp:
      return compare(b, imm, x, y);
    case Op.Add:
    case Op.Sub:
      return b.xor(x, y);
    case Op.Mul:
    case Op.UMin:
    case Op.SMax:
      return b.and(x, y);
    case Op.UMax:
    case Op.SMin:
    case Op.UAddSat:
    case Op.SAddSat:
      return b.or(x, y);
    case Op.USubSat:
    case Op.SSubSat:
      return b.and(x, b.not(y));
    case Op.URem:
    case Op.SRem:
      return FALSE;
    case Op.Ctlz:
    case Op.Cttz:
      return b.not(x);
    case Op.Fshr:
      return y;
    case Op.UDiv:
    case Op.SDiv:
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
    case Op.UShlSat:
    case Op.SShlSat:
    case Op.Fshl:
    case Op.Abs:
    case Op.Ctpop:
    case Op.BitReverse:
      return x;
    default:
      return undefined;
  }
}

function compare(b: LegalBuilder, predicate: IntPredicate, x: Value, y: Value): Value {
  switch (predicate) {
    case IntPredicate.Eq:
      return b.xor(x, b.not(y));
    case IntPredicate.Ne:
      return b.xor(x, y);
    case IntPredicate.Ugt:
    case IntPredicate.Slt:
      return b.and(x, b.not(y));
    case IntPredicate.Uge:
    case IntPredicate.Sle:
      return b.or(x, b.not(y));
    case IntPredicate.Ult:
    case IntPredicate.Sgt:
      return b.and(b.not(x), y);
    case IntPredicate.Ule:
    case IntPredicate.Sge:
      return b.or(b.not(x), y);
  }
}
