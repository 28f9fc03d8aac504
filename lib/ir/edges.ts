import type { Func } from './function.ts';
import { Op } from './ops.ts';
import { VOID } from './types.ts';
import type { Block, Value } from './values.ts';

/** The caller adds an operand to each phi of `to`. */
export function addEdge(from: Block, to: Block): void {
  from.successors.push(to);
  to.predecessors.push(from);
}

/** Ends `block` with a jump, or with a branch on `condition`. */
export function terminate(func: Func, block: Block, targets: readonly Block[], condition?: Value): Value {
  const branch = func.create(Op.Br, VOID, condition ? [condition] : []);
  branch.block = block;
  block.body.push(branch);
  for (const target of targets) addEdge(block, target);
  return branch;
}

/** Removes the incoming edges that `keep` rejects, with their phi operands. The sources' `successors` stay. */
export function filterPredecessors(block: Block, keep: (predecessor: Block, index: number) => boolean): void {
  const kept = block.predecessors.map(keep);
  if (!kept.includes(false)) return;
  block.predecessors = block.predecessors.filter((_, index) => kept[index]);
  for (const phi of block.phis) phi.args = phi.args.filter((_, index) => kept[index]);
}
