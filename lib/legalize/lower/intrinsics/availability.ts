// The intrinsics that only some processors have.
import { Op } from '../../../ir/ops.ts';
import { Feature, Generation } from '../../../target/processors.ts';
import type { Target } from '../../../target/target.ts';

const { Evergreen, Gfx6, Gfx8, Gfx10, Gfx10_3, Gfx11 } = Generation;

/** The first generation that has it, and the last if there is one. */
// prettier-ignore
const GENERATIONS: Partial<Record<Op, readonly [Generation, Generation?]>> = {
  [Op.Perm]:        [Gfx8],
  [Op.DsPermute]:   [Gfx8],
  [Op.DsBpermute]:  [Gfx8],
  [Op.MovDpp]:      [Gfx8],
  [Op.UpdateDpp]:   [Gfx8],
  [Op.MovDpp8]:     [Gfx10],
  [Op.Permlane16]:  [Gfx10],
  [Op.PermlaneX16]: [Gfx10],
  [Op.Permlane64]:  [Gfx11],
  [Op.MemRealTime]: [Gfx8, Gfx10_3],
  [Op.SDot2]:       [Gfx6, Gfx10_3],
  [Op.UDot2]:       [Gfx6, Gfx10_3],
  [Op.Barrier]:     [Evergreen],
};

export function hasIntrinsic(op: Op, target: Target): boolean {
  if (op >= Op.FDot2 && op <= Op.UDot8 && !target.has(Feature.Dot)) return false;
  const range = GENERATIONS[op];
  if (range) return target.generation >= range[0] && target.generation <= (range[1] ?? target.generation);
  return !target.isR600 || op < Op.MbcntLo || (op >= Op.AtomicInc && op <= Op.AtomicDec);
}
