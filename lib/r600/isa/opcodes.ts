// The instructions of Evergreen and Cayman, under llc's names. Every other part of the back end reads this table.

export enum Unit {
  /** Any of the five slots. */
  Any,
  /** X, Y, Z or W. */
  Vector,
  /** T. Cayman has none, and runs these in its four slots together. */
  Trans,
  /** T, or on Cayman any one slot. */
  Convert,
  /** Slot X; `code` is the LDS_OP field. */
  Lds,
  /** `code` is the DATA_FORMAT field. */
  Fetch,
  /** A write through a random access target; `code` is the RAT_INST field. */
  Rat,
  /** Machine IR only. */
  Pseudo,
}

export enum Trait {
  /** Its sources take the modifiers for negation and, if there are at most two, for the absolute value. */
  Float = 1,
  /** It writes no register. */
  NoResult = 2,
  /** It puts a word in the LDS output queue. */
  Queues = 4,
  /** It can change the predicate and the set of active lanes. */
  Predicate = 8,
  /** Machine IR: it ends a stretch of straight code. */
  Control = 16,
}

export interface Opcode {
  readonly name: string;
  readonly code: number;
  /** For a write to memory, the most. */
  readonly sources: number;
  readonly unit: Unit;
  readonly traits: number;
}

const { Any, Vector, Trans, Convert, Lds, Fetch, Rat, Pseudo } = Unit;
const { Float, NoResult, Queues, Predicate, Control } = Trait;
const TEST = Predicate | NoResult;
const RETURNS = Queues | NoResult;
const MARKER = Control | NoResult;

const row = (code: number, sources: number, unit: Unit, traits = 0) => ({ name: '', code, sources, unit, traits });

