// Which temp is in which register at one point of the code, and the moves that the current instruction has caused.
//
// Every temp is one register wide and can be moved, so there is no fragmentation that a few moves cannot mend. All the
// moves before one instruction form a single parallel copy.

import { Bank, type Operand, Register, register as physical } from '../isa/operand.ts';
import { isCalleeSaved } from '../abi.ts';
import type { Move } from './copies.ts';
import { bankOf, BANKS, firstOf, type Plan } from './plan.ts';

export const FREE = -1;
/** Scalars are cheap, and tuples place better with room to spare. */
const SPARE_SCALARS = 12;
const FREE_REGISTERS = [32, 24];

export class RegisterFile {
  /** By register. */
  readonly owner = new Int32Array(Register.End).fill(FREE);
  readonly isUsable = new Uint8Array(Register.End);
  /** Using it costs nothing: it is within what the function needs anyway, and need not be saved first. */
  readonly isCheap = new Uint8Array(Register.End);
  /** By bank: one past the last cheap register, and the last usable one. */
  readonly cheapEnd = [0, Register.V0];
  readonly end: number[];
  /** By temp id. */
  readonly home: Int16Array;

  /** Registers that the current instruction reads, or has claimed for a result, carry its stamp. */
  private readonly lockedAt = new Int32Array(Register.End);
  private stamp = 0;
  /** By register: where its content stands before the parallel copy, if that is elsewhere. */
  private readonly source = new Int16Array(Register.End).fill(Register.None);
  private readonly written: number[] = [];

  constructor(private readonly plan: Plan) {
    this.home = new Int16Array(plan.machine.temps.length).fill(Register.None);
    this.end = [plan.limit[Bank.Scalar], Register.V0 + plan.limit[Bank.Vector]];
    for (const bank of BANKS) {
      const floor = plan.isEntry ? FREE_REGISTERS[bank] : 0;
      let wanted = Math.max(plan.peak[bank] + (bank === Bank.Scalar ? SPARE_SCALARS : 0), floor);
      for (let register = firstOf(bank); register < this.end[bank]; register++) {
        if (plan.reserved[register]) continue;
        this.isUsable[register] = 1;
        if ((plan.isEntry || !isCalleeSaved(register)) && wanted-- > 0) this.makeCheap(register);
      }
    }
    this.isUsable.fill(1, Register.Vcc, Register.Vcc + (plan.target.waveSize >> 5));
  }

  private makeCheap(register: number): void {
    this.isCheap[register] = 1;
    const bank = bankOf(register);
    this.cheapEnd[bank] = Math.max(this.cheapEnd[bank], register + 1);
  }

  touch(register: number): void {
    if (this.plan.touched[register] && this.isCheap[register]) return;
    this.plan.touched[register] = 1;
    if (this.isUsable[register] && register < this.end[bankOf(register)]) this.makeCheap(register);
  }

  put(temp: number, register: number): void {
    this.owner[register] = temp;
    this.home[temp] = register;
    this.touch(register);
  }

  release(temp: number): void {
    const register = this.home[temp];
    if (this.owner[register] === temp) this.owner[register] = FREE;
  }

  beginInstruction(): void {
    this.stamp++;
  }

  lock(first: number, size: number): void {
    for (let register = first; register < first + size; register++) this.lockedAt[register] = this.stamp;
  }

  isLocked(register: number): boolean {
    return this.lockedAt[register] === this.stamp;
  }

  /** Whether the parallel copy may write it. */
  isVacant(register: number): boolean {
    return this.owner[register] === FREE && this.isUsable[register] === 1 && this.lockedAt[register] !== this.stamp;
  }

  holdsInOrder(parts: readonly Operand[], first: number): boolean {
    for (let k = 0; k < parts.length; k++) if (this.home[parts[k].id] !== first + k) return false;
    return true;
  }

  /** Where the content of `register` stands before the parallel copy. */
  originOf(register: number): number {
    return this.source[register] === Register.None ? register : this.source[register];
  }

  /** Empties a register. If the instruction reads it, it keeps its content for that. */
  vacate(register: number): void {
    this.owner[register] = FREE;
    if (!this.isLocked(register)) this.source[register] = Register.None;
  }

  copy(origin: number, to: number): void {
    this.source[to] = origin;
    this.written.push(to);
    this.touch(to);
  }

  get hasMoves(): boolean {
    return this.written.length > 0;
  }

  takeMoves(): Move[] {
    const moves: Move[] = [];
    for (const to of this.written) {
      const from = this.source[to];
      if (from !== Register.None && from !== to) moves.push({ to, from: physical(from) });
      this.source[to] = Register.None;
    }
    this.written.length = 0;
    return moves;
  }

  /** The lowest vacant register that `accepts`, a cheap one if possible. */
  findVacant(bank: Bank, accepts: (register: number) => boolean): number {
    let best: number = Register.None;
    for (let register = firstOf(bank); register < this.end[bank]; register++) {
      if (!this.isVacant(register) || !accepts(register)) continue;
      if (this.isCheap[register]) return register;
      if (best === Register.None || (this.mustSave(best) && !this.mustSave(register))) best = register;
    }
    return best;
  }

  mustSave(register: number): boolean {
    return !this.plan.isEntry && isCalleeSaved(register);
  }
}

export const alignmentOf = ({ bank, size }: Operand): number => (bank === Bank.Vector ? 1 : size > 2 ? 4 : size);
