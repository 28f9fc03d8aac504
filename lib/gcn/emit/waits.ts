// Needs allocated code. Guarantees that no register is read or overwritten while a memory instruction still owns it,
// with the weakest counts that are enough, and that no p_wait is left.
//
// Each kind of event that returns in order has its own track, whose clock counts those events: the age of a register's
// mark is then the count to wait for. Events that return in any order are not counted, which can only make a wait for
// another one stronger than needed.
import { isEntryPoint } from '../../ir/module.ts';
import { maxWavesOf, occupancyOf } from '../../target/occupancy.ts';
import { Generation } from '../../target/processors.ts';
import type { Target } from '../../target/target.ts';
import { Instruction, MemoryModifier } from '../isa/instruction.ts';
import { Format, Trait } from '../isa/opcode.ts';
import { OPCODES } from '../isa/opcodes.ts';
import { Register, register } from '../isa/operand.ts';
import {
  expcntOf,
  lgkmcntOf,
  MAX_EXPCNT,
  maxLgkmcnt,
  maxVmcnt,
  NO_WAIT,
  packWaitcnt,
  vmcntOf,
} from '../isa/waitcnt.ts';
import type { MachineBlock, MachineFunction } from '../mir/function.ts';
import { Hint, PSEUDO, Wait } from '../mir/pseudo.ts';
import { control, s_nop, s_setpc_b64, s_swappc_b64, s_waitcnt, s_waitcnt_vscnt, waitForStores } from './control.ts';
import { LONG_AGO, Rewriter, rewriteForward } from './flow.ts';

/** What may be outstanding. The first three are the bits of `Wait`. */
const LOADS = Wait.VectorLoads;
const STORES = Wait.VectorStores;
const SHARED = Wait.Shared;
const EXPORTS = 1 << 3;
const SCRATCH_STORES = 1 << 4;
/** A flat access that may reach LDS, or a GDS access: only a wait for zero means anything on that counter. */
const VM_UNORDERED = 1 << 5;
const LGKM_UNORDERED = 1 << 6;
const EXP_UNORDERED = 1 << 7;
const SCALAR_LOADS = 1 << 8;
/** One of those reads memory that a later store may change under it. */
const MUTABLE_SCALAR_LOADS = 1 << 9;
const STALE_VCCZ = 1 << 10;

const MSG_DEALLOC_VGPRS = 3;
/** Keys from here on mark results that a later plain load could overtake. */
const OVERTAKEN = Register.End;
const VCC = [register(Register.Vcc, 2)];

const mayTouch = (hints: number, memory: Hint): boolean => (hints & Hint.AnyMemory) === 0 || (hints & memory) !== 0;

/** Plain loads write their results in the order of their issue. */
const isPlain = ({ opcode }: Instruction): boolean =>
  opcode.format >= Format.Mubuf && opcode.format !== Format.Flat && (opcode.traits & Trait.Samples) === 0;

class WaitInserter extends Rewriter {
  private readonly vector = this.track(2 * Register.End);
  private readonly lds = this.track(Register.End);
  private readonly unordered = this.track(Register.End);
  /** Sources that gfx6's stores, and GDS accesses, have yet to read. */
  private readonly locked = this.track(Register.End);

  /** The wait that must come before the next instruction. */
  private vm = LONG_AGO;
  private exp = LONG_AGO;
  private lgkm = LONG_AGO;
  private stores = false;
  private wanted = false;

  private readonly generation: Generation;

  constructor(
    private readonly machine: MachineFunction,
    private readonly target: Target,
  ) {
    super();
    this.generation = target.generation;
  }

