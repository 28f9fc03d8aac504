// Gives one instruction its registers: first brings its operands into place, then makes room for its results.

import { isCalleeSaved, RETURN_ADDRESS } from '../abi.ts';
import type { Instruction } from '../isa/instruction.ts';
import { Format, Trait } from '../isa/opcode.ts';
import { type Operand, OperandKind, Register, register as physical } from '../isa/operand.ts';
import { Hint, PSEUDO } from '../mir/pseudo.ts';
import { type Chooser, COST_MOVE, COST_NEW } from './choice.ts';
import { UNUSED } from './liveness.ts';
import { bankOf, firstOf } from './plan.ts';
import { alignmentOf, FREE, type RegisterFile } from './register-file.ts';

const { None } = Register;

/** The index of the operand whose registers result `index` must have, or -1. */
function tiedOperand({ opcode, uses, immediate }: Instruction, index: number): number {
  if (opcode === PSEUDO.p_asm) return index < immediate ? index : -1;
  const isBufferAtomic = opcode.format === Format.Mubuf && (opcode.traits & Trait.Store) !== 0;
  return index === 0 && (isBufferAtomic || opcode.traits & Trait.Accumulates) ? uses.length - 1 : -1;
}

const isSameTuple = (a: Operand, b: Operand): boolean =>
  a.kind === OperandKind.Tuple && a.size === b.size && a.parts.every((part, k) => part.id === b.parts[k].id);

export class OperandPlacer {
  /** The registers that operands of the current instruction have left, last operand first. */
  private readonly reusable: number[] = [];
  /** Registers that the current instruction destroys carry its position. */
  private readonly clobberedAt = new Int32Array(Register.End);

  constructor(
    private readonly file: RegisterFile,
    private readonly chooser: Chooser,
    private readonly lastUse: Int32Array,
  ) {}

  place(instruction: Instruction, position: number): void {
    const { file, chooser } = this;
    const { defs, uses } = instruction;
    file.beginInstruction();
    chooser.now = position;
    chooser.avoidsOperands = (instruction.hints & Hint.EarlyClobber) !== 0;
    const guarded = instruction.opcode === PSEUDO.p_asm ? this.withdrawClobbered(defs) : undefined;
    instruction.uses = this.placeOperands(uses);
    this.releaseDying(uses, position);
    if (instruction.opcode === PSEUDO.p_call) this.clobberCallerSaved();
    if (defs.length === 0) return;
    const isPlain = defs.length === 1 && defs[0].kind === OperandKind.Temp && tiedOperand(instruction, 0) < 0;
    if (isPlain) {
      const register = chooser.single(defs[0], this.reusable);
      chooser.settle(defs[0].id, register);
      instruction.defs = [physical(register)];
    } else {
      instruction.defs = this.placeResults(instruction);
    }
    guarded?.forEach((register) => (file.isUsable[register] = 1));
    for (let i = 0; i < defs.length; i++) {
      const { parts } = defs[i];
      for (let k = 0; k < parts.length; k++) if (this.lastUse[parts[k].id] === UNUSED) file.release(parts[k].id);
    }
  }

  private placeOperands(uses: readonly Operand[]): Operand[] {
    const { file } = this;
    const placed = uses.slice();
    let tuples = 0;
    for (let i = 0; i < uses.length; i++) {
      if (uses[i].kind !== OperandKind.Tuple) continue;
      if (uses[i].register === None) tuples++;
      else placed[i] = this.gather(uses[i], uses[i].register);
    }
    // Tuples that are in place already are locked first, so that the others do not disturb them.
    for (let round = 0; tuples > 0; round++) {
      for (let i = 0; i < uses.length; i++) {
        const use = placed[i];
        if (use.kind !== OperandKind.Tuple) continue;
        const first = file.home[use.parts[0].id];
        const isInPlace = first % alignmentOf(use) === 0 && file.holdsInOrder(use.parts, first);
        if (!isInPlace && round === 0) continue;
        if (isInPlace) file.lock(first, use.size);
        placed[i] = isInPlace ? physical(first, use.size) : this.gather(use, this.bestWindow(use));
        // A second copy of a scalar tuple would count again on the constant bus.
        for (let k = i + 1; !isInPlace && k < uses.length; k++) {
          if (!isSameTuple(placed[k], use)) continue;
          placed[k] = placed[i];
          tuples--;
        }
        tuples--;
      }
    }
    for (let i = 0; i < uses.length; i++) {
      if (uses[i].kind !== OperandKind.Temp) continue;
      const register = file.home[uses[i].id];
      file.lock(register, 1);
      placed[i] = physical(register);
    }
    return placed;
  }

