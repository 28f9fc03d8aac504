// Reorders each block to hide latency, within a register budget.
//
// The given order is the fallback: its oldest unscheduled instruction, the frontier, may always go next. A later one
// goes first if it leads to a load or fills a stall, and only if what it adds still fits beside the given order's own
// pressure all the way to its old place.

import { alignUp } from '../../ir/layout.ts';
import { vgprGranule } from '../../target/occupancy.ts';
import type { Target } from '../../target/target.ts';
import type { Instruction } from '../isa/instruction.ts';
import { OPCODES } from '../isa/opcodes.ts';
import { Bank } from '../isa/operand.ts';
import type { MachineBlock, MachineFunction } from '../mir/function.ts';
import { Dependences, isFixed, NO_EDGE } from './dependences.ts';
import { LIVE_OUT, type Liveness } from './liveness.ts';
import { planFor } from './plan.ts';
import { higher, pressureChange, pressureOnEntry, scalarsIn, unitOf, vectorsIn } from './pressure.ts';

const { s_mov_b32 } = OPCODES;

/** How far past the frontier an instruction may come from. */
const WINDOW = 128;
/** The given order's pressure is kept as the highest of each this many instructions. */
const CHUNK_SHIFT = 3;
/** No chip holds more waves for taking fewer than these. */
const FREE_VGPRS = 24;
const FREE_SGPRS = 64;
/** Kept clear of the limit, for the gaps that tuples leave. */
const MARGIN = 6;

export function schedule(machine: MachineFunction, target: Target): void {
  const plan = planFor(machine, target);
  const { blocks } = machine;
  const profiles = blocks.map((block) => profileOf(block, plan.liveness));
  let peak = 0;
  let longest = 0;
  for (let id = 0; id < blocks.length; id++) {
    for (let i = 0; i < profiles[id].length; i++) peak = higher(peak, profiles[id][i]);
    longest = Math.max(longest, blocks[id].instructions.length);
  }
  const scheduler = new Scheduler(plan.liveness, new Dependences(longest, machine.temps.length, target), longest);
  const vectors = Math.max(
    FREE_VGPRS - 2,
    Math.min(alignUp(vectorsIn(peak), vgprGranule(target)), vectorsIn(peak) + 2),
  );
  scheduler.vectorBudget = Math.min(vectors, plan.capacity(Bank.Vector) - MARGIN);
  scheduler.scalarBudget = Math.min(Math.max(scalarsIn(peak), FREE_SGPRS), plan.capacity(Bank.Scalar) - MARGIN);
  for (let id = 0; id < blocks.length; id++) scheduler.run(blocks[id], profiles[id]);
  plan.peak[Bank.Scalar] = scalarsIn(scheduler.peak);
  plan.peak[Bank.Vector] = vectorsIn(scheduler.peak);
}

function profileOf(block: MachineBlock, liveness: Liveness): number[] {
  const { instructions } = block;
  liveness.markLastUses(block, 0);
  let pressure = pressureOnEntry(block, liveness);
  const profile = [pressure];
  for (let i = 0; i < instructions.length; i++) {
    pressure += pressureChange(instructions[i], i, liveness.lastUse);
    const chunk = i >> CHUNK_SHIFT;
    profile[chunk] = chunk < profile.length ? higher(profile[chunk], pressure) : pressure;
  }
  return profile;
}

class Scheduler {
  vectorBudget = 0;
  scalarBudget = 0;
  peak = 0;

  /** By temp id: the reads still to be scheduled in this block. */
  private readonly readers: Int32Array;
  /** By node. */
  private readonly readyAt: Int32Array;
  private readonly isDone: Uint8Array;
  private readonly borrowedBy: Int32Array;
  private readonly ready: number[] = [];
  private given: readonly Instruction[] = [];
  private profile: readonly number[] = [];
  private pressure = 0;
  /** What instructions that ran early have added to the given order's pressure. */
  private borrowed = 0;
  private cycle = 0;

  constructor(
    private readonly liveness: Liveness,
    private readonly graph: Dependences,
    longestBlock: number,
  ) {
    this.readers = new Int32Array(liveness.banks.length);
    this.readyAt = new Int32Array(longestBlock);
    this.isDone = new Uint8Array(longestBlock);
    this.borrowedBy = new Int32Array(longestBlock);
  }

