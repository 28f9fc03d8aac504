// The bit fields of every encoding, named as in the manuals. The encoder and the decoder both read them from here.
import { Generation } from '../../target/processors.ts';
import { MemoryModifier } from './instruction.ts';
import { Format } from './opcode.ts';

/** A field's lowest bit, counted over two words, and its width. */
export type Field = number;

/** A field that the generation lacks: it reads as 0 and takes nothing. */
export const ABSENT: Field = 0;

const bits = (high: number, low: number): Field => low | ((high - low + 1) << 8);
const bit = (index: number): Field => bits(index, index);

export const widthOf = (field: Field): number => field >> 8;
export const maskOf = (field: Field): number => (1 << (field >> 8)) - 1;
/** Shifts use only the low five bits of their count, so a field is its own shift within its word. */
export const isInSecondWord = (field: Field): boolean => (field & 32) !== 0;

/** An encoding's fixed leading bits, in place, and how many they are. */
export interface Prefix {
  readonly bits: number;
  readonly length: number;
}

const prefix = (value: number, length: number): Prefix => ({ bits: value << (32 - length), length });

/** Codes in a VALU's first operand which announce another word. */
export enum Extension {
  Dpp8 = 0xe9,
  Dpp8Fi = 0xea,
  Sdwa = 0xf9,
  Dpp = 0xfa,
}

/** The formats of one word, which have been the same since gfx6. */
// prettier-ignore
export const SHORT_FORMATS: readonly (readonly [Format, Prefix, op: Field])[] = [
  [Format.Sop1, prefix(0b101111101, 9), bits(15, 8)],
  [Format.Sopc, prefix(0b101111110, 9), bits(22, 16)],
  [Format.Sopp, prefix(0b101111111, 9), bits(22, 16)],
  [Format.Sopk, prefix(0b1011, 4),      bits(27, 23)],
  [Format.Sop2, prefix(0b10, 2),        bits(29, 23)],
  [Format.Vop1, prefix(0b0111111, 7),   bits(16, 9)],
  [Format.Vopc, prefix(0b0111110, 7),   bits(24, 17)],
  [Format.Vop2, prefix(0b0, 1),         bits(30, 25)],
];

export const SOP = { sdst: bits(22, 16), ssrc: [bits(7, 0), bits(15, 8)], simm16: bits(15, 0) };
export const VOP = { vdst: bits(24, 17), src0: bits(8, 0), vsrc1: bits(16, 9) };

/** gfx11's short encodings name a 16-bit operand's half in the top bit of its register number. */
export const HIGH_HALF = 0x80;

export const SDWA = {
  src0: bits(39, 32),
  dstSel: bits(42, 40),
  dstUnused: bits(44, 43),
  clamp: bit(45),
  omod: bits(47, 46),
  /** From gfx9 a compare has these in the place of the four above. */
  sdst: bits(46, 40),
  hasSdst: bit(47),
  sel: [bits(50, 48), bits(58, 56)],
  sext: [bit(51), bit(59)],
  neg: [bit(52), bit(60)],
  abs: [bit(53), bit(61)],
  isScalar: [bit(55), bit(63)],
};

/** Within its own word, which is the second or the third. */
export const DPP = {
  src0: bits(7, 0),
  control: bits(16, 8),
  fi: bit(18),
  boundCtrl: bit(19),
  neg: [bit(20), bit(22)],
  abs: [bit(21), bit(23)],
  bankMask: bits(27, 24),
  rowMask: bits(31, 28),
  dpp8: bits(31, 8),
};

export const VOPD = {
  prefix: prefix(0b110010, 6),
  op: [bits(25, 22), bits(21, 17)],
  src0: [bits(8, 0), bits(40, 32)],
  vsrc1: [bits(16, 9), bits(48, 41)],
  vdstX: bits(63, 56),
  /** Without its lowest bit, which is the opposite of X's. */
  vdstY: bits(55, 49),
};

/** FLAT's `seg` field, by its value. */
export const SEGMENTS: readonly Format[] = [Format.Flat, Format.Scratch, Format.Global];
/** FLAT's `saddr` for "none" on gfx9, and for "no address register at all" on gfx10.3. */
export const NO_SADDR = 0x7f;

/** Where each modifier that a memory format has is kept. */
export type Flags = readonly (readonly [MemoryModifier, Field])[];

