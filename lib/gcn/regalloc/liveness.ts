// Which temps are live at the ends of each block: scalar ones along the wave's graph, vector ones along the lane's.
// Each temp is followed back from its uses to its definition, so the cost is the size of the answer.

import type { Instruction } from '../isa/instruction.ts';
import { Bank, type Operand } from '../isa/operand.ts';
import type { MachineBlock, MachineFunction } from '../mir/function.ts';

export const predecessorsFor = (block: MachineBlock, bank: Bank): readonly MachineBlock[] =>
  bank === Bank.Vector ? block.lanePredecessors : block.predecessors;

/** The `lastUse` of a temp that outlives its block, and of one that nothing reads. */
export const LIVE_OUT = 0x7fffffff;
export const UNUSED = -1;

export class Liveness {
  /** Temp ids by block id. A phi's result is not live into its block; its operands are live out of the predecessors. */
  readonly liveIn: number[][];
  readonly liveOut: number[][];
  /** By temp id. */
  readonly banks: Uint8Array;
  readonly definingBlock: Int32Array;
  /** By temp id, for the block last given to `markLastUses`. */
  readonly lastUse: Int32Array;

  constructor(private readonly machine: MachineFunction) {
    const { blocks, temps } = machine;
    this.liveIn = blocks.map(() => []);
    this.liveOut = blocks.map(() => []);
    this.banks = new Uint8Array(temps.length);
    for (let id = 0; id < temps.length; id++) this.banks[id] = temps[id].bank;
    this.definingBlock = new Int32Array(temps.length);
    this.lastUse = new Int32Array(temps.length);
    if (blocks.length > 1) this.propagate(this.findDistantUses());
  }

  /** Sets `lastUse` to the index of each temp's last reader, counting from `start`. */
  markLastUses({ id, phis, instructions }: MachineBlock, start: number): void {
    const { lastUse } = this;
    for (let i = 0; i < phis.length; i++) lastUse[phis[i].defs[0].id] = UNUSED;
    for (let i = 0; i < instructions.length; i++) {
      markAll(instructions[i].uses, lastUse, start + i);
      markAll(instructions[i].defs, lastUse, UNUSED);
    }
    const liveOut = this.liveOut[id];
    for (let i = 0; i < liveOut.length; i++) lastUse[liveOut[i]] = LIVE_OUT;
  }

  /** By temp id: the other blocks that read it, and, complemented, those that must hand it to a phi. */
  private findDistantUses(): (number[] | undefined)[] {
    const { definingBlock } = this;
    const distant = new Array<number[] | undefined>(definingBlock.length).fill(undefined);
    for (const block of this.machine.blocks) {
      const { id, phis, instructions } = block;
      for (let i = 0; i < phis.length; i++) {
        const { defs, uses } = phis[i];
        const predecessors = predecessorsFor(block, defs[0].bank);
        definingBlock[defs[0].id] = id;
        for (let k = 0; k < uses.length; k++)
          if (uses[k].id >= 0) (distant[uses[k].id] ??= []).push(~predecessors[k].id);
      }
      for (let i = 0; i < instructions.length; i++) this.visit(instructions[i], id, distant);
    }
    return distant;
  }

  private visit({ defs, uses }: Instruction, block: number, distant: (number[] | undefined)[]): void {
    for (let i = 0; i < uses.length; i++) {
      const { parts } = uses[i];
      for (let k = 0; k < parts.length; k++) {
        const { id } = parts[k];
        if (this.definingBlock[id] !== block) (distant[id] ??= []).push(block);
      }
    }
    markAll(defs, this.definingBlock, block);
  }

  private propagate(distant: (number[] | undefined)[]): void {
    const { blocks, temps } = this.machine;
    const lastIn = new Int32Array(blocks.length).fill(-1);
    const lastOut = new Int32Array(blocks.length).fill(-1);
    for (let temp = 0; temp < distant.length; temp++) {
      const work = distant[temp];
      if (!work) continue;
      for (let item = work.pop(); item !== undefined; item = work.pop()) {
        const id = item < 0 ? ~item : item;
        if (item < 0 && lastOut[id] !== temp) {
          lastOut[id] = temp;
          this.liveOut[id].push(temp);
        }
        if (id === this.definingBlock[temp] || lastIn[id] === temp) continue;
        lastIn[id] = temp;
        this.liveIn[id].push(temp);
        const predecessors = predecessorsFor(blocks[id], temps[temp].bank);
        for (let k = 0; k < predecessors.length; k++) work.push(~predecessors[k].id);
      }
    }
  }
}

export function markAll(operands: readonly Operand[], table: Int32Array, mark: number): void {
  for (let i = 0; i < operands.length; i++) {
    const { parts } = operands[i];
    for (let k = 0; k < parts.length; k++) table[parts[k].id] = mark;
  }
}
