// Turns each `switch` into a search tree of two-way branches. Runs on parsed IR, so any integer width will do.

import { Builder } from '../../ir/builder.ts';
import { filterPredecessors, terminate } from '../../ir/edges.ts';
import { constant } from '../../ir/constants.ts';
import { IntPredicate } from '../../ir/flags.ts';
import type { Func } from '../../ir/function.ts';
import { Op } from '../../ir/ops.ts';
import { I1 } from '../../ir/types.ts';
import type { Block, Value } from '../../ir/values.ts';
import { cleanControlFlow } from '../simplify/control-flow.ts';

/** Up to this many tests in a row cost no more than halving them. */
const CHAIN_LENGTH = 4;

/** `count` consecutive case values with one target. */
interface Cluster {
  readonly first: Value;
  count: number;
  readonly target: Block;
}

/** The edges that a target had before any switch was lowered. */
interface OldEdges {
  readonly count: number;
  readonly indexFrom: Map<Block, number>;
}

export function lowerSwitches(func: Func): void {
  const switches = func.blocks.filter((block) => block.terminator.op === Op.Switch);
  const oldEdges = new Map<Block, OldEdges>();
  for (const block of switches) {
    for (const target of block.successors) {
      if (oldEdges.has(target)) continue;
      const indexFrom = new Map(target.predecessors.map((predecessor, index) => [predecessor, index]));
      oldEdges.set(target, { count: target.predecessors.length, indexFrom });
    }
  }
  const dropsDefault = switches.some(hasNoDefault);
  for (const block of switches) lowerSwitch(func, block, oldEdges);
  const lowered = new Set(switches);
  oldEdges.forEach(({ count }, target) =>
    filterPredecessors(target, (predecessor, index) => index >= count || !lowered.has(predecessor)),
  );
  if (dropsDefault) cleanControlFlow(func);
}

const hasNoDefault = ({ successors }: Block): boolean => successors[0].body[0].op === Op.Unreachable;

function clustersOf({ terminator, successors }: Block): Cluster[] {
  const cases: Cluster[] = [];
  for (let i = 1; i < successors.length; i++) {
    if (successors[i] !== successors[0]) cases.push({ first: terminator.args[i], count: 1, target: successors[i] });
  }
  if (terminator.args[0].type.bits > 64) return cases;
  cases.sort((a, b) => (a.first.aux >>> 0) - (b.first.aux >>> 0) || (a.first.imm >>> 0) - (b.first.imm >>> 0));
  const clusters: Cluster[] = [];
  for (const next of cases) {
    const last = clusters.at(-1);
    const continues =
      last?.target === next.target &&
      last.first.aux === next.first.aux &&
      (last.first.imm >>> 0) + last.count === next.first.imm >>> 0;
    if (continues) last.count++;
    else clusters.push(next);
  }
  return clusters;
}

function lowerSwitch(func: Func, origin: Block, oldEdges: Map<Block, OldEdges>): void {
  const clusters = clustersOf(origin);
  const fallback = origin.successors[0];
  const isExhaustive = hasNoDefault(origin);
  const [selector] = origin.terminator.args;
  const builder = new Builder(func, origin);
  builder.at = origin.terminator.at;
  origin.body.pop();
  origin.successors = [];

  function branch(targets: Block[], condition?: Value): void {
    terminate(func, builder.block, targets, condition).at = builder.at;
    for (const target of targets) {
      const index = oldEdges.get(target)?.indexFrom.get(origin);
      if (index !== undefined) for (const phi of target.phis) phi.args.push(phi.args[index]);
    }
  }

  function matches({ first, count }: Cluster): Value {
    if (count === 1) return builder.emit(Op.ICmp, I1, [selector, first], IntPredicate.Eq);
    const distance = builder.emit(Op.Sub, selector.type, [selector, first]);
    return builder.emit(Op.ICmp, I1, [distance, constant(selector.type, count - 1)], IntPredicate.Ule);
  }

  function search(block: Block, from: number, to: number): void {
    builder.block = block;
    if (to - from > CHAIN_LENGTH && selector.type.bits <= 64) {
      const middle = (from + to) >> 1;
      const halves = [func.addBlock(), func.addBlock()];
      branch(halves, builder.emit(Op.ICmp, I1, [selector, clusters[middle].first], IntPredicate.Ult));
      search(halves[0], from, middle);
      search(halves[1], middle, to);
      return;
    }
    if (from === to) branch([fallback]);
    for (let i = from; i < to; i++) {
      if (isExhaustive && i + 1 === to) return branch([clusters[i].target]);
      const next = i + 1 < to ? func.addBlock() : fallback;
      branch([clusters[i].target, next], matches(clusters[i]));
      builder.block = next;
    }
  }

  search(origin, 0, clusters.length);
}
