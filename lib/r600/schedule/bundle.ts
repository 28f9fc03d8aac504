// One bundle as it fills. A vector slot writes only its own channel, so choosing a slot also chooses where the result
// lives. Slots are dealt anew for each instruction that asks to join.
import { OPCODES, Unit } from '../isa/opcodes.ts';
import { Ports, Read, RELATIVE_READ } from '../isa/ports.ts';
import { INLINE_CONSTANTS, MAX_LITERALS, TRANS_SLOT } from '../isa/program.ts';
import { MAX_CACHE_PAIRS } from '../isa/rules.ts';
import { type Instruction, Kind, Mode, type Source } from '../mir/function.ts';
import type { Channels } from './channels.ts';
import { ANY_CHANNEL } from './ties.ts';

/** Five instructions and two pairs of literals. */
export const MAX_BUNDLE_SIZE = 7;

/** Sets the frame's registers apart from the temps. */
const FRAME_READ = 1 << 27;
const ALL_VECTOR_SLOTS = 15;

export const isLiteral = ({ kind, value, symbol }: Source): boolean =>
  kind === Kind.Constant && (symbol !== '' || !INLINE_CONSTANTS.includes(value));

export class BundleBuilder {
  members: Instruction[] = [];
  /** The temps that the bundle before this one in the clause wrote, which PV and PS hold. */
  private forwarded: number[] = [];
  private readonly literals: Source[] = [];
  private readonly cachePairs: number[] = [];
  private readonly slots = new Int8Array(5);
  private readonly ports = new Ports();

  constructor(
    private readonly channels: Channels,
    private readonly hasTransSlot: boolean,
  ) {}

  get isFull(): boolean {
    const { members } = this;
    return members.length === (this.hasTransSlot ? 5 : 4) || (members.length === 1 && this.standsAlone(members[0]));
  }

  startClause(): void {
    this.forwarded = [];
  }

  tryAdd(instruction: Instruction): boolean {
    const { members, literals, cachePairs } = this;
    if (this.isFull || (members.length > 0 && this.standsAlone(instruction))) return false;
    const literalCount = literals.length;
    const pairCount = cachePairs.length;
    members.push(instruction);
    if (this.dealSlots() && this.takeConstants(instruction) && this.portsSuffice()) {
      for (let i = 0; i < members.length; i++) members[i].slot = this.slots[i];
      return true;
    }
    members.pop();
    literals.length = literalCount;
    cachePairs.length = pairCount;
    return false;
  }

  /** Moves the members to `code` in the order of their slots, and gives their size in the clause. */
  finish(code: Instruction[], startsClause: boolean): number {
    const members = this.members.sort((a, b) => a.slot - b.slot);
    const size = (this.standsAlone(members[0]) ? 4 : members.length) + ((this.literals.length + 1) >> 1);
    this.forwarded = [];
    for (let i = 0; i < members.length; i++) {
      const member = members[i];
      member.modes &= ~(Mode.StartsBundle | Mode.StartsClause);
      this.channels.place(member, member.slot === TRANS_SLOT ? this.channelForTrans(member) : member.slot);
      if (member.defs.length > 0) this.forwarded.push(member.defs[0]);
      code.push(member);
    }
    members[0].modes |= Mode.StartsBundle | (startsClause ? Mode.StartsClause : 0);
    this.members = [];
    this.literals.length = this.cachePairs.length = 0;
    return size;
  }

  private channelForTrans(member: Instruction): number {
    const fixed = this.channelOf(member);
    return fixed === ANY_CHANNEL ? this.channels.emptiest(ALL_VECTOR_SLOTS) : fixed;
  }

  private standsAlone({ opcode }: Instruction): boolean {
    return opcode === OPCODES.GROUP_BARRIER || (opcode.unit === Unit.Trans && !this.hasTransSlot);
  }

  private channelOf({ opcode, defs, modes, offset }: Instruction): number {
    if (defs.length > 0) return this.channels.of(defs[0]);
    if (modes & Mode.WritesFrame) return offset & 3;
    return opcode.unit === Unit.Any ? ANY_CHANNEL : 0;
  }

  private needsTrans({ opcode }: Instruction): boolean {
    return this.hasTransSlot && (opcode.unit === Unit.Trans || opcode.unit === Unit.Convert);
  }

  private suitsTrans({ opcode, defs, modes }: Instruction): boolean {
    return this.hasTransSlot && opcode.unit === Unit.Any && defs.length > 0 && !(modes & Mode.Follows);
  }

  /** The choosiest first. One that could use either kind of slot gets T only if the slot of its channel is taken. */
  private dealSlots(): boolean {
    const { members, slots } = this;
    let taken = 0;
    for (let round = 0; round < 4; round++) {
      for (let i = 0; i < members.length; i++) {
        const member = members[i];
        const needsTrans = this.needsTrans(member);
        const isFlexible = this.suitsTrans(member);
        const channel = this.channelOf(member);
        if (round !== (needsTrans ? 0 : (channel === ANY_CHANNEL ? 2 : 0) + Number(isFlexible))) continue;
        const open = needsTrans ? 0 : ~taken & (channel === ANY_CHANNEL ? ALL_VECTOR_SLOTS : 1 << channel);
        if (open === 0 && (!(needsTrans || isFlexible) || taken & (1 << TRANS_SLOT))) return false;
        slots[i] = open === 0 ? TRANS_SLOT : this.channels.emptiest(open);
        taken |= 1 << slots[i];
      }
    }
    return true;
  }

  private takeConstants({ sources }: Instruction): boolean {
    const { literals, cachePairs } = this;
    for (let k = 0; k < sources.length; k++) {
      const source = sources[k];
      const { kind, value, symbol } = source;
      if (kind === Kind.Argument && !cachePairs.includes(value >> 1)) cachePairs.push(value >> 1);
      if (isLiteral(source) && !literals.some((other) => other.value === value && other.symbol === symbol))
        literals.push(source);
    }
    return literals.length <= MAX_LITERALS && cachePairs.length <= MAX_CACHE_PAIRS;
  }

  /** Two temps that are read together are in different registers, so a temp can stand for its register. */
  private readOf({ kind, value }: Source, modes: number): number {
    if (kind === Kind.Temp)
      return this.forwarded.includes(value) ? Read.Forwarded : 4 * value + this.channels.of(value);
    if (kind === Kind.Frame) return value + FRAME_READ + (modes & Mode.Relative ? RELATIVE_READ : 0);
    return kind === Kind.Queue ? Read.Queue : Read.Constant;
  }

  private portsSuffice(): boolean {
    const { members, ports } = this;
    if (members.length === 1) return true;
    ports.clear();
    for (let i = 0; i < members.length; i++) {
      const { sources, modes } = members[i];
      for (let k = 0; k < sources.length; k++) ports.reads[3 * this.slots[i] + k] = this.readOf(sources[k], modes);
    }
    return ports.solve();
  }
}
