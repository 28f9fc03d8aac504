// Runs a wave's control-flow program, with its stack of masks.
import { printControl, printFetch } from '../../r600/isa/print.ts';
import { AluControl, Flow, type FlowInstruction } from '../../r600/isa/program.ts';
import { needsSeparatePush, stackEntriesOf, subEntriesOf } from '../../r600/isa/stack.ts';
import { Fault } from '../launch/errors.ts';
import { runAluClause } from './bundles.ts';
import { runFetch, runWrite } from './memory.ts';
import type { Wave } from './wave.ts';

interface Entry {
  /** The lanes that were active when it was pushed. A BREAK takes its lanes out of the entries above its loop's. */
  readonly mask: Uint8Array;
  /** For a loop: the lanes that have not left it. */
  readonly looping?: Uint8Array;
}

class Stack {
  private readonly entries: Entry[] = [];
  private loops = 0;

  constructor(private readonly wave: Wave) {}

  private get subEntries(): number {
    return subEntriesOf(this.entries.length - this.loops, this.wave.group.target);
  }

  private get isIdle(): boolean {
    return !this.wave.active.includes(1);
  }

  pushWithClause(): void {
    const { target } = this.wave.group;
    if (needsSeparatePush(this.loops, this.subEntries, target))
      throw new Fault(`ALU_PUSH_BEFORE fails on ${target.name} with the stack this deep`);
    this.push(false);
  }

  pop(count: number): void {
    for (let i = 0; i < count; i++) this.wave.active = this.take(false).mask;
  }

  /** Gives whether it jumps. */
  run({ flow, pops }: FlowInstruction): boolean {
    const { wave } = this;
    switch (flow) {
      case Flow.PUSH:
        this.push(false);
        return false;
      case Flow.JUMP:
        return this.skipIfIdle(pops);
      case Flow.ELSE: {
        const entry = this.take(false);
        this.entries.push(entry);
        wave.active = entry.mask.map((was, lane) => was & ~wave.active[lane]);
        return this.skipIfIdle(pops);
      }
      case Flow.POP:
        this.pop(pops);
        return false;
      case Flow.LOOP_START_DX10:
        if (!this.isIdle) this.push(true);
        return this.isIdle;
      case Flow.LOOP_BREAK:
        return this.leaveLoop();
      case Flow.END_LOOP:
        return this.repeat();
      default:
        return false;
    }
  }

  private push(isLoop: boolean): void {
    const { active, group } = this.wave;
    this.entries.push({ mask: active.slice(), looping: isLoop ? active.slice() : undefined });
    this.loops += Number(isLoop);
    const { stackEntries } = group.program;
    if (stackEntriesOf(this.loops, this.subEntries) > stackEntries)
      throw new Fault(`the stack outgrows the ${stackEntries} entries that the kernel declares`);
  }

  private take(isLoop: boolean): Entry {
    const entry = this.entries.pop();
    if (!entry || isLoop !== (entry.looping !== undefined))
      throw new Fault(`the stack has no ${isLoop ? 'loop' : 'push'} on top`);
    return entry;
  }

  private skipIfIdle(pops: number): boolean {
    if (!this.isIdle) return false;
    this.pop(pops);
    return true;
  }

  private leaveLoop(): boolean {
    const { entries, wave } = this;
    const depth = entries.findLastIndex(({ looping }) => looping);
    const looping = entries.at(depth)?.looping;
    if (!looping) throw new Fault('LOOP_BREAK is in no loop');
    for (const mask of [looping, ...entries.slice(depth + 1).map((entry) => entry.mask)]) {
      wave.active.forEach((isActive, lane) => (mask[lane] &= ~isActive));
    }
    wave.active = new Uint8Array(wave.lanes);
    if (looping.includes(1)) return false;
    entries.length = depth + 1;
    return true;
  }

  private repeat(): boolean {
    const loop = this.take(true);
    const again = loop.looping?.includes(1) ? loop.looping : undefined;
    this.wave.active = (again ?? loop.mask).slice();
    if (again) this.entries.push(loop);
    else this.loops--;
    return again !== undefined;
  }
}

/** Yields at each barrier. */
export function* runWave(wave: Wave): Generator<void> {
  const { program, stats, trace } = wave.group;
  const stack = new Stack(wave);
  for (let next = 0; ;) {
    const index = next++;
    const control = program.controls.at(index);
    if (!control) throw new Fault('a jump leads past the end of the program');
    try {
      wave.step();
      trace?.(`${index}: ${printControl(control)}`);
      if (control.kind === 'alu') {
        stats.clauses++;
        if (control.control === AluControl.ALU_PUSH_BEFORE) stack.pushWithClause();
        yield* runAluClause(wave, control);
        if (control.control === AluControl.ALU_POP_AFTER) stack.pop(1);
      } else if (control.kind === 'fetch') {
        stats.clauses++;
        stats.fetches += control.fetches.length;
        for (const fetch of control.fetches) {
          trace?.(`  ${printFetch(fetch)}`);
          runFetch(wave, fetch);
        }
      } else if (control.kind === 'write') {
        stats.writes++;
        runWrite(wave, control);
        if (control.endsProgram) return;
      } else if (control.flow === Flow.CF_END) return;
      else if (stack.run(control)) next = control.target;
    } catch (error) {
      throw error instanceof Fault ? new Fault(`${error.message}, at ${index}: ${printControl(control)}`) : error;
    }
  }
}
