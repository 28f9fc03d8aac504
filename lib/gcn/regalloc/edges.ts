// Adds the copies that take each temp, and each phi's operand, from where an edge's source leaves it to where its
// target expects it: scalars along the wave's edges, vectors along the lane's.

import { Instruction } from '../isa/instruction.ts';
import { OPCODES } from '../isa/opcodes.ts';
import { Bank, OperandKind, Register, register } from '../isa/operand.ts';
import { MachineBlock } from '../mir/function.ts';
import { PSEUDO } from '../mir/pseudo.ts';
import { type Move, sequence } from './copies.ts';
import { predecessorsFor } from './liveness.ts';
import { BANKS, type Plan } from './plan.ts';

/** By block id: the registers of the temps that are live in and out, in the order of `Liveness`. */
export interface Boundaries {
  readonly onEntry: readonly (readonly number[])[];
  readonly onExit: readonly (readonly number[])[];
}

/** By bank, then by the successor's index. */
type EdgeCode = Instruction[][][];

export function connectBlocks(plan: Plan, boundaries: Boundaries): void {
  const { blocks, temps } = plan.machine;
  const home = new Int16Array(temps.length);
  const pending = new Map<MachineBlock, EdgeCode>();
  for (const block of blocks) {
    for (const bank of BANKS) {
      const predecessors = predecessorsFor(block, bank);
      if (predecessors.length < 2 && block.phis.length === 0) continue;
      for (let index = 0; index < predecessors.length; index++) {
        const from = predecessors[index];
        const code = copiesFor(plan, boundaries, home, from, block, index, bank);
        if (code.length === 0) continue;
        const edges = pending.get(from) ?? [
          [[], []],
          [[], []],
        ];
        edges[bank][(bank === Bank.Vector ? from.laneSuccessors : from.successors).indexOf(block)] = code;
        pending.set(from, edges);
      }
    }
  }
  const added = new Map<MachineBlock, MachineBlock[]>();
  pending.forEach((edges, block) => added.set(block, insert(plan, block, edges, boundaries.onExit[block.id])));
  plan.machine.blocks = blocks.flatMap((block) => [block, ...(added.get(block) ?? [])]);
  plan.machine.blocks.forEach((block, id) => (block.id = id));
  for (const { instructions, successors } of plan.machine.blocks) {
    const first = instructions.length - successors.length;
    for (let i = 0; i < successors.length; i++) instructions[first + i].target = successors[i].id;
  }
}

function copiesFor(
  plan: Plan,
  boundaries: Boundaries,
  home: Int16Array,
  from: MachineBlock,
  to: MachineBlock,
  index: number,
  bank: Bank,
): Instruction[] {
  const { liveIn, liveOut, banks } = plan.liveness;
  const leaving = liveOut[from.id];
  const left = boundaries.onExit[from.id];
  for (let i = 0; i < leaving.length; i++) home[leaving[i]] = left[i];
  const moves: Move[] = [];
  const arriving = liveIn[to.id];
  const expected = boundaries.onEntry[to.id];
  for (let i = 0; i < arriving.length; i++) {
    const temp = arriving[i];
    if (home[temp] !== expected[i] && banks[temp] === bank) moves.push({ to: expected[i], from: register(home[temp]) });
  }
  const reloads: Instruction[] = [];
  for (let i = 0; i < to.phis.length; i++) {
    const phi = to.phis[i];
    const result = phi.defs[0];
    if (result.bank !== bank) continue;
    const operand = phi.uses[index];
    if (operand.kind === OperandKind.Constant) moves.push({ to: result.register, from: operand });
    if (operand.id >= 0 && home[operand.id] !== result.register)
      moves.push({ to: result.register, from: register(home[operand.id]) });
    const slot = operand.kind === OperandKind.Off ? plan.spilledOperands.get(phi)?.[index] : undefined;
    if (slot !== undefined) reloads[reloads.push(new Instruction(PSEUDO.p_reload, [result], [])) - 1].immediate = slot;
  }
  if (moves.length === 0) return reloads;
  const code: Instruction[] = [];
  sequence(moves, code);
  return code.concat(reloads);
}

/** Gives the blocks that had to be made for edges. */
function insert(
  plan: Plan,
  block: MachineBlock,
  [scalar, vector]: EdgeCode,
  occupied: readonly number[],
): MachineBlock[] {
  const { instructions, successors, laneSuccessors } = block;
  const insertBefore = (index: number, code: Instruction[]) => instructions.splice(index, 0, ...code);
  const inUse = new Uint8Array(Register.End);
  for (const register of occupied) inUse[register] = 1;
  /** Copies that disturb nothing on the other edge can run before the branch. */
  const suitsBoth = (code: Instruction[]): boolean => {
    const written = code.flatMap(({ defs }) => defs.flatMap((def) => [def.register, def.register + def.size - 1]));
    if (written.some((register) => inUse[register])) return false;
    for (const register of written) inUse[register] = 1;
    return true;
  };

  const fork = instructions.findLast(({ opcode }) => opcode === PSEUDO.p_fork);
  if (fork) {
    const shared = vector.map((code) => (suitsBoth(code) ? code.splice(0) : []));
    insertBefore(instructions.indexOf(fork), shared.flat());
    plan.forkCopies.set(fork, vector);
  }
  return successors.slice().flatMap((target, side) => {
    const code = fork ? scalar[side] : scalar[side].concat(vector[side]);
    if (code.length === 0) return [];
    if (successors.length === 1 || suitsBoth(code)) {
      insertBefore(instructions.length - successors.length, code);
      return [];
    }
    const edge = new MachineBlock();
    edge.loopDepth = Math.min(block.loopDepth, target.loopDepth);
    edge.instructions = [...code, new Instruction(OPCODES.s_branch, [], [])];
    edge.predecessors = [block];
    edge.successors = [target];
    successors[side] = target.predecessors[target.predecessors.indexOf(block)] = edge;
    if (!fork && laneSuccessors[side] === target) {
      edge.lanePredecessors = [block];
      edge.laneSuccessors = [target];
      laneSuccessors[side] = target.lanePredecessors[target.lanePredecessors.indexOf(block)] = edge;
    }
    return [edge];
  });
}
