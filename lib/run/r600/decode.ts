// From a kernel's words to a program. It is a fault for a field to hold what the simulator does not model.
import { END_OF_PROGRAM, LDS_IDX_OP } from '../../r600/isa/encode.ts';
import { type Opcode, OPCODES, Trait, Unit } from '../../r600/isa/opcodes.ts';
import {
  Alu,
  type AluClause,
  AluControl,
  type Bundle,
  type Control,
  type Fetch,
  Flow,
  Operand,
  Select,
} from '../../r600/isa/program.ts';
import { slotOf } from '../../r600/isa/rules.ts';
import type { Target } from '../../target/target.ts';
import { Fault } from '../launch/errors.ts';

type Encoding = 'op2' | 'op3' | Unit;

const encodingOf = ({ unit, sources }: Opcode): Encoding => (unit >= Unit.Lds ? unit : sources === 3 ? 'op3' : 'op2');
const BY_CODE = new Map(Object.values(OPCODES).map((opcode) => [`${encodingOf(opcode)} ${opcode.code}`, opcode]));

const field = (word: number, position: number, width: number): number => (word >>> position) & ((1 << width) - 1);
const flag = (word: number, position: number): boolean => field(word, position, 1) === 1;

function unknown(what: string, code: number): never {
  throw new Fault(`the simulator does not know ${what} 0x${code.toString(16)}`);
}

const opcodeOf = (encoding: Encoding, code: number): Opcode =>
  BY_CODE.get(`${encoding} ${code}`) ??
  unknown(`the ${typeof encoding === 'string' ? 'ALU' : Unit[encoding]} opcode`, code);

function decodeOperand(bits: number, absolute: boolean): Operand {
  const select: Select = field(bits, 0, 9);
  const isKnown =
    select < Select.CacheEnd || select === Select.Queue || (select >= Select.Zero && select <= Select.PreviousScalar);
  if (!isKnown) unknown('the source', select);
  return Object.assign(new Operand(select, field(bits, 10, 2)), {
    relative: flag(bits, 9),
    negate: flag(bits, 12),
    absolute,
  });
}

function decodeAlu(low: number, high: number, earlier: readonly Alu[], target: Target): Alu {
  const isOp3 = field(high, 15, 3) !== 0;
  const isLds = isOp3 && field(high, 13, 5) === LDS_IDX_OP;
  const opcode = isLds
    ? opcodeOf(Unit.Lds, field(high, 21, 6))
    : isOp3
      ? opcodeOf('op3', field(high, 13, 5))
      : opcodeOf('op2', field(high, 7, 11));
  const operands = [low, low >>> 13, high]
    .slice(0, opcode.sources)
    .map((bits, i) => decodeOperand(bits, !isOp3 && flag(high, i)));
  const channel = field(high, 29, 2);
  const alu = new Alu(opcode, operands, slotOf(opcode, channel, earlier, target));
  Object.assign(alu, { channel, swizzle: field(high, 18, 3), predicate: field(low, 29, 2) });
  if (isLds) return alu;
  Object.assign(alu, { register: field(high, 21, 7), relative: flag(high, 28), clamp: flag(high, 31) });
  alu.writes = isOp3 || (flag(high, 4) && !(opcode.traits & Trait.NoResult));
  if (isOp3) return alu;
  if (field(high, 5, 2)) unknown('the output modifier', field(high, 5, 2));
  return Object.assign(alu, { updatesMask: flag(high, 2), updatesPredicate: flag(high, 3) });
}

class Decoder {
  constructor(
    private readonly words: Int32Array,
    private readonly target: Target,
  ) {}

  word(index: number): number {
    if (index >= this.words.length) throw new Fault('the program runs past the end of its code');
    return this.words[index];
  }

  control(index: number): Control {
    const low = this.word(2 * index);
    const high = this.word(2 * index + 1);
    if (flag(high, 29)) return this.aluClause(low, high);
    const flow: Flow = field(high, 22, 8);
    const endsProgram = (high & END_OF_PROGRAM) !== 0;
    if (!(flow in Flow)) unknown('the control-flow opcode', flow);
    if (flow === Flow.TEX || flow === Flow.VTX) {
      const fetches = Array.from({ length: field(high, 10, 6) + 1 }, (_, i) => this.fetch(2 * low + 4 * i));
      return { kind: 'fetch', address: low, fetches };
    }
    if (flow < Flow.MEM_RAT)
      return { kind: 'flow', flow: endsProgram ? Flow.CF_END : flow, target: low, pops: field(high, 0, 3) };
    const opcode = opcodeOf(Unit.Rat, field(low, 4, 6));
    return {
      kind: 'write',
      opcode,
      data: field(low, 15, 7),
      index: field(low, 23, 7),
      mask: field(high, 12, 4),
      endsProgram,
    };
  }

  private fetch(at: number): Fetch {
    const [first, second, third] = [0, 1, 2].map((i) => this.word(at + i));
    if (field(first, 0, 5) !== 0) unknown('the fetch opcode', field(first, 0, 5));
    return {
      opcode: opcodeOf(Unit.Fetch, field(second, 22, 6)),
      buffer: field(first, 8, 8),
      address: new Operand(field(first, 16, 7), field(first, 24, 2)),
      offset: field(third, 0, 16),
      register: field(second, 0, 7),
      selects: [0, 1, 2, 3].map((channel) => field(second, 9 + 3 * channel, 3)),
    };
  }

  private aluClause(low: number, high: number): AluClause {
    const control: AluControl = field(high, 26, 4);
    if (!(control in AluControl)) unknown('the clause opcode', control);
    const address = field(low, 0, 22);
    const end = address + field(high, 18, 7) + 1;
    const bundles: Bundle[] = [];
    let at = address;
    while (at < end) {
      const instructions: Alu[] = [];
      do instructions.push(decodeAlu(this.word(2 * at), this.word(2 * at + 1), instructions, this.target));
      while (this.word(2 * at++) >= 0);
      const used = instructions.flatMap(({ operands }) => operands.filter(({ select }) => select === Select.Literal));
      const length = Math.max(0, ...used.map(({ channel }) => channel + 1));
      bundles.push({
        instructions,
        literals: Array.from({ length }, (_, i) => ({ bits: this.word(2 * at + i), symbol: '' })),
      });
      at += (length + 1) >> 1;
    }
    if (at > end) throw new Fault(`the ALU clause at ${address} ends inside a bundle`);
    const locks = [
      { bank: field(low, 22, 4), lines: field(low, 30, 2), first: field(high, 2, 8) },
      { bank: field(low, 26, 4), lines: field(high, 0, 2), first: field(high, 10, 8) },
    ];
    return { kind: 'alu', control, address, locks, bundles };
  }
}

export function decodeControls(words: Int32Array, target: Target): Control[] {
  const decoder = new Decoder(words, target);
  const controls: Control[] = [];
  for (;;) {
    const control = decoder.control(controls.length);
    controls.push(control);
    if (control.kind === 'flow' && control.flow === Flow.CF_END) return controls;
  }
}
