// Translates atomics. Work-items take turns, so each is simply a load, an operation and a store.
import { AtomicOperation as Atomic, atomicOperationOf } from '../../ir/access.ts';
import { operationOf } from '../../ir/function.ts';
import { Op } from '../../ir/ops.ts';
import type { Type } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import { locator } from './accesses.ts';
import { scalarOperation } from './arithmetic.ts';
import { type Bits, type Cell, fromBigInt, isExact, type Operation, unsignedOf } from './cells.ts';
import type { Emitter, Slots } from './emitter.ts';
import { ORDERED_ATOMIC } from './races.ts';

// prettier-ignore
const PLAIN: Partial<Record<Atomic, Op>> = {
  [Atomic.Add]:  Op.Add,    [Atomic.Sub]:  Op.Sub,    [Atomic.USubSat]:  Op.USubSat,
  [Atomic.And]:  Op.And,    [Atomic.Or]:   Op.Or,     [Atomic.Xor]:      Op.Xor,
  [Atomic.Max]:  Op.SMax,   [Atomic.Min]:  Op.SMin,
  [Atomic.UMax]: Op.UMax,   [Atomic.UMin]: Op.UMin,
  [Atomic.FAdd]: Op.FAdd,   [Atomic.FMax]: Op.MaxNum, [Atomic.FMaximum]: Op.Maximum,
  [Atomic.FSub]: Op.FSub,   [Atomic.FMin]: Op.MinNum, [Atomic.FMinimum]: Op.Minimum,
};

const UNSIGNED: Partial<Record<Atomic, (old: bigint, value: bigint) => bigint>> = {
  [Atomic.Nand]: (old, value) => ~(old & value),
  [Atomic.UIncWrap]: (old, value) => (old >= value ? 0n : old + 1n),
  [Atomic.UDecWrap]: (old, value) => (old === 0n || old > value ? value : old - 1n),
  [Atomic.USubCond]: (old, value) => (old >= value ? old - value : old),
};

const INTRINSICS: Partial<Record<Op, Atomic>> = {
  [Op.AtomicInc]: Atomic.UIncWrap,
  [Op.AtomicDec]: Atomic.UDecWrap,
  [Op.DsFAdd]: Atomic.FAdd,
  [Op.DsFMin]: Atomic.FMin,
  [Op.DsFMax]: Atomic.FMax,
};

const COMMUTING = [Atomic.Add, Atomic.Sub, Atomic.And, Atomic.Or, Atomic.Xor];
const EXTREMES = [Atomic.Max, Atomic.Min, Atomic.UMax, Atomic.UMin];

function combiner(e: Emitter, atomic: Atomic, type: Type): Operation | undefined {
  const op = PLAIN[atomic];
  if (op !== undefined) return scalarOperation(e, { op, operands: [type, type], result: type, flags: 0, imm: 0 });
  const unsigned = UNSIGNED[atomic];
  return unsigned && ((old, value) => fromBigInt(unsigned(unsignedOf(old), unsignedOf(value)), type.bits));
}

/** Replaces each scalar at the address by what `update` makes of it, and gives the old ones. */
function modify(e: Emitter, access: Value, kind: number, update: (old: Cell, cells: Cell[], part: number) => Cell) {
  const { type } = access.args[1];
  const bits = e.bitsOf(type.element);
  const size = e.target.layout.storeSizeOf(type);
  const locate = locator(e, access, size, true);
  const results = e.fresh(type);
  e.step((cells, thread) => {
    const region = locate(cells, thread);
    const start = thread.storage.offset;
    const reliable = region.history?.write(start, size, thread.stamp, kind, true) ?? true;
    results.forEach((result, part) => {
      const offset = start + (part * bits) / 8;
      const old = e.legal ? region.readBits(offset, bits) : region.read(offset, type.element, bits);
      region.write(offset, type.element, bits, update(old, cells, part));
      cells[result] = reliable ? old : undefined;
    });
  });
  return results;
}

function readModifyWrite(e: Emitter, access: Value, atomic: Atomic): Slots {
  const { type } = access.args[1];
  const values = e.slotsOf(access.args[1]);
  const combine = combiner(e, atomic, type.element);
  const commutes = COMMUTING.includes(atomic) || EXTREMES.includes(atomic);
  const kind = commutes ? (atomic === Atomic.Sub ? Atomic.Add : atomic) * 256 + type.bits : ORDERED_ATOMIC;
  return modify(e, access, kind, (old, cells, part) => {
    const value = cells[values[part]];
    if (!combine) return value;
    return old === undefined || value === undefined ? undefined : combine(old, value, 0, 0);
  });
}

function compareExchange(e: Emitter, access: Value): Slots {
  const [expected] = e.slotsOf(access.args[1]);
  const [value] = e.slotsOf(access.args[2]);
  const [old] = modify(e, access, ORDERED_ATOMIC, (found, cells) => {
    if (!isExact(found) || !isExact(cells[expected])) return undefined;
    return found === cells[expected] ? cells[value] : found;
  });
  return e.legal ? [old] : [old, e.apply((a: Bits, b: Bits) => Number(a === b), [old, expected])];
}

export function translateAtomic(e: Emitter, value: Value): Slots | undefined {
  const op = operationOf(value);
  if (op === Op.CmpXchg) return compareExchange(e, value);
  const atomic = op === Op.AtomicRmw ? atomicOperationOf(value) : INTRINSICS[op];
  return atomic === undefined ? undefined : readModifyWrite(e, value, atomic);
}
