// Decides how each guarded block gets its exec mask. Most need no bookkeeping on the edges that lead to them.

import { leadingSuccessor, Level, type Uniformity } from '../../analysis/uniformity.ts';
import type { Func } from '../../ir/function.ts';
import { isEntryPoint } from '../../ir/module.ts';
import type { Block } from '../../ir/values.ts';

export enum Join {
  Unguarded,
  /** Every lane that left `origin` arrives here, so the mask is the one saved there. */
  Whole,
  /** The side of `origin`'s branch that runs second: the saved mask, less the other side. */
  Rest,
  /** Each edge adds its lanes to a mask. */
  Gathered,
  /** The end of the program, with nothing left to do for any lane. */
  End,
}

export interface Joins {
  /** All by block id. */
  readonly kind: Uint8Array;
  readonly origin: Int32Array;
  readonly savesExec: Uint8Array;
}

export function planJoins(func: Func, uniformity: Uniformity): Joins {
  const { blocks } = func;
  const kind = new Uint8Array(blocks.length);
  const origin = new Int32Array(blocks.length);
  const savesExec = new Uint8Array(blocks.length);
  const { innermost } = uniformity.loops;
  // Earlier blocks with an edge to a guard that is still to come, and that guard's id.
  const sources: number[] = [-1];
  const reaches: number[] = [Infinity];

  /** The dominator, or the preheader of the outermost loop that is left on the way from it. */
  function commonOrigin(block: Block): number {
    let id = uniformity.dominators.parent[block.id];
    for (let loop = innermost[id]; loop && block.id >= loop.header.id + loop.size; loop = loop.parent) {
      id = loop.header.id - 1;
    }
    return id;
  }

  function kindOf(block: Block): Join {
    const isBare = block.successors.length === 0 && block.body.length === 1 && block.terminator.args.length === 0;
    if (isBare && isEntryPoint(func.global)) return Join.End;
    if (sources[sources.length - 1] < origin[block.id]) return Join.Whole;
    const from = blocks[origin[block.id]];
    const isSide = block.predecessors.length === 1 && block.predecessors[0] === from && from.successors.length === 2;
    const diverges = uniformity.levels[from.terminator.id] === Level.Divergent;
    return isSide && diverges && leadingSuccessor(from) ? Join.Rest : Join.Gathered;
  }

  for (const block of blocks) {
    const { id } = block;
    while (reaches[reaches.length - 1] <= id) {
      reaches.pop();
      sources.pop();
    }
    if (uniformity.isGuarded(block)) {
      origin[id] = commonOrigin(block);
      kind[id] = kindOf(block);
      if (kind[id] === Join.Whole || kind[id] === Join.Rest) savesExec[origin[id]] = 1;
    }
    for (const next of block.successors) {
      if (!uniformity.isGuarded(next)) continue;
      sources.push(id);
      reaches.push(next.id);
    }
  }
  return { kind, origin, savesExec };
}