// prettier-ignore
const TABLE = {
  ADD:                 row(0x00, 2, Any,     Float),
  MUL:                 row(0x01, 2, Any,     Float),
  MUL_IEEE:            row(0x02, 2, Any,     Float),
  MAX:                 row(0x03, 2, Any,     Float),
  MIN:                 row(0x04, 2, Any,     Float),
  MAX_DX10:            row(0x05, 2, Any,     Float),
  MIN_DX10:            row(0x06, 2, Any,     Float),
  SETE:                row(0x08, 2, Any,     Float),
  SETGT:               row(0x09, 2, Any,     Float),
  SETGE:               row(0x0a, 2, Any,     Float),
  SETNE:               row(0x0b, 2, Any,     Float),
  SETE_DX10:           row(0x0c, 2, Any,     Float),
  SETGT_DX10:          row(0x0d, 2, Any,     Float),
  SETGE_DX10:          row(0x0e, 2, Any,     Float),
  SETNE_DX10:          row(0x0f, 2, Any,     Float),
  FRACT:               row(0x10, 1, Any,     Float),
  TRUNC:               row(0x11, 1, Any,     Float),
  CEIL:                row(0x12, 1, Any,     Float),
  RNDNE:               row(0x13, 1, Any,     Float),
  FLOOR:               row(0x14, 1, Any,     Float),
  ASHR:                row(0x15, 2, Any),
  LSHR:                row(0x16, 2, Any),
  LSHL:                row(0x17, 2, Any),
  MOV:                 row(0x19, 1, Any),
  PRED_SETGT_UINT:     row(0x1e, 2, Any,     TEST),
  PRED_SETGE_UINT:     row(0x1f, 2, Any,     TEST),
  PRED_SETE:           row(0x20, 2, Any,     TEST | Float),
  PRED_SETGT:          row(0x21, 2, Any,     TEST | Float),
  PRED_SETGE:          row(0x22, 2, Any,     TEST | Float),
  PRED_SETNE:          row(0x23, 2, Any,     TEST | Float),
  AND_INT:             row(0x30, 2, Any),
  OR_INT:              row(0x31, 2, Any),
  XOR_INT:             row(0x32, 2, Any),
  NOT_INT:             row(0x33, 1, Any),
  ADD_INT:             row(0x34, 2, Any),
  SUB_INT:             row(0x35, 2, Any),
  MAX_INT:             row(0x36, 2, Any),
  MIN_INT:             row(0x37, 2, Any),
  MAX_UINT:            row(0x38, 2, Any),
  MIN_UINT:            row(0x39, 2, Any),
  SETE_INT:            row(0x3a, 2, Any),
  SETGT_INT:           row(0x3b, 2, Any),
  SETGE_INT:           row(0x3c, 2, Any),
  SETNE_INT:           row(0x3d, 2, Any),
  SETGT_UINT:          row(0x3e, 2, Any),
  SETGE_UINT:          row(0x3f, 2, Any),
  PRED_SETE_INT:       row(0x42, 2, Any,     TEST),
  PRED_SETGT_INT:      row(0x43, 2, Any,     TEST),
  PRED_SETGE_INT:      row(0x44, 2, Any,     TEST),
  PRED_SETNE_INT:      row(0x45, 2, Any,     TEST),
  FLT_TO_INT:          row(0x50, 1, Vector,  Float),
  BFREV_INT:           row(0x51, 1, Vector),
  ADDC_UINT:           row(0x52, 2, Any),
  SUBB_UINT:           row(0x53, 2, Any),
  GROUP_BARRIER:       row(0x54, 0, Vector,  NoResult),
  MUL_INT24:           row(0x5b, 2, Vector),
  EXP_IEEE:            row(0x81, 1, Trans,   Float),
  LOG_IEEE:            row(0x83, 1, Trans,   Float),
  RECIP_IEEE:          row(0x86, 1, Trans,   Float),
  RECIPSQRT_CLAMPED:   row(0x87, 1, Trans,   Float),
  RECIPSQRT_IEEE:      row(0x89, 1, Trans,   Float),
  SQRT_IEEE:           row(0x8a, 1, Trans,   Float),
  SIN:                 row(0x8d, 1, Trans,   Float),
  COS:                 row(0x8e, 1, Trans,   Float),
  MULLO_INT:           row(0x8f, 2, Trans),
  MULHI_INT:           row(0x90, 2, Trans),
  MULLO_UINT:          row(0x91, 2, Trans),
  MULHI:               row(0x92, 2, Trans),
  RECIP_UINT:          row(0x94, 1, Trans),
  FLT_TO_UINT:         row(0x9a, 1, Convert, Float),
  INT_TO_FLT:          row(0x9b, 1, Convert),
  UINT_TO_FLT:         row(0x9c, 1, Convert),
  BFM_INT:             row(0xa0, 2, Vector),
  FLT32_TO_FLT16:      row(0xa2, 1, Vector,  Float),
  FLT16_TO_FLT32:      row(0xa3, 1, Vector),
  BCNT_INT:            row(0xaa, 1, Vector),
  FFBH_UINT:           row(0xab, 1, Vector),
  FFBL_INT:            row(0xac, 1, Vector),
  FFBH_INT:            row(0xad, 1, Vector),
  MULHI_UINT24:        row(0xb2, 2, Vector),
  MUL_UINT24:          row(0xb5, 2, Vector),
  MOVA_INT:            row(0xcc, 1, Vector,  NoResult),

  BFE_UINT:            row(0x04, 3, Vector),
  BFE_INT:             row(0x05, 3, Vector),
  BFI_INT:             row(0x06, 3, Vector),
  FMA:                 row(0x07, 3, Vector,  Float),
  MULADD_INT24:        row(0x08, 3, Vector),
  BIT_ALIGN_INT:       row(0x0c, 3, Vector),
  MULADD_UINT24:       row(0x10, 3, Vector),
  MULADD:              row(0x14, 3, Any,     Float),
  MULADD_IEEE:         row(0x18, 3, Any,     Float),
  CNDE:                row(0x19, 3, Any,     Float),
  CNDGT:               row(0x1a, 3, Any,     Float),
  CNDGE:               row(0x1b, 3, Any,     Float),
  CNDE_INT:            row(0x1c, 3, Any),
  CNDGT_INT:           row(0x1d, 3, Any),
  CNDGE_INT:           row(0x1e, 3, Any),

  LDS_ADD:             row(0x00, 2, Lds,     NoResult),
  LDS_SUB:             row(0x01, 2, Lds,     NoResult),
  LDS_INC:             row(0x03, 2, Lds,     NoResult),
  LDS_DEC:             row(0x04, 2, Lds,     NoResult),
  LDS_MIN_INT:         row(0x05, 2, Lds,     NoResult),
  LDS_MAX_INT:         row(0x06, 2, Lds,     NoResult),
  LDS_MIN_UINT:        row(0x07, 2, Lds,     NoResult),
  LDS_MAX_UINT:        row(0x08, 2, Lds,     NoResult),
  LDS_AND:             row(0x09, 2, Lds,     NoResult),
  LDS_OR:              row(0x0a, 2, Lds,     NoResult),
  LDS_XOR:             row(0x0b, 2, Lds,     NoResult),
  LDS_WRITE:           row(0x0d, 2, Lds,     NoResult),
  LDS_CMPST:           row(0x10, 3, Lds,     NoResult),
  LDS_BYTE_WRITE:      row(0x12, 2, Lds,     NoResult),
  LDS_SHORT_WRITE:     row(0x13, 2, Lds,     NoResult),
  LDS_ADD_RET:         row(0x20, 2, Lds,     RETURNS),
  LDS_SUB_RET:         row(0x21, 2, Lds,     RETURNS),
  LDS_INC_RET:         row(0x23, 2, Lds,     RETURNS),
  LDS_DEC_RET:         row(0x24, 2, Lds,     RETURNS),
  LDS_MIN_INT_RET:     row(0x25, 2, Lds,     RETURNS),
  LDS_MAX_INT_RET:     row(0x26, 2, Lds,     RETURNS),
  LDS_MIN_UINT_RET:    row(0x27, 2, Lds,     RETURNS),
  LDS_MAX_UINT_RET:    row(0x28, 2, Lds,     RETURNS),
  LDS_AND_RET:         row(0x29, 2, Lds,     RETURNS),
  LDS_OR_RET:          row(0x2a, 2, Lds,     RETURNS),
  LDS_XOR_RET:         row(0x2b, 2, Lds,     RETURNS),
  LDS_WRXCHG_RET:      row(0x2d, 2, Lds,     RETURNS),
  LDS_CMPST_RET:       row(0x30, 3, Lds,     RETURNS),
  LDS_READ_RET:        row(0x32, 1, Lds,     RETURNS),
  LDS_BYTE_READ_RET:   row(0x36, 1, Lds,     RETURNS),
  LDS_UBYTE_READ_RET:  row(0x37, 1, Lds,     RETURNS),
  LDS_SHORT_READ_RET:  row(0x38, 1, Lds,     RETURNS),
  LDS_USHORT_READ_RET: row(0x39, 1, Lds,     RETURNS),

  VTX_READ_8:          row(0x01, 1, Fetch),
  VTX_READ_16:         row(0x05, 1, Fetch),
  VTX_READ_32:         row(0x0d, 1, Fetch),
  VTX_READ_64:         row(0x1d, 1, Fetch),
  VTX_READ_128:        row(0x22, 1, Fetch),

  STORE_RAW:           row(0x02, 5, Rat,     NoResult),
  ATOMIC_CMPXCHG_INT:  row(0x04, 5, Rat,     NoResult),
  ATOMIC_ADD:          row(0x07, 2, Rat,     NoResult),
  ATOMIC_SUB:          row(0x08, 2, Rat,     NoResult),
  ATOMIC_MIN_INT:      row(0x0a, 2, Rat,     NoResult),
  ATOMIC_MIN_UINT:     row(0x0b, 2, Rat,     NoResult),
  ATOMIC_MAX_INT:      row(0x0c, 2, Rat,     NoResult),
  ATOMIC_MAX_UINT:     row(0x0d, 2, Rat,     NoResult),
  ATOMIC_AND:          row(0x0e, 2, Rat,     NoResult),
  ATOMIC_OR:           row(0x0f, 2, Rat,     NoResult),
  ATOMIC_XOR:          row(0x10, 2, Rat,     NoResult),
  MSKOR:               row(0x11, 5, Rat,     NoResult),
  ATOMIC_INC_UINT:     row(0x12, 2, Rat,     NoResult),
  ATOMIC_DEC_UINT:     row(0x13, 2, Rat,     NoResult),
  STORE_DWORD:         row(0x14, 5, Rat,     NoResult),

  INPUT:               row(0x00, 0, Pseudo),
  FENCE:               row(0x00, 0, Pseudo,  NoResult),
  IF:                  row(0x00, 0, Pseudo,  MARKER),
  ELSE:                row(0x00, 0, Pseudo,  MARKER),
  END_IF:              row(0x00, 0, Pseudo,  MARKER),
  LOOP:                row(0x00, 0, Pseudo,  MARKER),
  BREAK:               row(0x00, 0, Pseudo,  MARKER),
  END_LOOP:            row(0x00, 0, Pseudo,  MARKER),
};
for (const [name, opcode] of Object.entries(TABLE)) opcode.name = name;

export const OPCODES: Readonly<Record<keyof typeof TABLE, Opcode>> = TABLE;

let byName: ReadonlyMap<string, Opcode> | undefined;

export const opcodeNamed = (name: string): Opcode | undefined => (byName ??= new Map(Object.entries(TABLE))).get(name);

export const isAlu = (opcode: Opcode): boolean => opcode.unit <= Lds;

/** The bytes that a fetch reads. */
export const fetchBytes = ({ name }: Opcode): number => Number(name.slice('VTX_READ_'.length)) / 8;
