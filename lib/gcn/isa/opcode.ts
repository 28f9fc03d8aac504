/** An instruction's native encoding, named as in the manuals. */
export enum Format {
  /** Exists only inside the compiler. */
  Pseudo,
  Sop1,
  Sop2,
  Sopk,
  Sopc,
  Sopp,
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Ds,
  Mubuf,
  Mimg,
  Flat,
  Global,
  Scratch,
}

export enum Trait {
  ReadsScc = 1 << 0,
  WritesScc = 1 << 1,
  /** Without naming exec as an operand: s_and_saveexec, v_cmpx. */
  WritesExec = 1 << 2,
  /** Without naming it. Every DS instruction also does before gfx9. */
  ReadsM0 = 1 << 3,
  Load = 1 << 4,
  /** An atomic is both a load and a store. */
  Store = 1 << 5,
  /** The last use is the old value of the result, in the same register: v_mac, v_writelane, s_addk. */
  Accumulates = 1 << 6,
  Transcendental = 1 << 7,
  /** Runs on the double-precision unit. */
  Double = 1 << 8,
  /** Jumps, calls, returns or ends the program. */
  Branch = 1 << 9,
  /** Does something beyond its operands and memory, so it is neither moved nor removed. */
  Effect = 1 << 10,
  /** Reads or writes lanes other than the one that runs it, or ignores exec. */
  CrossLane = 1 << 11,
  /** A VOP2 whose constant operand is always a literal, and which has no VOP3 form: v_madak, v_fmamk. */
  TakesLiteral = 1 << 12,
}

/** How an ALU instruction reads or writes an operand, which decides its width, constants and modifiers. */
export enum DataType {
  B16,
  B32,
  B64,
  F16,
  F32,
  F64,
  PackedB16,
  PackedF16,
  /** A bit per lane, in one or two scalar registers. */
  Mask,
  /** Three or more registers. */
  Wide,
}

/** A row of the instruction table. */
export class Opcode {
  traits = 0;
  /** For ALU formats, one entry for each of `Instruction.defs` and `Instruction.uses`. */
  defTypes: readonly DataType[] = [];
  useTypes: readonly DataType[] = [];
  /** The opcode that gives the same result with the first two operands exchanged: itself, if it commutes. */
  swapped: Opcode | undefined = undefined;
  /** Indexed by `Generation`. The number is -1 where the generation lacks the instruction. */
  numbers: readonly number[] = [];
  mnemonics: readonly string[] = [];
  /** Indexed by `Generation`, since some move between VOP2 and VOP3. */
  formats: readonly Format[] = [];

  constructor(
    /** The mnemonic on gfx9, or on the generation nearest to gfx9 that has the instruction. */
    readonly name: string,
    /** Any of `formats`: enough to tell the unit. */
    readonly format: Format,
  ) {}
}

export const isSalu = ({ format }: Opcode): boolean => format >= Format.Sop1 && format <= Format.Sopp;
export const isValu = ({ format }: Opcode): boolean => format >= Format.Vop1 && format <= Format.Vop3p;
/** Buffer, image, flat, global and scratch instructions. */
export const isVmem = ({ format }: Opcode): boolean => format >= Format.Mubuf;