  private bestWindow(tuple: Operand): number {
    const { file } = this;
    const { parts, bank, size } = tuple;
    let best: number = None;
    let least = Infinity;
    for (let first = firstOf(bank); first + size <= file.end[bank]; first += alignmentOf(tuple)) {
      if (first > file.cheapEnd[bank] && best !== None) break;
      let cost = 0;
      for (let k = 0; k < size && cost < least; k++) {
        const register = first + k;
        const owner = file.owner[register];
        if (owner === parts[k].id) continue;
        if (!file.isUsable[register] || file.isLocked(register)) cost = Infinity;
        cost += (owner === FREE ? COST_MOVE : 2 * COST_MOVE) + (file.isCheap[register] ? 0 : COST_NEW);
      }
      if (cost >= least) continue;
      least = cost;
      best = first;
    }
    if (best === None) throw new Error('no registers are left for an operand');
    return best;
  }

  /** Brings a tuple's parts to the registers from `first`. A part that another operand has locked is copied. */
  private gather({ parts, size }: Operand, first: number): Operand {
    const { file } = this;
    const origins = parts.map(({ id }) => file.originOf(file.home[id]));
    const displaced = new Map<number, number>();
    for (let k = 0; k < size; k++) {
      const owner = file.owner[first + k];
      if (owner === FREE || owner === parts[k].id) continue;
      displaced.set(owner, file.originOf(first + k));
      file.vacate(first + k);
    }
    file.lock(first, size);
    parts.forEach(({ id }, k) => {
      if (file.owner[first + k] === id) return;
      file.copy(origins[k], first + k);
      if (!displaced.delete(id)) {
        if (file.isLocked(file.home[id])) return;
        file.vacate(file.home[id]);
      }
      file.put(id, first + k);
    });
    displaced.forEach((origin, temp) => this.rehome(temp, origin));
    return physical(first, size);
  }

  private rehome(temp: number, origin: number): void {
    const { file } = this;
    const survives = (register: number): boolean => this.clobberedAt[register] !== this.chooser.now;
    const register = file.isVacant(origin) && survives(origin) ? origin : file.findVacant(bankOf(origin), survives);
    if (register === None) throw new Error('no register is left to move a value to');
    file.copy(origin, register);
    file.put(temp, register);
  }

  private releaseDying(uses: readonly Operand[], position: number): void {
    const { file, reusable } = this;
    reusable.length = 0;
    for (let i = uses.length - 1; i >= 0; i--) {
      const { parts } = uses[i];
      for (let k = 0; k < parts.length; k++) {
        const { id } = parts[k];
        if (this.lastUse[id] !== position) continue;
        reusable.push(file.home[id]);
        file.release(id);
      }
    }
  }

  private clobber(first: number, size: number): void {
    this.clobberedAt.fill(this.chooser.now, first, first + size);
  }

  /** Moves live temps out of clobbered registers. An operand is still read from where it was. */
  private evacuate(first: number, size: number): void {
    const { file } = this;
    for (let register = first; register < first + size; register++) {
      const temp = file.owner[register];
      if (temp === FREE || this.clobberedAt[register] !== this.chooser.now) continue;
      const origin = file.originOf(register);
      file.vacate(register);
      this.rehome(temp, origin);
    }
  }

  private clobberCallerSaved(): void {
    for (let register = 0; register < Register.End; register++) if (!isCalleeSaved(register)) this.clobber(register, 1);
    this.evacuate(0, Register.End);
    this.file.touch(RETURN_ADDRESS + 1);
  }

  private placeResults(instruction: Instruction): Operand[] {
    const { file, chooser } = this;
    const { defs } = instruction;
    const firsts = defs.map((def, index) => {
      const tied = tiedOperand(instruction, index);
      return tied < 0 ? def.register : instruction.uses[tied].register;
    });
    for (let i = 0; i < defs.length; i++) if (firsts[i] !== None) this.clobber(firsts[i], defs[i].size);
    for (let i = 0; i < defs.length; i++) if (firsts[i] !== None) this.evacuate(firsts[i], defs[i].size);
    for (let i = 0; i < defs.length; i++) if (firsts[i] !== None) this.claim(defs[i], firsts[i]);
    for (let i = 0; i < defs.length; i++) {
      if (firsts[i] !== None) continue;
      firsts[i] = defs[i].size === 1 ? chooser.single(defs[i], this.reusable) : chooser.window(defs[i]);
      this.clobber(firsts[i], defs[i].size);
      this.evacuate(firsts[i], defs[i].size);
      this.claim(defs[i], firsts[i]);
    }
    return defs.map(({ size }, index) => physical(firsts[index], size));
  }

  private claim({ parts, size }: Operand, first: number): void {
    for (let k = 0; k < size; k++) {
      if (k < parts.length) this.chooser.settle(parts[k].id, first + k);
      else this.file.touch(first + k);
    }
  }

  /** What inline assembly clobbers is not for its operands or its other results. */
  private withdrawClobbered(defs: readonly Operand[]): number[] {
    const { isUsable } = this.file;
    const registers = defs
      .filter(({ kind }) => kind === OperandKind.Register)
      .flatMap(({ register, size }) => Array.from({ length: size }, (_, k) => register + k))
      .filter((register) => isUsable[register]);
    for (const register of registers) {
      isUsable[register] = 0;
      this.clobber(register, 1);
    }
    for (const register of registers) this.evacuate(register, 1);
    return registers;
  }
}
