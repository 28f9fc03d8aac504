// The order that a run of instructions must keep: through temps, memory and SCC.

import type { Target } from '../../target/target.ts';
import type { Instruction } from '../isa/instruction.ts';
import { Trait } from '../isa/opcode.ts';
import { latencyOf } from '../isa/opcodes.ts';
import { OperandKind } from '../isa/operand.ts';
import { Hint } from '../mir/pseudo.ts';
import { markAll } from './liveness.ts';

const MEMORIES = [Hint.Global, Hint.Local, Hint.Private];
export const NO_EDGE = -1;

/** Nothing moves past an instruction with an effect of its own, or one that writes a named register such as exec. */
export function isFixed({ opcode, defs, hints }: Instruction): boolean {
  if (opcode.traits & (Trait.Effect | Trait.Branch | Trait.WritesExec)) return true;
  return defs.length > 0 ? defs[0].kind === OperandKind.Register : hints !== 0 && !(opcode.traits & Trait.Store);
}

/** Nodes are indices into a block's instructions. The tables are reused from one run to the next. */
export class Dependences {
  /** By node. */
  readonly waitingFor: Int32Array;
  readonly firstEdge: Int32Array;
  readonly latency: Int32Array;
  /** The memory latency on the longest path from the node on, its own included. */
  readonly urgency: Int32Array;
  /** Breaks ties: a node's own index, or for a load the rank of its first reader. */
  readonly rank: Int32Array;
  /** Its result must be in a given register, which it would hold for longer if it ran early. */
  readonly isPinned: Uint8Array;
  /** By edge. A complemented target needs only the order, not the result. */
  readonly edgeTarget: number[] = [];
  readonly nextEdge: number[] = [];

  /** By temp id: the defining node plus `base`, so that entries from earlier runs fall below the current one. */
  private readonly definer: Int32Array;
  private base = 0;
  private edges = 0;
  private readonly lastStore = [0, 0, 0];
  private readonly loadsSinceStore: number[][] = [[], [], []];

  constructor(
    longestBlock: number,
    temps: number,
    private readonly target: Target,
  ) {
    this.waitingFor = new Int32Array(longestBlock);
    this.firstEdge = new Int32Array(longestBlock);
    this.latency = new Int32Array(longestBlock);
    this.urgency = new Int32Array(longestBlock);
    this.rank = new Int32Array(longestBlock);
    this.isPinned = new Uint8Array(longestBlock);
    this.definer = new Int32Array(temps).fill(-1);
  }

  build(instructions: readonly Instruction[], from: number, to: number): void {
    this.edges = 0;
    for (let i = 0; i < MEMORIES.length; i++) {
      this.lastStore[i] = -1;
      this.loadsSinceStore[i].length = 0;
    }
    let lastOnScc = -1;
    for (let node = from; node < to; node++) {
      const instruction = instructions[node];
      const { opcode } = instruction;
      this.waitingFor[node] = this.isPinned[node] = 0;
      this.firstEdge[node] = NO_EDGE;
      this.latency[node] = latencyOf(opcode, this.target);
      this.linkOperands(instruction, node, from);
      if (opcode.traits & (Trait.ReadsScc | Trait.WritesScc)) {
        if (lastOnScc >= 0) this.link(lastOnScc, ~node);
        lastOnScc = node;
      }
      if (instruction.hints & (Hint.AnyMemory | Hint.Ordered)) this.linkMemory(instruction, node);
      markAll(instruction.defs, this.definer, this.base + node);
    }
    this.base += to;
    this.measure(instructions, from, to);
  }

  private link(from: number, target: number): void {
    const edge = this.edges++;
    this.edgeTarget[edge] = target;
    this.nextEdge[edge] = this.firstEdge[from];
    this.firstEdge[from] = edge;
    this.waitingFor[target < 0 ? ~target : target]++;
  }

  private linkOperands({ uses }: Instruction, node: number, from: number): void {
    let previous = -1;
    for (let i = 0; i < uses.length; i++) {
      const { parts, register } = uses[i];
      for (let k = 0; k < parts.length; k++) {
        const definer = this.definer[parts[k].id] - this.base;
        if (definer < from || definer === previous) continue;
        if (register >= 0) this.isPinned[definer] = 1;
        this.link((previous = definer), node);
      }
    }
  }

  private linkMemory({ opcode, hints }: Instruction, node: number): void {
    if (hints & Hint.Invariant) return;
    const isOrdered = (hints & Hint.Ordered) !== 0;
    for (let i = 0; i < MEMORIES.length; i++) {
      if (!isOrdered && !(hints & MEMORIES[i])) continue;
      const loads = this.loadsSinceStore[i];
      if (this.lastStore[i] >= 0 && !(hints & Hint.Unclobbered)) this.link(this.lastStore[i], ~node);
      if (!isOrdered && !(opcode.traits & Trait.Store)) {
        loads.push(node);
        continue;
      }
      for (let k = 0; k < loads.length; k++) this.link(loads[k], ~node);
      loads.length = 0;
      this.lastStore[i] = node;
    }
  }

  private measure(instructions: readonly Instruction[], from: number, to: number): void {
    const { urgency, rank, edgeTarget, nextEdge } = this;
    for (let node = to - 1; node >= from; node--) {
      let most = 0;
      let firstReader = to;
      for (let edge = this.firstEdge[node]; edge !== NO_EDGE; edge = nextEdge[edge]) {
        const target = edgeTarget[edge];
        most = Math.max(most, urgency[target < 0 ? ~target : target]);
        if (target >= 0) firstReader = Math.min(firstReader, rank[target]);
      }
      const isLoad = (instructions[node].opcode.traits & Trait.Load) !== 0;
      urgency[node] = isLoad ? most + this.latency[node] : most;
      rank[node] = isLoad ? firstReader : node;
    }
  }
}