  protected rewrite(block: MachineBlock): void {
    const { instructions } = block;
    const { output } = this;
    const followsVcc = this.generation < Generation.Gfx10;
    if (block.id === 0 && !isEntryPoint(this.machine.global)) {
      this.flags |= STORES | SCRATCH_STORES;
      this.want(0, 0, 0);
    }
    // Whether a memory instruction may own any register.
    let isOwned = this.hasMarks();
    for (let i = 0; i < instructions.length; i++) {
      const instruction = instructions[i];
      const { opcode, defs } = instruction;
      const { format, traits } = opcode;
      if (isOwned && this.touches(instruction)) this.protectOperands(instruction);
      const isAccess = format >= Format.Ds || format === Format.Smem;
      if (isAccess || this.wanted || format === Format.Pseudo || traits & (Trait.Effect | Trait.Branch)) {
        if (isAccess) this.access(instruction);
        else this.special(instruction);
        isOwned = this.hasMarks();
      } else output.push(instruction);
      if (
        followsVcc &&
        defs.length &&
        (format === Format.Pseudo || (defs[defs.length - 1].register & ~1) === Register.Vcc)
      ) {
        this.followVcc(instruction);
      }
    }
    // A shader that returns values runs on into code that someone else appends.
    const last = instructions.length ? instructions[instructions.length - 1].opcode.traits : 0;
    if (block.successors.length === 0 && (last & Trait.Branch) === 0) this.wantOutstanding(this.ownEvents());
    if (this.wanted) this.flush();
  }

  private protectOperands(instruction: Instruction): void {
    const { defs, uses, dual } = instruction;
    const { vector, lds, unordered, locked } = this;
    const overwritten = isPlain(instruction) ? OVERTAKEN : 0;
    const vm = vector.hasMarks() ? Math.min(vector.youngest(uses, 0), vector.youngest(defs, overwritten)) : LONG_AGO;
    const exp = locked.hasMarks() ? locked.youngest(defs, 0) : LONG_AGO;
    let lgkm = lds.hasMarks() ? Math.min(lds.youngest(uses, 0), lds.youngest(defs, 0)) : LONG_AGO;
    if (unordered.hasMarks() && Math.min(unordered.youngest(uses, 0), unordered.youngest(defs, 0)) < LONG_AGO) lgkm = 0;
    if (vm < LONG_AGO || exp < LONG_AGO || lgkm < LONG_AGO) this.want(vm, exp, lgkm);
    else {
      this.untouch(uses);
      this.untouch(defs);
    }
    if (dual) this.protectOperands(dual);
  }

  private want(vm: number, exp: number, lgkm: number): void {
    this.vm = Math.min(this.vm, vm);
    this.exp = Math.min(this.exp, exp);
    this.lgkm = Math.min(this.lgkm, lgkm);
    this.wanted = true;
  }

  /** Asks for the end of those `events` that can be outstanding. */
  private wantOutstanding(events: number): void {
    const pending = this.flags & events;
    const separateStores = this.generation >= Generation.Gfx10;
    const vm = pending & (separateStores ? LOADS : LOADS | STORES);
    this.want(vm ? 0 : LONG_AGO, pending & EXPORTS ? 0 : LONG_AGO, pending & SHARED ? 0 : LONG_AGO);
    if (separateStores && pending & STORES) this.stores = true;
  }

  /** What a function finishes before it returns. Stores that have a counter of their own hold no registers. */
  private ownEvents(): number {
    return LOADS | SHARED | EXPORTS | (this.generation >= Generation.Gfx10 ? 0 : STORES);
  }

  private flush(): void {
    const { generation } = this;
    const vm = this.countFor(this.vm, VM_UNORDERED, maxVmcnt(generation));
    const exp = this.countFor(this.exp, EXP_UNORDERED, MAX_EXPCNT);
    const lgkm = this.countFor(this.lgkm, LGKM_UNORDERED, maxLgkmcnt(generation));
    if (vm !== NO_WAIT || exp !== NO_WAIT || lgkm !== NO_WAIT) {
      this.waitcnt(control(s_waitcnt, packWaitcnt(vm, exp, lgkm, generation)));
    }
    if (this.stores) {
      this.output.push(waitForStores());
      this.flags &= ~(STORES | SCRATCH_STORES);
    }
    this.vm = this.exp = this.lgkm = LONG_AGO;
    this.stores = this.wanted = false;
  }

  /** A counter's largest value means "do not wait". */
  private countFor(age: number, unorderedFlag: number, largest: number): number {
    return age === LONG_AGO ? NO_WAIT : this.flags & unorderedFlag ? 0 : Math.min(age, largest - 1);
  }

