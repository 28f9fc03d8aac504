import { AtomicOperation, Ordering, packAccess, Scope } from '../../../../ir/access.ts';
import { Flag } from '../../../../ir/flags.ts';
import { NO_ATTRIBUTES, textAttribute } from '../../../../ir/module.ts';
import { Op } from '../../../../ir/ops.ts';
import { I1, type Type } from '../../../../ir/types.ts';
import { Value } from '../../../../ir/values.ts';
import { type Lowering, NO_PARTS, type Parts } from '../../context.ts';
import { loadValue, storeValue } from '../../memory/access.ts';
import { lowerAtomicRmw } from '../../memory/atomics.ts';
import { castAddress, type Place, placeAfter, placeAt, placeOf } from '../../memory/spaces.ts';
import type { Derivation, Row } from './row.ts';
import { elementsOf } from './vectors.ts';

/**
 * Runs `access` for each element whose mask bit is set, and gives its results or else those of `otherwise`. The address
 * is operand `at`. The alignment follows it before LLVM 22, and is its attribute from then on.
 */
function eachEnabled(
  cx: Lowering,
  call: Value,
  at: number,
  { count, element }: Type,
  otherwise: readonly Parts[],
  access: (place: Place, index: number) => Parts,
): Parts {
  const [address, next, last] = call.args.slice(at);
  const mask = next.type.count ? next : last;
  const attributes = call.detail?.attributes?.parameters[at] ?? NO_ATTRIBUTES;
  const alignment = (mask === next ? Number(textAttribute(attributes, 'align') ?? 1) : next.imm) || 1;
  const bits = cx.layout.bitsOf(element);
  const fits = mask.type.element === I1 && mask.type.count === count && [0, count].includes(address.type.count);
  if (!fits || bits % 8 !== 0) cx.refuseIntrinsic(call);
  const placeFor = (i: number): Place =>
    address.type.count
      ? placeAt(cx, cx.parts(address)[i], address.type.element.space, alignment, 0)
      : placeAfter(cx, placeOf(cx, address, alignment, 0), (i * bits) / 8);
  return cx.parts(mask).flatMap((enabled, i) => cx.b.when(enabled, otherwise[i] ?? [], () => access(placeFor(i), i)));
}

const maskedLoad: Derivation = (cx, operands, call) =>
  eachEnabled(cx, call, 0, call.type, elementsOf(cx, operands[operands.length - 1]), (place) =>
    loadValue(cx, place, call.type.element),
  );

const maskedStore: Derivation = (cx, [data], call) => {
  const elements = elementsOf(cx, data);
  return eachEnabled(cx, call, 1, data.type, [], (place, i) => {
    storeValue(cx, place, data.type.element, elements[i]);
    return NO_PARTS;
  });
};

/** LLVM 22 reads these as `atomicrmw` at agent scope, on memory that the chip's own instructions reach. */
function oldAtomic(operation: AtomicOperation): Derivation {
  return (cx, operands, call) => {
    if (operands[0].type.count) cx.refuseIntrinsic(call);
    const access = new Value(Op.AtomicRmw, call.type, [...operands]);
    access.imm = cx.layout.storeSizeOf(call.type);
    access.aux = packAccess({ operation, ordering: Ordering.Sequential, scope: Scope.Agent });
    access.flags = Flag.CoarseGrained;
    return lowerAtomicRmw(cx, access);
  };
}

const cast: Derivation = (cx, [{ type }], call) =>
  cx.parts(call.args[0]).map((address) => castAddress(cx, address, type.element.space, call.type.element.space));

const { FAdd, FMin, FMax, USubSat } = AtomicOperation;
const LOAD = 'T P i32! I T | T P I T';
const STORE = 'void V P i32! I | void V P I';

// prettier-ignore
export const memoryRows = (): Row[] => [
  ['masked.load',                   LOAD,         maskedLoad],
  ['masked.gather',                 LOAD,         maskedLoad],
  ['masked.store',                  STORE,        maskedStore],
  ['masked.scatter',                STORE,        maskedStore],
  ['amdgcn.addrspacecast.nonnull',  'P Q',        cast],
  ['amdgcn.global.atomic.csub',     'i32 P i32',  oldAtomic(USubSat)],
  ['amdgcn.global.atomic.fadd',     'F P F',      oldAtomic(FAdd)],
  ['amdgcn.global.atomic.fmin',     'F P F',      oldAtomic(FMin)],
  ['amdgcn.global.atomic.fmax',     'F P F',      oldAtomic(FMax)],
  ['amdgcn.flat.atomic.fadd',       'F P F',      oldAtomic(FAdd)],
  ['amdgcn.flat.atomic.fmin',       'F P F',      oldAtomic(FMin)],
  ['amdgcn.flat.atomic.fmax',       'F P F',      oldAtomic(FMax)],
];
