import type { Func } from './function.ts';
import { appended } from './lists.ts';
import { Op } from './ops.ts';
import { VOID } from './types.ts';
import type { Block, Value } from './values.ts';

/** The caller adds an operand to each phi of `to`. */
export function addEdge(from: Block, to: Block): void {
  from.successors = appended(from.successors, to);
  to.predecessors = appended(to.predecessors, from);
}

/** Ends `block` with a jump, or with a branch on `condition`. */
export function terminate(func: Func, block: Block, targets: readonly Block[], condition?: Value): Value {
  const branch = func.create(Op.Br, VOID, condition ? [condition] : []);
  branch.block = block;
  block.body.push(branch);
  for (let i = 0; i < targets.length; i++) addEdge(block, targets[i]);
  return branch;
}

/** Removes the incoming edges that `keep` rejects, with their phi operands. The sources' `successors` stay. */
export function filterPredecessors(block: Block, keep: (predecessor: Block, index: number) => boolean): void {
  const { predecessors, phis } = block;
  let kept: Block[] = [];
  for (let index = 0; index < predecessors.length; index++) {
    if (!keep(predecessors[index], index)) continue;
    for (let i = 0; i < phis.length; i++) phis[i].args[kept.length] = phis[i].args[index];
    kept = appended(kept, predecessors[index]);
  }
  if (kept.length === predecessors.length) return;
  block.predecessors = kept;
  for (let i = 0; i < phis.length; i++) phis[i].args = phis[i].args.slice(0, kept.length);
}
