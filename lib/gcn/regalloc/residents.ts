// Walks a block with a bounded set of temps in registers. When the set is full, the temp that is read furthest ahead
// makes way, which is Belady's rule.

import type { Instruction } from '../isa/instruction.ts';
import { Bank, type Operand, OperandKind, Register } from '../isa/operand.ts';
import type { MachineBlock } from '../mir/function.ts';
import { Hint, PSEUDO } from '../mir/pseudo.ts';
import { firstOf, type Plan } from './plan.ts';

const UNUSED = -1;
/** The distance of a temp that only later blocks read. */
const BEYOND = 1 << 28;

export interface Policy {
  /** Whether the temp stays in a register past the end of its block. */
  isKeptAcrossBlocks(temp: number): boolean;
  /** Added to the distance of a temp, to make it a better or worse victim; `-Infinity` rules it out. */
  bias(temp: number, isReadHere: boolean): number;
  evict(temp: number): void;
  reload(temp: number): void;
  /** The operands are in registers, and there is room for the results. */
  execute(instruction: Instruction): void;
  /** The block will not read the temp again. */
  retire(temp: number): void;
}

export class Residents {
  private readonly list: number[] = [];
  /** By temp id. */
  private readonly place: Int32Array;
  private readonly nextRead: Int32Array;
  private readonly neededAt: Int32Array;
  private step = 0;

  constructor(
    private readonly plan: Plan,
    private readonly bank: Bank,
    private readonly limit: number,
    private readonly limitAcrossCall: number,
    private readonly policy: Policy,
  ) {
    const count = plan.machine.temps.length;
    this.place = new Int32Array(count).fill(-1);
    this.nextRead = new Int32Array(count).fill(UNUSED);
    this.neededAt = new Int32Array(count);
  }

  /** `initial` are in registers on entry. */
  walk(block: MachineBlock, instructions: readonly Instruction[], initial: readonly number[]): void {
    const { nextRead, policy } = this;
    const liveOut = this.plan.liveness.liveOut[block.id];
    for (const temp of liveOut) if (policy.isKeptAcrossBlocks(temp)) nextRead[temp] = BEYOND;
    // For each operand and result, last first: where its temp is read next.
    const later: number[] = [];
    for (let i = instructions.length - 1; i >= 0; i--) {
      for (const temp of this.tempsOf(instructions[i].defs).reverse()) later.push(nextRead[temp]);
      const reads = [...new Set(this.tempsOf(instructions[i].uses))];
      for (const temp of reads.reverse()) {
        later.push(nextRead[temp]);
        nextRead[temp] = i;
      }
    }
    for (const temp of initial) if (nextRead[temp] !== UNUSED) this.add(temp);
    this.step++;
    this.shrinkTo(this.limit);
    for (const instruction of instructions) this.visit(instruction, later);
    for (const temp of this.list) this.place[temp] = -1;
    this.list.length = 0;
    for (const temp of liveOut) nextRead[temp] = UNUSED;
  }

  private tempsOf(operands: readonly Operand[]): number[] {
    const temps: number[] = [];
    for (const { bank, parts } of operands) if (bank === this.bank) for (const { id } of parts) temps.push(id);
    return temps;
  }

  private visit(instruction: Instruction, later: number[]): void {
    const { nextRead, policy } = this;
    const operands = this.tempsOf(instruction.uses);
    const reads = [...new Set(operands)];
    const results = this.tempsOf(instruction.defs);
    const isCall = instruction.opcode === PSEUDO.p_call;
    const clobbered = this.clobberedBy(instruction);
    this.step++;
    let missing = 0;
    let dying = 0;
    for (const temp of reads) {
      this.neededAt[temp] = this.step;
      if (this.place[temp] < 0) missing++;
      if ((nextRead[temp] = later.pop() ?? UNUSED) === UNUSED) dying++;
    }
    // Only a single result can count on the register of an operand that dies.
    const sharesRegister = results.length === 1 && !(instruction.hints & Hint.EarlyClobber) && dying > 0;
    const extra = operands.length - reads.length + (sharesRegister || isCall ? 0 : results.length) + clobbered;
    this.shrinkTo(this.limit - missing - extra);
    for (const temp of reads) {
      if (this.place[temp] >= 0) continue;
      policy.reload(temp);
      this.add(temp);
    }
    for (const temp of reads) if (nextRead[temp] === UNUSED) this.remove(temp);
    this.step++;
    if (isCall) this.shrinkTo(Math.min(this.limitAcrossCall, this.limit - results.length));
    policy.execute(instruction);
    for (const temp of reads) if (nextRead[temp] === UNUSED) policy.retire(temp);
    for (const temp of results) if ((nextRead[temp] = later.pop() ?? UNUSED) !== UNUSED) this.add(temp);
  }

  private clobberedBy({ defs }: Instruction): number {
    const end = Math.min(
      firstOf(this.bank) + this.plan.limit[this.bank],
      this.bank === Bank.Scalar ? Register.Vcc : Register.End,
    );
    let count = 0;
    for (const { kind, bank, register, size } of defs) {
      if (kind === OperandKind.Register && bank === this.bank) count += Math.max(Math.min(size, end - register), 0);
    }
    return count;
  }

  private add(temp: number): void {
    this.place[temp] = this.list.push(temp) - 1;
  }

  private remove(temp: number): void {
    const { list, place } = this;
    const last = list[list.length - 1];
    list[(place[last] = place[temp])] = last;
    list.pop();
    place[temp] = -1;
  }

  private shrinkTo(size: number): void {
    const { list, nextRead, policy } = this;
    const excess = list.length - Math.max(size, 0);
    if (excess <= 0) return;
    const scoreOf = (temp: number): number =>
      this.neededAt[temp] === this.step ? -Infinity : nextRead[temp] + policy.bias(temp, nextRead[temp] < BEYOND);
    const victims =
      excess === 1
        ? [list.reduce((best, temp) => (scoreOf(temp) > scoreOf(best) ? temp : best))]
        : list.toSorted((a, b) => scoreOf(b) - scoreOf(a) || a - b).slice(0, excess);
    for (const temp of victims) {
      if (scoreOf(temp) === -Infinity) break;
      policy.evict(temp);
      this.remove(temp);
    }
  }
}