  private waitcnt(instruction: Instruction): void {
    const { generation, flags } = this;
    const vm = vmcntOf(instruction.immediate, generation);
    const exp = expcntOf(instruction.immediate, generation);
    const lgkm = lgkmcntOf(instruction.immediate, generation);
    this.output.push(instruction);
    if (vm === 0) this.flags &= ~(LOADS | VM_UNORDERED | (generation < Generation.Gfx10 ? STORES | SCRATCH_STORES : 0));
    if (exp === 0) this.flags &= ~(EXPORTS | EXP_UNORDERED);
    if (lgkm === 0) {
      this.flags &= ~(SHARED | LGKM_UNORDERED | SCALAR_LOADS | MUTABLE_SCALAR_LOADS);
      this.unordered.forgetAll();
    }
    if (vm < (flags & VM_UNORDERED ? 1 : maxVmcnt(generation))) this.vector.forgetFrom(vm);
    if (exp < (flags & EXP_UNORDERED ? 1 : MAX_EXPCNT)) this.locked.forgetFrom(exp);
    if (lgkm < (flags & LGKM_UNORDERED ? 1 : maxLgkmcnt(generation))) this.lds.forgetFrom(lgkm);
  }

  private access(instruction: Instruction): void {
    const { format, traits } = instruction.opcode;
    const isInvalidation = format === Format.Mubuf && (traits & (Trait.Load | Trait.Store)) === 0;
    if (isInvalidation) this.wantOutstanding(LOADS);
    else if (format >= Format.Mubuf && traits & Trait.Store && this.flags & MUTABLE_SCALAR_LOADS) {
      if (mayTouch(instruction.hints, Hint.Global)) this.wantOutstanding(SHARED);
    }
    if (this.wanted) this.flush();
    this.output.push(instruction);
    if (format === Format.Smem) this.recordScalar(instruction);
    else if (format === Format.Ds) this.recordLds(instruction);
    else if (!isInvalidation) this.recordVector(instruction);
  }

  private recordUnordered({ defs }: Instruction): void {
    this.flags |= SHARED;
    if (defs.length) this.unordered.markRegisters(defs[0], 0);
  }

  private recordScalar(instruction: Instruction): void {
    this.recordUnordered(instruction);
    this.flags |= SCALAR_LOADS;
    if (instruction.opcode.traits & Trait.Load && !(instruction.hints & Hint.Invariant))
      this.flags |= MUTABLE_SCALAR_LOADS;
    if (this.generation <= Generation.Gfx7) this.flags |= STALE_VCCZ;
  }

  private recordLds(instruction: Instruction): void {
    const { defs, uses, modifiers } = instruction;
    if (modifiers & MemoryModifier.Gds) {
      this.recordUnordered(instruction);
      this.flags |= EXPORTS | EXP_UNORDERED;
      this.locked.tick(1);
      for (const use of uses) this.locked.markRegisters(use, 0);
      return;
    }
    this.flags |= SHARED;
    this.lds.tick(1);
    if (defs.length) this.lds.markRegisters(defs[0], 0);
  }

  private recordVector(instruction: Instruction): void {
    const { opcode, defs, uses, hints } = instruction;
    const isFlat = opcode.format === Format.Flat;
    const isStore = (opcode.traits & Trait.Store) !== 0;
    const returns = defs.length > 0 || !isStore;
    const onVmcnt = returns || this.generation < Generation.Gfx10;
    // An atomic that returns a value has written by the time that the value arrives.
    this.flags |= returns ? LOADS : STORES;
    if (!returns && mayTouch(hints, Hint.Private) && opcode.format !== Format.Global && opcode.format !== Format.Mimg) {
      this.flags |= SCRATCH_STORES;
    }
    if (onVmcnt) this.vector.tick(1);
    if (defs.length) {
      this.vector.markRegisters(defs[0], 0);
      if (!isPlain(instruction)) this.vector.markRegisters(defs[0], OVERTAKEN);
    }
    if (isFlat && mayTouch(hints, Hint.Local)) {
      this.recordUnordered(instruction);
      this.flags |= LGKM_UNORDERED | (onVmcnt ? VM_UNORDERED : 0);
    }
    if (isStore && this.generation === Generation.Gfx6) {
      this.flags |= EXPORTS;
      this.locked.tick(1);
      this.locked.markRegisters(uses[opcode.format === Format.Mubuf ? 3 : 2], 0);
    }
  }

