// Gives every temp a register, in one walk over the blocks. Needs the demand to be within the limits.
//
// A block starts from the registers that one of its predecessors left. Temps may move on the way, so afterwards each
// edge gets the copies that make its two ends agree. Phis stay, with their registers, for the checker.

import type { Target } from '../../target/target.ts';
import type { Instruction } from '../isa/instruction.ts';
import { Bank, Register, register } from '../isa/operand.ts';
import type { MachineBlock, MachineFunction } from '../mir/function.ts';
import { Chooser } from './choice.ts';
import { sequence } from './copies.ts';
import { type Boundaries, connectBlocks } from './edges.ts';
import { predecessorsFor, UNUSED } from './liveness.ts';
import { OperandPlacer } from './operands.ts';
import { BANKS, type Plan, planFor } from './plan.ts';
import { Preferences } from './preferences.ts';
import { FREE, RegisterFile } from './register-file.ts';

const NOTHING_REUSABLE: number[] = [];

export function colour(machine: MachineFunction, target: Target): void {
  const plan = planFor(machine, target);
  const colouring = new Colouring(plan);
  for (const block of machine.blocks) colouring.visit(block);
  connectBlocks(plan, colouring);
}

/** Copies on an edge from a block that branches need a place of their own, so such an edge is the one to inherit. */
function favouritePredecessor(block: MachineBlock, bank: Bank): number {
  const predecessors = predecessorsFor(block, bank);
  for (let i = 0; i < predecessors.length; i++) {
    const { id, successors, laneSuccessors } = predecessors[i];
    if (id < block.id && (bank === Bank.Vector ? laneSuccessors : successors).length > 1) return i;
  }
  return 0;
}

class Colouring implements Boundaries {
  readonly onEntry: number[][] = [];
  readonly onExit: number[][] = [];
  private readonly file: RegisterFile;
  private readonly preferences: Preferences;
  private readonly chooser: Chooser;
  private readonly placer: OperandPlacer;

  constructor(private readonly plan: Plan) {
    this.file = new RegisterFile(plan);
    this.preferences = new Preferences(plan);
    this.chooser = new Chooser(this.file, this.preferences, plan.liveness.lastUse);
    this.placer = new OperandPlacer(this.file, this.chooser, plan.liveness.lastUse);
  }

  visit(block: MachineBlock): void {
    const { file } = this;
    const { liveness } = this.plan;
    const start = this.preferences.blockStart[block.id];
    liveness.markLastUses(block, start);
    if (block.id > 0) this.inherit(block);
    this.onEntry.push(this.homesOf(liveness.liveIn[block.id]));
    if (block.phis.length > 0) this.placePhis(block, start - 1);

    const { instructions } = block;
    const code: Instruction[] = [];
    for (let i = 0; i < instructions.length; i++) {
      this.placer.place(instructions[i], start + i);
      if (file.hasMoves) sequence(file.takeMoves(), code);
      code.push(instructions[i]);
    }
    block.instructions = code;
    this.onExit.push(this.homesOf(liveness.liveOut[block.id]));
  }

  private homesOf(temps: readonly number[]): number[] {
    const homes: number[] = [];
    for (let i = 0; i < temps.length; i++) homes.push(this.file.home[temps[i]]);
    return homes;
  }

  private inherit(block: MachineBlock): void {
    const { owner, home } = this.file;
    const { liveIn, liveOut, banks } = this.plan.liveness;
    for (const bank of BANKS) {
      const predecessors = predecessorsFor(block, bank);
      if (predecessors.length === 0) continue;
      const { id } = predecessors[favouritePredecessor(block, bank)];
      if (id === block.id - 1) continue;
      const temps = liveOut[id];
      const homes = this.onExit[id];
      for (let i = 0; i < temps.length; i++) if (banks[temps[i]] === bank) home[temps[i]] = homes[i];
    }
    owner.fill(FREE);
    const live = liveIn[block.id];
    for (let i = 0; i < live.length; i++) owner[home[live[i]]] = live[i];
  }

  private placePhis(block: MachineBlock, position: number): void {
    const { file, chooser } = this;
    const { phis } = block;
    file.beginInstruction();
    chooser.now = position;
    chooser.avoidsOperands = false;
    const favourites = [favouritePredecessor(block, Bank.Scalar), favouritePredecessor(block, Bank.Vector)];
    const results = phis.map((phi) => phi.defs[0]);
    const homeless = results.filter((result, i) => {
      const { uses } = phis[i];
      const isOnOffer = (index: number): boolean =>
        uses[index].id >= 0 &&
        predecessorsFor(block, result.bank)[index].id < block.id &&
        file.isVacant(file.home[uses[index].id]);
      const index = isOnOffer(favourites[result.bank])
        ? favourites[result.bank]
        : uses.findIndex((_, k) => isOnOffer(k));
      const wish = index < 0 ? Register.None : file.home[uses[index].id];
      const takes = wish !== Register.None && (wish < Register.Vcc || wish >= Register.V0);
      if (takes) chooser.settle(result.id, wish, true);
      return !takes;
    });
    for (const result of homeless) chooser.settle(result.id, chooser.single(result, NOTHING_REUSABLE), true);
    results.forEach(({ id }, i) => {
      phis[i].defs = [register(file.home[id])];
      if (this.plan.liveness.lastUse[id] === UNUSED) file.release(id);
    });
  }
}
