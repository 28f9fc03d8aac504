// Finds stores, addresses and branches that depend on a register that was never written.
//
// Imagine a second run in which registers start as zeros, not as garbage. A register's taint is the set of bits in
// which the two runs differ. An instruction with a tainted input is simply run both ways, so no opcode needs a rule of
// its own, and whatever copies, masks out or selects away the garbage is harmless. A report proves a real dependence.
import { Register } from '../../../gcn/isa/operand.ts';
import { Fault } from '../../launch/errors.ts';
import { firstOneFromBottom } from '../bits.ts';
import { registerName } from '../report.ts';
import { MAX_LANES } from '../row.ts';
import { type Step, Unit } from '../step.ts';
import type { Wave } from '../wave.ts';

const { V0 } = Register;

function dependence(wave: Wave, what: string, register: number): Fault {
  const name = wave.step ? registerName(register, wave.step) : '';
  return new Fault(`${what} depends on a register that was never written, by way of ${name}`);
}

/** The first input that is tainted where the step reads it, or `Register.None`. */
function taintedInput(wave: Wave, { inputs, crossLane }: Step): number {
  const low = crossLane ? -1 : wave.execLow;
  const high = crossLane ? -1 : wave.execHigh;
  for (let i = 0; i < inputs.length; i++) {
    const register = inputs[i];
    if (register < V0) {
      if (wave.scalarTaint[register]) return register;
    } else {
      const row = wave.rows[register - V0];
      if ((row.taintedLow & low) | (row.taintedHigh & high)) return register;
    }
  }
  return Register.None;
}

/** A scalar register counts as one lane. */
const wordsOf = (wave: Wave, register: number): Int32Array =>
  register < V0 ? wave.scalars.subarray(register, register + 1) : wave.row(register).bits;

const taintOf = (wave: Wave, register: number, lane: number): number =>
  register < V0 ? wave.scalarTaint[register] : wave.row(register).taintOf(lane);

const SAVED: Int32Array[] = [];

function runBothWays(wave: Wave, step: Step, culprit: number): void {
  const touched = (step.touched ??= [...new Set([...step.writes, ...step.inputs])]);
  const words = touched.map((register) => wordsOf(wave, register));
  const lanesOf = (register: number): number => (register < V0 ? 1 : step.crossLane ? wave.size : wave.span);
  const { pc } = wave;
  touched.forEach((register, i) => {
    const saved = (SAVED[i] ??= new Int32Array(MAX_LANES));
    for (let lane = 0, lanes = lanesOf(register); lane < lanes; lane++) {
      saved[lane] = words[i][lane];
      words[i][lane] ^= taintOf(wave, register, lane);
    }
  });
  step.run(wave);
  const otherPc = wave.pc;
  wave.pc = pc;
  touched.forEach((register, i) => {
    for (let lane = 0, lanes = lanesOf(register); lane < lanes; lane++) {
      const other = words[i][lane];
      words[i][lane] = SAVED[i][lane];
      SAVED[i][lane] = other;
    }
  });
  step.run(wave);
  if (wave.pc !== otherPc) throw dependence(wave, 'a branch', culprit);
  touched.forEach((register, i) => {
    if (register < V0) wave.scalarTaint[register] = words[i][0] ^ SAVED[i][0];
    else if (step.writes.includes(register)) {
      for (let lane = 0, lanes = lanesOf(register); lane < lanes; lane++) {
        wave.row(register).setTaint(lane, words[i][lane] ^ SAVED[i][lane]);
      }
    }
  });
  const execTaint = wave.scalarTaint[Register.Exec] | (wave.size === MAX_LANES ? wave.scalarTaint[Register.ExecHi] : 0);
  if (execTaint) throw dependence(wave, 'exec', culprit);
}

/** Runs a step and keeps the taints up to date. */
export function runTracked(wave: Wave, step: Step): void {
  const culprit = taintedInput(wave, step);
  if (culprit !== Register.None) {
    if (step.replayable) return runBothWays(wave, step, culprit);
    const isVector = step.unit === Unit.Vmem || step.unit === Unit.Lds;
    if (culprit >= V0) {
      const { taintedLow, taintedHigh } = wave.row(culprit);
      const low = taintedLow & wave.execLow;
      wave.lane = low ? firstOneFromBottom(low) : 32 + firstOneFromBottom(taintedHigh & wave.execHigh);
    }
    const what = isVector || step.unit === Unit.Smem ? 'an access' : step.unit === Unit.Branch ? 'a branch' : 'a mode';
    if (!isVector || wave.span > 0) throw dependence(wave, what, culprit);
  }
  step.run(wave);
  if (step.partial) return;
  const { writes } = step;
  for (let i = 0; i < writes.length; i++) {
    const register = writes[i];
    if (register < V0) wave.scalarTaint[register] = 0;
    else {
      const row = wave.rows[register - V0];
      row.taintedLow &= ~wave.execLow;
      row.taintedHigh &= ~wave.execHigh;
    }
  }
}

/**
 * A vector of three is stored as four, so the last quarter of a store may be garbage, and the last half of a store of
 * 16 bytes. `shift` is where the data starts in its register.
 */
export function checkStoredData(wave: Wave, register: number, lane: number, size: number, shift: number): void {
  const checked = size < 4 ? size : size === 4 ? 3 : size === 8 ? 6 : 8;
  for (let at = 0; at < checked; at += 4) {
    const taint = wave.row(register + (at >> 2)).taintOf(lane) >>> shift;
    if (taint === 0 || !wave.group.checks) continue;
    if (checked - at >= 4 || taint << (32 - 8 * (checked - at)))
      throw dependence(wave, 'a store', register + (at >> 2));
  }
}
