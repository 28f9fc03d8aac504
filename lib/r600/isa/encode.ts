// From a program to its words. Fields are named as in AMD's manuals.
import type { Target } from '../../target/target.ts';
import { fetchBytes, OPCODES, Unit } from './opcodes.ts';
import {
  type Alu,
  type Bundle,
  clauseSize,
  type Control,
  type Fetch,
  Flow,
  type MemoryWrite,
  type Operand,
  type Program,
} from './program.ts';
import { isCayman } from './stack.ts';

export interface SymbolUse {
  /** In bytes from the start of the function. */
  readonly offset: number;
  readonly symbol: string;
  readonly addend: number;
}

export const LDS_IDX_OP = 0x11;
export const END_OF_PROGRAM = 1 << 21;
const BARRIER = 1 << 31;
const LAST = 1 << 31;
const WRITE_INDEXED = 1 << 13;
const NO_INDEX_OFFSET = 2 << 5;
const NUM_FORMAT_INTEGER = 1 << 28;
const MEGA_FETCH = 1 << 19;

const bit = (flag: boolean | undefined, position: number): number => (flag ? 1 << position : 0);

const source = (operand: Operand | undefined): number =>
  operand ? operand.select | bit(operand.relative, 9) | (operand.channel << 10) | bit(operand.negate, 12) : 0;

function secondWord(alu: Alu): number {
  const { opcode, operands } = alu;
  const common = (alu.swizzle << 18) | (alu.channel << 29);
  if (opcode.unit === Unit.Lds) return common | source(operands.at(2)) | (LDS_IDX_OP << 13) | (opcode.code << 21);
  const result = common | (alu.register << 21) | bit(alu.relative, 28) | bit(alu.clamp, 31);
  if (opcode.sources === 3) return result | source(operands[2]) | (opcode.code << 13);
  const updates = bit(alu.updatesMask, 2) | bit(alu.updatesPredicate, 3) | bit(alu.writes, 4);
  return result | bit(operands.at(0)?.absolute, 0) | bit(operands.at(1)?.absolute, 1) | updates | (opcode.code << 7);
}

function encodeBundle({ instructions, literals }: Bundle, words: number[], uses: SymbolUse[]): void {
  for (let i = 0; i < instructions.length; i++) {
    const alu = instructions[i];
    const last = i === instructions.length - 1 ? LAST : 0;
    words.push(
      source(alu.operands.at(0)) | (source(alu.operands.at(1)) << 13) | (alu.predicate << 29) | last,
      secondWord(alu),
    );
  }
  for (const { bits, symbol } of literals) {
    if (symbol) uses.push({ offset: 4 * words.length, symbol, addend: bits });
    words.push(symbol ? 0 : bits);
  }
  if (literals.length % 2) words.push(0);
}

function encodeFetch({ opcode, buffer, address, offset, register, selects }: Fetch, target: Target): number[] {
  const megaBytes = isCayman(target) ? 0 : fetchBytes(opcode);
  const swizzle = selects.reduce((fields, select, channel) => fields | (select << (9 + 3 * channel)), 0);
  return [
    NO_INDEX_OFFSET | (buffer << 8) | (address.select << 16) | (address.channel << 24) | (megaBytes << 26),
    register | swizzle | (opcode.code << 22) | NUM_FORMAT_INTEGER,
    offset | (megaBytes ? MEGA_FETCH : 0),
    0,
  ];
}

export const flowOfWrite = ({ opcode }: MemoryWrite): Flow =>
  opcode === OPCODES.STORE_RAW || opcode === OPCODES.STORE_DWORD ? Flow.MEM_RAT_CACHELESS : Flow.MEM_RAT;

function encodeControl(control: Control, target: Target): [number, number] {
  switch (control.kind) {
    case 'alu': {
      const [first, second] = control.locks;
      return [
        control.address | (first.bank << 22) | (second.bank << 26) | (first.lines << 30),
        second.lines |
          (first.first << 2) |
          (second.first << 10) |
          ((clauseSize(control) - 1) << 18) |
          (control.control << 26) |
          BARRIER,
      ];
    }
    case 'fetch':
      return [control.address, ((control.fetches.length - 1) << 10) | (Flow.TEX << 22) | BARRIER];
    case 'write':
      return [
        (control.opcode.code << 4) | WRITE_INDEXED | (control.data << 15) | (control.index << 23),
        (control.mask << 12) | (control.endsProgram ? END_OF_PROGRAM : 0) | (flowOfWrite(control) << 22) | BARRIER,
      ];
    case 'flow':
      if (control.flow === Flow.CF_END && !isCayman(target)) return [0, END_OF_PROGRAM | BARRIER];
      return [control.target, control.pops | (control.flow << 22) | BARRIER];
  }
}

/** The control-flow instructions come first, padded to an even count, then the fetch clauses, then the ALU clauses. */
export function encodeProgram({ controls }: Program, target: Target): { bytes: Uint8Array; uses: SymbolUse[] } {
  const words = controls.flatMap((control) => encodeControl(control, target));
  const uses: SymbolUse[] = [];
  if (controls.length % 2) words.push(0, 0);
  for (const control of controls) {
    if (control.kind === 'fetch') for (const fetch of control.fetches) words.push(...encodeFetch(fetch, target));
  }
  for (const control of controls) {
    if (control.kind === 'alu') for (const bundle of control.bundles) encodeBundle(bundle, words, uses);
  }
  return { bytes: new Uint8Array(Int32Array.from(words).buffer), uses };
}