function layOut(generation: Generation) {
  const { Glc, Slc, Dlc, Offen, Idxen, Addr64, Gds, Tfe, Lwe, Unorm, Da, R128, A16, D16 } = MemoryModifier;
  const { Gfx8, Gfx9, Gfx10, Gfx11 } = Generation;
  const column =
    generation >= Gfx11 ? 4 : generation >= Gfx10 ? 3 : generation >= Gfx9 ? 2 : Number(generation >= Gfx8);
  /** Takes gfx6 and gfx7, gfx8, gfx9, gfx10, gfx11. */
  const by = <Value>(...values: [Value, Value, Value, Value, Value]): Value => values[column];
  const __ = -1;
  const flags = (...rows: [MemoryModifier, number, number, number, number, number][]): Flags =>
    rows.filter((row) => row[column + 1] !== __).map((row) => [row[0], bit(row[column + 1])]);

  // prettier-ignore
  return {
    vop3: {
      prefix: prefix(generation >= Gfx10 ? 0b110101 : 0b110100, 6),
      op:     generation >= Gfx8 ? bits(25, 16) : bits(25, 17),
      clamp:  generation >= Gfx8 ? bit(15) : bit(11),
      opSel:  generation >= Gfx9 ? bits(14, 11) : ABSENT,
      vdst:   bits(7, 0),
      abs:    bits(10, 8),
      /** In the place of `abs` and `opSel`, for instructions with two results. */
      sdst:   bits(14, 8),
      src:    [bits(40, 32), bits(49, 41), bits(58, 50)],
      omod:   bits(60, 59),
      neg:    bits(63, 61),
      /** What is added to the number of a VOP1 or VOP2 opcode. */
      vop1Base: by(0x180, 0x140, 0x140, 0x180, 0x180),
      vop2Base: 0x100,
    },
    /** Otherwise as VOP3, with neg_hi in `abs`. */
    vop3p: {
      prefix:   generation >= Gfx10 ? prefix(0b110011000, 9) : prefix(0b110100111, 9),
      op:       bits(22, 16),
      opSel:    bits(13, 11),
      opSelHi:  bits(60, 59),
      opSelHi2: bit(14),
    },
    smem: {
      prefix:  generation >= Gfx10 ? prefix(0b111101, 6) : prefix(0b11000, 5),
      //          gfx6, gfx7    gfx8          gfx9          gfx10         gfx11
      op:      by(bits(26, 22), bits(25, 18), bits(25, 18), bits(25, 18), bits(25, 18)),
      sdata:   by(bits(21, 15), bits(12, 6),  bits(12, 6),  bits(12, 6),  bits(12, 6)),
      sbase:   by(bits(14, 9),  bits(5, 0),   bits(5, 0),   bits(5, 0),   bits(5, 0)),
      /** `offset` holds a number, not a register. */
      imm:     by(bit(8),       bit(17),      bit(17),      ABSENT,       ABSENT),
      offset:  by(bits(7, 0),   bits(51, 32), bits(52, 32), bits(52, 32), bits(52, 32)),
      /** `soffset` is in use. */
      soe:     by(ABSENT,       ABSENT,       bit(14),      ABSENT,       ABSENT),
      soffset: by(ABSENT,       ABSENT,       bits(63, 57), bits(63, 57), bits(63, 57)),
      flags: flags(
        [Glc, __, 16, 16, 16, 14],
        [Dlc, __, __, __, 14, 13]),
    },
    ds: {
      prefix: prefix(0b110110, 6),
      op:     by(bits(25, 18), bits(24, 17), bits(24, 17), bits(25, 18), bits(25, 18)),
      offset: bits(15, 0),
      addr:   bits(39, 32),
      data:   [bits(47, 40), bits(55, 48)],
      vdst:   bits(63, 56),
      flags:  flags([Gds, 17, 16, 16, 17, 17]),
    },
    mubuf: {
      prefix:  prefix(0b111000, 6),
      op:      bits(25, 18),
      offset:  bits(11, 0),
      vaddr:   bits(39, 32),
      vdata:   bits(47, 40),
      srsrc:   bits(52, 48),
      soffset: bits(63, 56),
      flags: flags(
        [Offen,  12, 12, 12, 12, 54],
        [Idxen,  13, 13, 13, 13, 55],
        [Addr64, 15, __, __, __, __],
        [Glc,    14, 14, 14, 14, 14],
        [Slc,    54, 17, 17, 54, 12],
        [Dlc,    __, __, __, 15, 13],
        [Tfe,    55, 55, 55, 55, 53]),
    },
    flat: {
      prefix: prefix(0b110111, 6),
      op:     bits(24, 18),
      offset: by(ABSENT, ABSENT, bits(12, 0),  bits(11, 0),  bits(12, 0)),
      seg:    by(ABSENT, ABSENT, bits(15, 14), bits(15, 14), bits(17, 16)),
      saddr:  by(ABSENT, ABSENT, bits(54, 48), bits(54, 48), bits(54, 48)),
      /** A scratch access uses `addr`. */
      sve:    by(ABSENT, ABSENT, ABSENT,       ABSENT,       bit(55)),
      addr:   bits(39, 32),
      data:   bits(47, 40),
      vdst:   bits(63, 56),
      flags: flags(
        [Glc, 16, 16, 16, 16, 14],
        [Slc, 17, 17, 17, 17, 15],
        [Dlc, __, __, __, 12, 13]),
    },
    mimg: {
      prefix: prefix(0b111100, 6),
      op:     generation >= Gfx11 ? bits(25, 18) : bits(24, 18),
      /** How many words of further addresses follow. */
      nsa:    by(ABSENT, ABSENT, ABSENT, bits(2, 1), bit(0)),
      dim:    by(ABSENT, ABSENT, ABSENT, bits(5, 3), bits(4, 2)),
      dmask:  bits(11, 8),
      vaddr:  bits(39, 32),
      vdata:  bits(47, 40),
      srsrc:  bits(52, 48),
      ssamp:  generation >= Gfx11 ? bits(62, 58) : bits(57, 53),
      flags: flags(
        [Unorm, 12, 12, 12, 12, 7],
        [Glc,   13, 13, 13, 13, 14],
        [Slc,   25, 25, 25, 25, 12],
        [Dlc,   __, __, __, 7,  13],
        [Da,    14, 14, 14, __, __],
        [R128,  15, 15, __, 15, 15],
        [A16,   __, __, 15, 62, 16],
        [Tfe,   16, 16, 16, 16, 53],
        [Lwe,   17, 17, 17, 17, 54],
        [D16,   __, 63, 63, 63, 17]),
    },
  };
}

/** The formats whose fields have moved between generations. */
export type Layout = ReturnType<typeof layOut>;

const layouts: Layout[] = [];

export const layoutOf = (generation: Generation): Layout => (layouts[generation] ??= layOut(generation));