  run(block: MachineBlock, profile: readonly number[]): void {
    const given = (this.given = block.instructions);
    if (given.length <= 3) {
      this.peak = higher(this.peak, profile[0]);
      return;
    }
    this.profile = profile;
    this.pressure = pressureOnEntry(block, this.liveness);
    this.peak = higher(this.peak, this.pressure);
    const liveOut = this.liveness.liveOut[block.id];
    for (let i = 0; i < given.length; i++) this.countReads(given[i], 1);
    for (let i = 0; i < liveOut.length; i++) this.readers[liveOut[i]] += LIVE_OUT >> 1;
    const order: Instruction[] = [];
    for (let from = 0; from < given.length;) {
      let to = from;
      while (to < given.length && !isFixed(given[to])) to++;
      if (to - from > 1) this.reorder(from, to, order);
      else to = from + 1;
      if (order.length < to) this.issue(given[from], order);
      from = to;
    }
    for (let i = 0; i < liveOut.length; i++) this.readers[liveOut[i]] = 0;
    block.instructions = order;
  }

  /** Adds `step` to the count of each operand, and gives the pressure of those that reach 0. */
  private countReads({ uses }: Instruction, step: number): number {
    let freed = 0;
    for (let i = 0; i < uses.length; i++) {
      const { parts, bank } = uses[i];
      for (let k = 0; k < parts.length; k++) if ((this.readers[parts[k].id] += step) === 0) freed += unitOf(bank);
    }
    return freed;
  }

  private resultPressure({ defs }: Instruction): number {
    let added = 0;
    for (let i = 0; i < defs.length; i++) {
      const { parts, bank } = defs[i];
      for (let k = 0; k < parts.length; k++) if (this.readers[parts[k].id] > 0) added += unitOf(bank);
    }
    return added;
  }

  private issue(instruction: Instruction, order: Instruction[]): number {
    const change = this.resultPressure(instruction) - this.countReads(instruction, -1);
    this.pressure += change;
    if (change !== 0) this.peak = higher(this.peak, this.pressure);
    order.push(instruction);
    return change;
  }

  private reorder(from: number, to: number, order: Instruction[]): void {
    const { graph, ready, isDone, given } = this;
    graph.build(given, from, to);
    this.readyAt.fill(0, from, to);
    isDone.fill(0, from, to);
    this.borrowed = this.cycle = 0;
    let admitted = from;
    for (let frontier = from; frontier < to;) {
      for (; admitted < to && admitted < frontier + WINDOW; admitted++)
        if (graph.waitingFor[admitted] === 0) ready.push(admitted);
      const node = this.takeBest(frontier);
      this.borrowed += this.borrowedBy[node] = this.issue(given[node], order);
      isDone[node] = 1;
      this.release(node, admitted);
      for (; frontier < to && isDone[frontier]; frontier++) this.borrowed -= this.borrowedBy[frontier];
    }
  }

  private release(node: number, admitted: number): void {
    const { graph, readyAt } = this;
    const start = Math.max(this.cycle, readyAt[node]);
    this.cycle = start + 1;
    for (let edge = graph.firstEdge[node]; edge !== NO_EDGE; edge = graph.nextEdge[edge]) {
      let next = graph.edgeTarget[edge];
      if (next < 0) next = ~next;
      else readyAt[next] = Math.max(readyAt[next], start + graph.latency[node]);
      if (--graph.waitingFor[next] === 0 && next < admitted) this.ready.push(next);
    }
  }

  /** The soonest to be ready, then the most urgent, then the oldest. */
  private takeBest(frontier: number): number {
    const { ready, readyAt, cycle } = this;
    const { urgency, rank } = this.graph;
    let best = frontier;
    let bestStart = Math.max(readyAt[best], cycle);
    for (let i = 0; i < ready.length; i++) {
      const node = ready[i];
      const start = readyAt[node] > cycle ? readyAt[node] : cycle;
      if (start > bestStart) continue;
      const isBetter =
        start < bestStart || (urgency[node] - urgency[best] || rank[best] - rank[node] || best - node) > 0;
      if (!isBetter || !this.fitsEarly(node, frontier)) continue;
      best = node;
      bestStart = start;
    }
    ready[ready.indexOf(best)] = ready[ready.length - 1];
    ready.pop();
    return best;
  }

  private fitsEarly(node: number, frontier: number): boolean {
    if (this.graph.isPinned[node]) return false;
    const instruction = this.given[node];
    // A scalar constant is ready at once, and late it can take the place of another.
    if (instruction.opcode === s_mov_b32 && this.graph.urgency[node] === 0) return false;
    const change = this.resultPressure(instruction) - this.countReads(instruction, -1);
    this.countReads(instruction, 1);
    const vectorRoom = vectorsIn(change) > 0 ? this.vectorBudget - vectorsIn(change + this.borrowed) : LIVE_OUT;
    const scalarRoom = scalarsIn(change) > 0 ? this.scalarBudget - scalarsIn(change + this.borrowed) : LIVE_OUT;
    for (let chunk = frontier >> CHUNK_SHIFT; chunk <= node >> CHUNK_SHIFT; chunk++) {
      if (vectorsIn(this.profile[chunk]) > vectorRoom || scalarsIn(this.profile[chunk]) > scalarRoom) return false;
    }
    return true;
  }
}
