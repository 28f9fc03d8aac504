// What each temp would like of its register, so that few copies are needed.
//
// Temps joined by phis form a web, which wants one register. A web that is read as part of a tuple wants to lie beside
// the others. These are wishes only: colouring is right whatever they say.

import type { Instruction } from '../isa/instruction.ts';
import { DataType, Format, type Opcode } from '../isa/opcode.ts';
import { Bank, type Operand, OperandKind, Register } from '../isa/operand.ts';
import type { MachineBlock } from '../mir/function.ts';
import { PSEUDO } from '../mir/pseudo.ts';
import type { Plan } from './plan.ts';

/** A mask that lives longer than this would keep vcc from too many others. */
const VCC_LIFETIME = 16;

/** Whether the instruction can have a short encoding, in which its masks are vcc. */
const isShort = ({ format }: Opcode, uses: readonly Operand[], modifiers: number): boolean =>
  (format === Format.Vop2 || format === Format.Vopc) && modifiers === 0 && uses[1].bank === Bank.Vector;

export class Preferences {
  /** By block id: the position of its first instruction. Its phis stand just before. */
  readonly blockStart: Int32Array;
  /** By temp id. */
  readonly definedAt: Int32Array;
  readonly web: Int32Array;
  /** The member of its web that is defined next, or -1. */
  readonly nextInWeb: Int32Array;
  readonly crossesCall: Uint8Array;
  /** By web: a register, or `Register.None`. */
  readonly wanted: Int16Array;
  /** By web: the first tuple that reads a member, and the member's place in it. */
  readonly group: (Operand | undefined)[];
  readonly placeInGroup: Uint8Array;
  /** The position of the latest instruction that must write vcc. */
  private vccTakenAt = 0;

  constructor(private readonly plan: Plan) {
    const { blocks, temps } = plan.machine;
    const count = temps.length;
    this.blockStart = new Int32Array(blocks.length);
    this.definedAt = new Int32Array(count);
    this.web = new Int32Array(count);
    for (let id = 0; id < count; id++) this.web[id] = id;
    this.nextInWeb = new Int32Array(count).fill(-1);
    this.crossesCall = new Uint8Array(count);
    this.wanted = new Int16Array(count).fill(Register.None);
    this.group = new Array<undefined>(count).fill(undefined);
    this.placeInGroup = new Uint8Array(count);

    const members = this.joinWebs(blocks);
    let position = 0;
    for (const block of blocks) {
      const { phis, instructions } = block;
      for (let i = 0; i < phis.length; i++) this.definedAt[phis[i].defs[0].id] = position;
      this.blockStart[block.id] = ++position;
      for (let i = 0; i < instructions.length; i++) this.visit(instructions[i], position++);
      if (plan.makesCalls) this.findCallCrossings(block);
    }
    this.chainWebs(members);
  }

  private root(temp: number): number {
    const { web } = this;
    while (web[temp] !== temp) temp = web[temp] = web[web[temp]];
    return temp;
  }

  private joinWebs(blocks: readonly MachineBlock[]): number[] {
    const members = new Set<number>();
    const { liveIn } = this.plan.liveness;
    const liveInto = new Int32Array(this.web.length).fill(-1);
    for (const { id, phis } of blocks) {
      if (phis.length === 0) continue;
      for (let i = 0; i < liveIn[id].length; i++) liveInto[liveIn[id][i]] = id;
      for (let i = 0; i < phis.length; i++) {
        const { defs, uses } = phis[i];
        members.add(defs[0].id);
        for (let k = 0; k < uses.length; k++) {
          // An operand that outlives the phi cannot share its register.
          if (uses[k].id < 0 || liveInto[uses[k].id] === id) continue;
          members.add(uses[k].id);
          this.web[this.root(uses[k].id)] = this.root(defs[0].id);
        }
      }
    }
    for (const temp of members) this.web[temp] = this.root(temp);
    return [...members];
  }

  private chainWebs(members: number[]): void {
    const { web, definedAt } = this;
    members.sort((a, b) => web[a] - web[b] || definedAt[a] - definedAt[b] || a - b);
    for (let i = 1; i < members.length; i++)
      if (web[members[i - 1]] === web[members[i]]) this.nextInWeb[members[i - 1]] = members[i];
  }

  private visit({ opcode, defs, uses, modifiers }: Instruction, position: number): void {
    const { wanted, web, definedAt } = this;
    for (let i = 0; i < uses.length; i++) {
      const use = uses[i];
      if (use.kind === OperandKind.Tuple) this.readTogether(use);
      if (use.bank === Bank.Vector || use.parts.length === 0 || use.register !== Register.None) continue;
      const { id } = use.parts[0];
      const isLate = definedAt[id] < this.vccTakenAt || position - definedAt[id] > VCC_LIFETIME;
      if (isLate && wanted[web[id]] === Register.Vcc) wanted[web[id]] = Register.None;
      else if (!isLate && i === 2 && opcode.useTypes[2] === DataType.Mask && isShort(opcode, uses, modifiers)) wanted[web[id]] = Register.Vcc;
    }
    for (let i = 0; i < defs.length; i++) {
      const { parts, register } = defs[i];
      for (let k = 0; k < parts.length; k++) definedAt[parts[k].id] = position;
      if (register === Register.Vcc) this.vccTakenAt = position;
      else if (opcode.defTypes[i] === DataType.Mask && isShort(opcode, uses, modifiers)) wanted[web[parts[0].id]] = Register.Vcc;
    }
  }

  private readTogether(operand: Operand): void {
    const { parts, register } = operand;
    for (let k = 0; k < parts.length; k++) {
      const web = this.web[parts[k].id];
      if (register !== Register.None) {
        if (this.wanted[web] === Register.None) this.wanted[web] = register + k;
      } else if ((this.group[web]?.size ?? 0) < parts.length) {
        this.group[web] = operand;
        this.placeInGroup[web] = k;
      }
    }
  }

  private findCallCrossings(block: MachineBlock): void {
    const { liveness } = this.plan;
    const { instructions } = block;
    const calls = instructions.flatMap(({ opcode }, index) => (opcode === PSEUDO.p_call ? [index] : []));
    if (calls.length === 0) return;
    liveness.markLastUses(block, 0);
    let next = 0;
    const mark = (temp: number): void => {
      if (liveness.lastUse[temp] > calls[next]) this.crossesCall[this.web[temp]] = 1;
    };
    liveness.liveIn[block.id].forEach(mark);
    for (const { defs } of block.phis) mark(defs[0].id);
    instructions.forEach(({ defs }, index) => {
      if (index === calls[next]) next++;
      for (const { parts } of defs) for (const { id } of parts) mark(id);
    });
  }
}
