// A program as the chip sees it: control-flow instructions, and the clauses that they start. The compiler builds one
// to print or encode, and the simulator decodes one to run.
import type { Opcode } from './opcodes.ts';

/** The four registers above these are the hardware's clause temporaries. */
export const MAX_REGISTERS = 124;
/** Instructions and pairs of literals. */
export const MAX_ALU_CLAUSE = 128;
export const MAX_FETCH_CLAUSE = 16;
export const MAX_LITERALS = 4;
export const MAX_STACK_ENTRIES = 255;
export const TRANS_SLOT = 4;
/** A clause locks lines of the constant cache, each of this many four-word constants. */
export const CACHE_LINE = 16;

/** Values of SRC_SEL above the registers. */
export enum Select {
  Cache0 = 128,
  Cache1 = 160,
  CacheEnd = 192,
  /** Pops the LDS output queue. */
  Queue = 221,
  Zero = 248,
  One,
  OneInteger,
  MinusOneInteger,
  Half,
  Literal,
  PreviousVector,
  PreviousScalar,
}

/** The bits of the constants from `Select.Zero` on. */
export const INLINE_CONSTANTS: readonly number[] = [0, 0x3f800000, 1, -1, 0x3f000000];

/** The buffers that a compute kernel fetches from. */
export enum Buffer {
  Global = 1,
  Code,
  Arguments,
}

export class Operand {
  negate = false;
  absolute = false;
  /** The address register is added to the register's number. */
  relative = false;

  constructor(
    public select: number,
    public channel: number,
  ) {}
}

export enum PredicateSelect {
  Off,
  Zero = 2,
  One,
}

export class Alu {
  register = 0;
  channel = 0;
  writes = false;
  relative = false;
  /** BANK_SWIZZLE: the cycle in which each source is read. */
  swizzle = 0;
  updatesMask = false;
  updatesPredicate = false;
  predicate = PredicateSelect.Off;
  clamp = false;

  constructor(
    readonly opcode: Opcode,
    readonly operands: readonly Operand[],
    /** Not encoded: it follows from the opcodes and channels of the bundle. */
    public slot: number,
  ) {}
}

export interface Literal {
  readonly bits: number;
  /** Its address is added to the bits. Empty for a plain number. */
  readonly symbol: string;
}

export interface Bundle {
  readonly instructions: readonly Alu[];
  readonly literals: readonly Literal[];
}

/** In DST_SEL: the channel keeps its value. */
export const MASKED = 7;

export interface Fetch {
  readonly opcode: Opcode;
  readonly buffer: Buffer;
  readonly address: Operand;
  readonly offset: number;
  readonly register: number;
  /** For each channel, the fetched word that it gets. */
  readonly selects: readonly number[];
}

/** CF_INST of the instructions that start ALU clauses. */
export enum AluControl {
  ALU = 8,
  ALU_PUSH_BEFORE,
  ALU_POP_AFTER,
}

/** CF_INST of the others. */
export enum Flow {
  NOP = 0,
  TEX = 1,
  VTX = 2,
  END_LOOP = 5,
  LOOP_START_DX10 = 6,
  LOOP_BREAK = 9,
  JUMP = 10,
  PUSH = 11,
  ELSE = 13,
  POP = 14,
  CF_END = 32,
  MEM_RAT = 0x56,
  MEM_RAT_CACHELESS = 0x57,
}

/** `lines` lines of a constant buffer, from line `first`. */
export interface CacheLock {
  readonly bank: number;
  readonly first: number;
  readonly lines: number;
}

/** Addresses count 64-bit words from the start of the function. */
export interface AluClause {
  readonly kind: 'alu';
  control: AluControl;
  address: number;
  readonly locks: CacheLock[];
  readonly bundles: Bundle[];
}

export interface FetchClause {
  readonly kind: 'fetch';
  address: number;
  readonly fetches: Fetch[];
}

export interface MemoryWrite {
  readonly kind: 'write';
  readonly opcode: Opcode;
  readonly data: number;
  /** The register whose X holds the address, in words. */
  readonly index: number;
  readonly mask: number;
  endsProgram: boolean;
}

export interface FlowInstruction {
  readonly kind: 'flow';
  readonly flow: Flow;
  target: number;
  pops: number;
}

export type Control = AluClause | FetchClause | MemoryWrite | FlowInstruction;

export interface Program {
  readonly controls: readonly Control[];
  readonly registers: number;
  readonly stackEntries: number;
  readonly ldsBytes: number;
}

export const bundleSize = ({ instructions, literals }: Bundle): number =>
  instructions.length + ((literals.length + 1) >> 1);

export const clauseSize = ({ bundles }: AluClause): number =>
  bundles.reduce((size, bundle) => size + bundleSize(bundle), 0);

export const CONFIG_SECTION = '.AMDGPU.config';

/** The registers that `.AMDGPU.config` sets for each kernel, in pairs of an address and a value. */
export enum ConfigRegister {
  SQ_PGM_RESOURCES_LS = 0x288d4,
  DB_SHADER_CONTROL = 0x2880c,
  SQ_LDS_ALLOC = 0x288e8,
}
