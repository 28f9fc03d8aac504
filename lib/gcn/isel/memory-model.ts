// LLVM's AMDGPU memory model: the cache bits, waits and invalidations that give an access its ordering and scope.
//
// A release waits for everything before it. An acquire waits for its own access, then invalidates every cache that is
// not shared by its whole scope. Before gfx10 a workgroup shares one L1, which keeps its accesses in order.

import { failureOrderingOf, Ordering, orderingOf, ordersOneSpace, Scope, scopeOf, spaceOf } from '../../ir/access.ts';
import { Flag } from '../../ir/flags.ts';
import { Op } from '../../ir/ops.ts';
import { AddressSpace } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import { Generation } from '../../target/processors.ts';
import { MemoryModifier } from '../isa/instruction.ts';
import { OPCODES } from '../isa/opcodes.ts';
import { Hint, PSEUDO, Wait } from '../mir/pseudo.ts';
import type { Selector } from './selector.ts';

const { Glc, Slc, Dlc } = MemoryModifier;
const VECTOR = Wait.VectorLoads | Wait.VectorStores;

export function wait(s: Selector, events: number): void {
  s.emit(PSEUDO.p_wait, [], []).immediate = events;
}

/** As `Hint` bits. */
export function memoryOf(access: Value): number {
  if (access.op === Op.Fence) return Hint.AnyMemory;
  const space = spaceOf(access);
  if (space === AddressSpace.Flat) return Hint.AnyMemory;
  return space === AddressSpace.Local ? Hint.Local : space === AddressSpace.Private ? Hint.Private : Hint.Global;
}

/** Nobody outside a workgroup sees its LDS, and nobody outside a lane its private memory. */
function effectiveScope(access: Value): Scope {
  const memory = memoryOf(access);
  if (memory === Hint.Private) return Scope.SingleThread;
  return memory === Hint.Local ? Math.max(scopeOf(access), Scope.Workgroup) : scopeOf(access);
}

const orderedMemory = (access: Value): number => (ordersOneSpace(access) ? memoryOf(access) : Hint.AnyMemory);

/** Whether the scope reaches past the cache nearest to the wave. */
const spansCaches = (s: Selector, scope: Scope): boolean =>
  scope <= Scope.Agent || (scope === Scope.Workgroup && s.generation >= Generation.Gfx10 && !s.target.cuMode);

function eventsToAwait(s: Selector, access: Value, memory: number, vectorEvents: number, releases: boolean): number {
  const scope = effectiveScope(access);
  if (scope > Scope.Workgroup) return 0;
  const awaitsVector =
    (memory & Hint.Global) !== 0 && (spansCaches(s, scope) || (releases && s.generation >= Generation.Gfx10));
  // LDS operations keep their order among themselves.
  return (awaitsVector ? vectorEvents : 0) | (memory & Hint.Local && !ordersOneSpace(access) ? Wait.Shared : 0);
}

const isAcquiring = (ordering: Ordering): boolean =>
  ordering === Ordering.Acquire || ordering >= Ordering.AcquireRelease;

/** The cache bits of a load or store. */
export function cachePolicy(s: Selector, access: Value, loads = access.op === Op.Load): number {
  if (memoryOf(access) === Hint.Local) return 0;
  const { generation } = s;
  const isRdna = generation >= Generation.Gfx10;
  const gfx11Dlc = generation >= Generation.Gfx11 ? Dlc : 0;
  if (orderingOf(access) >= Ordering.Monotonic) {
    const scope = effectiveScope(access);
    if (!loads || !spansCaches(s, scope)) return 0;
    return scope <= Scope.Agent && isRdna && !gfx11Dlc ? Glc | Dlc : Glc;
  }
  if (access.flags & Flag.Volatile) return loads ? Glc | (isRdna ? Dlc : 0) : gfx11Dlc;
  if (access.flags & Flag.NonTemporal) return (loads && isRdna ? 0 : Glc) | Slc | gfx11Dlc;
  return 0;
}

export function beforeAccess(s: Selector, access: Value): void {
  const ordering = orderingOf(access);
  if (ordering < Ordering.Release && failureOrderingOf(access) !== Ordering.Sequential) return;
  wait(s, eventsToAwait(s, access, orderedMemory(access), VECTOR, true));
}

/** `vectorEvents` says how the end of the access itself is counted. */
export function afterAccess(s: Selector, access: Value, vectorEvents: number): void {
  const ordering = orderingOf(access);
  if (ordering === Ordering.NotAtomic && access.flags & Flag.Volatile && memoryOf(access) !== Hint.Local) {
    return wait(s, vectorEvents);
  }
  if (access.op === Op.Store || !(isAcquiring(ordering) || isAcquiring(failureOrderingOf(access)))) return;
  wait(s, eventsToAwait(s, access, memoryOf(access), vectorEvents, ordering >= Ordering.Release));
  invalidate(s, access);
}

function invalidate(s: Selector, access: Value): void {
  const scope = effectiveScope(access);
  if (!(orderedMemory(access) & Hint.Global) || !spansCaches(s, scope)) return;
  const { generation } = s;
  const opcodes =
    generation < Generation.Gfx10
      ? [generation === Generation.Gfx6 ? OPCODES.buffer_wbinvl1 : OPCODES.buffer_wbinvl1_vol]
      : [...(scope <= Scope.Agent ? [OPCODES.buffer_gl1_inv] : []), OPCODES.buffer_gl0_inv];
  for (const opcode of opcodes) s.emit(opcode, [], []).hints = Hint.Ordered | Hint.AnyMemory;
}

export function fence(s: Selector, value: Value): void {
  wait(s, eventsToAwait(s, value, Hint.AnyMemory, VECTOR, orderingOf(value) >= Ordering.Release));
  if (isAcquiring(orderingOf(value))) invalidate(s, value);
}

export function hintsOf(access: Value): number {
  const isOrdered = (access.flags & Flag.Volatile) !== 0 || orderingOf(access) > Ordering.Unordered;
  const unwritten = spaceOf(access) === AddressSpace.Constant ? Hint.Invariant : Hint.Unclobbered;
  return memoryOf(access) | (isOrdered ? Hint.Ordered : access.flags & Flag.Invariant ? unwritten : 0);
}