  private special(instruction: Instruction): void {
    const { opcode, immediate } = instruction;
    if (opcode === PSEUDO.p_wait) return this.wantOutstanding(this.eventsOf(immediate));
    if (opcode === s_setpc_b64) this.wantOutstanding(this.ownEvents());
    else if (opcode === OPCODES.s_barrier && !this.canBackOff()) this.wantOutstanding(Wait.All | EXPORTS);
    else if (opcode === OPCODES.s_cbranch_vccz || opcode === OPCODES.s_cbranch_vccnz) this.refreshVccz();
    if (this.wanted) this.flush();
    if (opcode === s_waitcnt) return this.waitcnt(instruction);
    if (opcode === OPCODES.s_endpgm) this.releaseVgprs();
    this.output.push(instruction);

    if (opcode === s_swappc_b64) {
      for (const track of this.tracks) track.forgetAll();
      this.flags = this.generation >= Generation.Gfx10 ? STORES | SCRATCH_STORES : 0;
    } else if (opcode === PSEUDO.p_asm) this.flags |= Wait.All | SCRATCH_STORES;
    else if (opcode === s_waitcnt_vscnt && immediate === 0) this.flags &= ~(STORES | SCRATCH_STORES);
    else if (opcode.traits & Trait.Effect && opcode.name.startsWith('s_sendmsg')) this.recordUnordered(instruction);
  }

  /** Before gfx10 an atomic that returns a value, though counted as a load, also stands for a store. */
  private eventsOf(wait: number): number {
    return wait & STORES && this.generation < Generation.Gfx10 ? wait | LOADS : wait;
  }

  private canBackOff(): boolean {
    return this.generation === Generation.Gfx10 || this.generation === Generation.Gfx10_3;
  }

  /** Only an ALU write of the whole of vcc updates vccz, and on gfx6 and gfx7 only with no scalar load in flight. */
  private followVcc({ opcode, defs }: Instruction): void {
    const isCorrupted = this.generation <= Generation.Gfx7 && (this.flags & SCALAR_LOADS) !== 0;
    const isWhole =
      defs[defs.length - 1].size === 2 && opcode.format !== Format.Smem && opcode.format !== Format.Pseudo;
    this.flags = isWhole && !isCorrupted ? this.flags & ~STALE_VCCZ : this.flags | STALE_VCCZ;
  }

  private refreshVccz(): void {
    const isLoading = this.generation <= Generation.Gfx7 && (this.flags & SCALAR_LOADS) !== 0;
    if (isLoading || this.unordered.youngest(VCC, 0) < LONG_AGO) this.wantOutstanding(SHARED);
    if ((this.flags & STALE_VCCZ) === 0) return;
    this.flush();
    this.output.push(new Instruction(OPCODES.s_mov_b64, VCC, VCC));
    this.flags &= ~STALE_VCCZ;
  }

  /** Lets another wave start while the last stores drain. That pays only where vector registers limit the waves. */
  private releaseVgprs(): void {
    if (this.generation < Generation.Gfx11 || (this.flags & (STORES | SCRATCH_STORES)) !== STORES) return;
    const { vgprs, callees, callsIndirectly } = this.machine.usage;
    const isLimited = occupancyOf(this.target, { sgprs: 0, vgprs, ldsBytes: 0 }) < maxWavesOf(this.target);
    if (!isLimited && callees.length === 0 && !callsIndirectly) return;
    this.output.push(control(s_nop, 0), control(OPCODES.s_sendmsg, MSG_DEALLOC_VGPRS));
  }
}

export const insertWaits = (machine: MachineFunction, target: Target): void =>
  rewriteForward(machine, new WaitInserter(machine, target));
