// Picks the registers for new temps. A register can be promised to a temp that is still to be defined; others then
// avoid it, unless they die first.

import { isCalleeSaved } from '../abi.ts';
import { Bank, type Operand, Register } from '../isa/operand.ts';
import { firstOf } from './plan.ts';
import type { Preferences } from './preferences.ts';
import { alignmentOf, FREE, type RegisterFile } from './register-file.ts';

const { None } = Register;

/** What it costs to take a register for a tuple, in halves of a move. */
const COST_PROMISED = 1;
export const COST_MOVE = 2;
export const COST_NEW = 3;

export class Chooser {
  /** The position of the instruction being coloured. */
  now = 0;
  /** Whether its results must keep clear of its operands. */
  avoidsOperands = false;
  /** By register: the position at which the temp that it is promised to will be defined. */
  private readonly promisedFor = new Int32Array(Register.End);

  constructor(
    private readonly file: RegisterFile,
    private readonly preferences: Preferences,
    private readonly lastUse: Int32Array,
  ) {}

  private isOpen(register: number): boolean {
    const { file } = this;
    return (
      file.owner[register] === FREE &&
      file.isUsable[register] === 1 &&
      !(this.avoidsOperands && file.isLocked(register))
    );
  }

  private breaksPromise(temp: number, register: number): boolean {
    const due = this.promisedFor[register];
    return due > this.now && this.lastUse[temp] > due;
  }

  private suits(temp: number, register: number): boolean {
    return !this.preferences.crossesCall[this.preferences.web[temp]] || isCalleeSaved(register);
  }

  /** Records a temp's register as the one for the rest of its web. */
  settle(temp: number, register: number, overrides = false): void {
    const { web, wanted, nextInWeb, definedAt } = this.preferences;
    this.file.put(temp, register);
    if (overrides || wanted[web[temp]] === None) wanted[web[temp]] = register;
    if (nextInWeb[temp] >= 0 && wanted[web[temp]] === register) this.promisedFor[register] = definedAt[nextInWeb[temp]];
  }

  /** `reusable` are registers that operands have just left, best first. */
  single(temp: Operand, reusable: readonly number[]): number {
    const { file } = this;
    const { id, bank } = temp;
    const wish = this.wishOf(id, 0, 1);
    if (wish !== None && this.isOpen(wish) && this.suits(id, wish)) return wish;
    const first = firstOf(bank);
    for (let i = 0; i < reusable.length; i++) {
      const register = reusable[i];
      const isInBank = register >= first && register < file.end[bank];
      if (isInBank && this.isOpen(register) && !this.breaksPromise(id, register) && this.suits(id, register))
        return register;
    }
    if (this.preferences.crossesCall[this.preferences.web[id]]) {
      const saved = file.findVacant(bank, isCalleeSaved);
      if (saved !== None) return saved;
    }
    let promised: number = None;
    for (let register = first; register < file.cheapEnd[bank]; register++) {
      if (file.owner[register] !== FREE || !file.isCheap[register] || !this.isOpen(register)) continue;
      if (!this.breaksPromise(id, register)) return register;
      if (promised === None || this.promisedFor[register] > this.promisedFor[promised]) promised = register;
    }
    return promised === None ? this.cheapestWindow(temp) : promised;
  }

  /** The window may hold live temps, which the caller moves away. */
  window(result: Operand): number {
    const { parts, size } = result;
    for (let k = 0; k < size; k++) {
      const wish = this.wishOf(parts[k].id, k, size);
      if (wish === None) continue;
      if (this.costOf(result, wish - k) < COST_MOVE && this.suits(parts[k].id, wish)) return wish - k;
    }
    return this.cheapestWindow(result);
  }

  private costOf(result: Operand, first: number): number {
    const { file } = this;
    if (first < firstOf(result.bank) || first % alignmentOf(result) !== 0) return Infinity;
    let cost = 0;
    let promised = 0;
    for (let k = 0; k < result.size; k++) {
      const register = first + k;
      const temp = result.parts[k].id;
      if (!file.isUsable[register] || (this.avoidsOperands && file.isLocked(register))) return Infinity;
      const owner = file.owner[register];
      if (owner !== FREE && this.preferences.definedAt[owner] === this.now) return Infinity;
      if (owner !== FREE) cost += COST_MOVE;
      if (!file.isCheap[register] && register !== Register.Vcc && register !== Register.VccHi)
        cost += file.mustSave(register) ? 2 * COST_NEW : COST_NEW;
      if (!this.suits(temp, register)) cost += 2 * COST_NEW;
      if (this.breaksPromise(temp, register)) promised = COST_PROMISED;
    }
    return cost + promised;
  }

  private cheapestWindow(result: Operand): number {
    let best: number = None;
    let least = Infinity;
    const step = alignmentOf(result);
    for (
      let first = firstOf(result.bank);
      first + result.size <= this.file.end[result.bank] && least > 0;
      first += step
    ) {
      if (result.size === 1 && this.file.owner[first] !== FREE) continue;
      const cost = this.costOf(result, first);
      if (cost >= least) continue;
      least = cost;
      best = first;
    }
    if (best === None) throw new Error('no register is left for a result');
    return best;
  }

  /** The register that the temp wants. It is part `index` of a result of `size` registers. */
  private wishOf(temp: number, index: number, size: number): number {
    const { web, wanted, group, placeInGroup } = this.preferences;
    const own = web[temp];
    const tuple = group[own];
    if (wanted[own] !== None || !tuple) return wanted[own];
    const { parts } = tuple;
    for (let k = 0; k < parts.length; k++) {
      const { id } = parts[k];
      const isLive = this.file.owner[this.file.home[id]] === id;
      const first = (isLive ? this.file.home[id] : wanted[web[id]]) - k;
      if (
        first < firstOf(tuple.bank) ||
        first % alignmentOf(tuple) !== 0 ||
        first + parts.length > this.file.end[tuple.bank]
      )
        continue;
      if (this.isOpen(first + placeInGroup[own])) return first + placeInGroup[own];
    }
    return size === tuple.size && index === placeInGroup[own] ? None : this.planTuple(tuple, placeInGroup[own]);
  }

  /** Finds a window whose registers will each be free when its member is defined, and promises them. */
  private planTuple(tuple: Operand, place: number): number {
    const { file, preferences } = this;
    const { parts, bank, size } = tuple;
    const end = Math.min(file.cheapEnd[bank] + (bank === Bank.Scalar ? size : 0), file.end[bank]);
    for (let first = firstOf(bank); first + size <= end; first += alignmentOf(tuple)) {
      if (!this.isOpen(first + place) || !this.willBeFree(parts, first)) continue;
      for (let k = 0; k < size; k++) {
        const { id } = parts[k];
        if (k === place || preferences.definedAt[id] < this.now || preferences.wanted[preferences.web[id]] !== None)
          continue;
        preferences.wanted[preferences.web[id]] = first + k;
        this.promisedFor[first + k] = preferences.definedAt[id];
      }
      return first + place;
    }
    return None;
  }

  private willBeFree(parts: readonly Operand[], first: number): boolean {
    const { file } = this;
    for (let k = 0; k < parts.length; k++) {
      const register = first + k;
      const owner = file.owner[register];
      if (!file.isUsable[register] || this.promisedFor[register] > this.now) return false;
      if (!file.isCheap[register] && file.mustSave(register)) return false;
      if (owner !== FREE && this.lastUse[owner] > this.preferences.definedAt[parts[k].id]) return false;
    }
    return true;
  }
}
