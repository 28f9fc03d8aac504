// From allocated instructions to the chip's: constants become inline ones, literals or cache reads, a result of the
// bundle before is taken from PV or PS, and each instruction gets a bank swizzle.
import { OPCODES, Trait, Unit } from '../isa/opcodes.ts';
import type { Ports } from '../isa/ports.ts';
import {
  Alu,
  type AluClause,
  AluControl,
  type Fetch,
  INLINE_CONSTANTS,
  type Literal,
  MASKED,
  type MemoryWrite,
  Operand,
  Select,
  TRANS_SLOT,
} from '../isa/program.ts';
import { loadPorts } from '../isa/rules.ts';
import { type Instruction, Kind, Mode, type Source } from '../mir/function.ts';
import { isLiteral } from '../schedule/bundle.ts';

const UNLOCKED = { bank: 0, first: 0, lines: 0 };
const WORDS_PER_LOCK = 128;

export class AluClauseBuilder {
  readonly clause: AluClause = {
    kind: 'alu',
    control: AluControl.ALU,
    address: 0,
    locks: [UNLOCKED, UNLOCKED],
    bundles: [],
  };
  private previous: readonly Instruction[] = [];

  constructor(
    private readonly ports: Ports,
    private readonly hasTransSlot: boolean,
  ) {}

  add(members: readonly Instruction[]): void {
    const literals: Literal[] = [];
    const instructions: Alu[] = [];
    for (let i = 0; i < members.length; i++) {
      const member = members[i];
      const operands = member.sources.map((source) => this.operandOf(source, member, literals));
      if (this.hasTransSlot || member.opcode.unit !== Unit.Trans)
        instructions.push(aluOf(member, operands, member.slot));
      else for (let slot = 0; slot < 4; slot++) instructions.push(aluOf(member, operands, slot));
    }
    loadPorts(this.ports, instructions);
    this.ports.solve();
    for (let i = 0; i < instructions.length; i++) instructions[i].swizzle = this.ports.swizzles[instructions[i].slot];
    this.clause.bundles.push({ instructions, literals });
    this.previous = members;
  }

  private operandOf(source: Source, user: Instruction, literals: Literal[]): Operand {
    const operand = this.placeOf(source, literals);
    operand.negate = source.negate;
    operand.absolute = source.absolute;
    operand.relative = source.kind === Kind.Frame && (user.modes & Mode.Relative) !== 0;
    return operand;
  }

  private placeOf(source: Source, literals: Literal[]): Operand {
    const { kind, value, symbol } = source;
    if (kind === Kind.Queue) return new Operand(Select.Queue, 0);
    if (kind === Kind.Argument) {
      const lock = Math.floor(value / WORDS_PER_LOCK);
      this.clause.locks[lock] = { bank: 0, first: 2 * lock, lines: 2 };
      return new Operand(Select.Cache0 + (value >> 2), value & 3);
    }
    if (kind === Kind.Constant) {
      if (!isLiteral(source)) return new Operand(Select.Zero + INLINE_CONSTANTS.indexOf(value), 0);
      const index = literals.findIndex((literal) => literal.bits === value && literal.symbol === symbol);
      return new Operand(Select.Literal, index >= 0 ? index : literals.push({ bits: value, symbol }) - 1);
    }
    const writer = kind === Kind.Temp ? this.previous.find(({ defs }) => defs[0] === value) : undefined;
    if (!writer) return new Operand(value >> 2, value & 3);
    return writer.slot === TRANS_SLOT
      ? new Operand(Select.PreviousScalar, 0)
      : new Operand(Select.PreviousVector, value & 3);
  }
}

function aluOf({ opcode, defs, modes, offset }: Instruction, operands: readonly Operand[], slot: number): Alu {
  const alu = new Alu(opcode, operands, slot);
  const location = modes & Mode.WritesFrame ? offset : defs.at(0);
  alu.channel = location === undefined || slot !== TRANS_SLOT ? slot & 3 : location & 3;
  alu.updatesMask = (opcode.traits & Trait.Predicate) !== 0;
  if (location === undefined) return alu;
  alu.register = location >> 2;
  alu.writes = alu.channel === (location & 3);
  alu.relative = (modes & Mode.WritesFrame) !== 0 && (modes & Mode.Relative) !== 0;
  return alu;
}

export function fetchOf({ opcode, defs, sources: [{ value }], buffer, offset }: Instruction): Fetch {
  const selects = [MASKED, MASKED, MASKED, MASKED];
  defs.forEach((location, word) => (selects[location & 3] = word));
  return { opcode, buffer, address: new Operand(value >> 2, value & 3), offset, register: defs[0] >> 2, selects };
}

export function writeOf({ opcode, sources }: Instruction): MemoryWrite {
  const isStore = opcode === OPCODES.STORE_RAW || opcode === OPCODES.STORE_DWORD;
  const mask = (1 << (isStore ? sources.length - 1 : 4)) - 1;
  return { kind: 'write', opcode, index: sources[0].value >> 2, data: sources[1].value >> 2, mask, endsProgram: false };
}
