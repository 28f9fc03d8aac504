// What each ALU and memory operation gives for one lane, from the bits of its sources.
import type { OPCODES } from '../../r600/isa/opcodes.ts';
import {
  clampToFinite,
  cos,
  exp2,
  flush,
  fma32,
  fract,
  halfFromBits,
  halfToBits,
  log2,
  mad,
  maxNum,
  minNum,
  mulLegacy,
  rcp,
  roundEven,
  rsq,
  sin,
  SINGLE,
  singleFromBits,
  singleToBits,
  sqrt,
  toInteger,
} from '../float/index.ts';

export type Operation = (a: number, b: number, c: number) => number;
type Test = (a: number, b: number) => boolean;

/** Float instructions neither take nor give denormals. */
const read = (bits: number): number => flush(singleFromBits(bits), SINGLE);
const write = (value: number): number => singleToBits(flush(Math.fround(value), SINGLE));

const float =
  (operation: Operation): Operation =>
  (a, b, c) =>
    write(operation(read(a), read(b), read(c)));
const estimate = (operation: typeof rcp): Operation => float((a) => operation(a, SINGLE));
const mask =
  (test: Test): Operation =>
  (a, b) =>
    test(a, b) ? -1 : 0;
const unsigned =
  (test: Test): Test =>
  (a, b) =>
    test(a >>> 0, b >>> 0);
const ofFloats =
  (test: Test): Test =>
  (a, b) =>
    test(read(a), read(b));
const oneIf = (test: Test): Operation => float((a, b) => Number(test(a, b)));
const choice =
  (test: Test): Operation =>
  (a, b, c) =>
    test(a, 0) ? b : c;

const equal: Test = (a, b) => a === b;
const unequal: Test = (a, b) => a !== b;
const greater: Test = (a, b) => a > b;
const atLeast: Test = (a, b) => a >= b;

const highProduct = (a: number, b: number): number => Number((BigInt(a) * BigInt(b)) >> 32n);
const signed24 = (a: number): number => (a << 8) >> 8;
const product24 = (a: number, b: number): number => Math.imul(a & 0xffffff, b & 0xffffff);
const leadingZeros = (a: number): number => (a === 0 ? -1 : Math.clz32(a));
const bitsOf = (a: number): string[] => (a >>> 0).toString(2).padStart(32, '0').split('');

function bitField(shift: Operation): Operation {
  return (a, offset, width) => ((width & 31) === 0 ? 0 : shift(shift(a, offset, 0) << -width, -width, 0));
}

const logicalRight: Operation = (a, b) => a >>> b;
const arithmeticRight: Operation = (a, b) => a >> b;
const minUnsigned: Operation = (a, b) => Math.min(a >>> 0, b >>> 0);
const maxUnsigned: Operation = (a, b) => Math.max(a >>> 0, b >>> 0);

/** Only a result's low 32 bits count. A PRED_SET gives whether its test holds. */
// prettier-ignore
export const ALU_OPERATIONS: Partial<Record<string, Operation>> = {
  ADD:               float((a, b) => a + b),
  MUL:               float(mulLegacy),
  MUL_IEEE:          float((a, b) => a * b),
  MULADD:            float((a, b, c) => flush(mulLegacy(a, b), SINGLE) + c),
  MULADD_IEEE:       float((a, b, c) => mad(a, b, c, SINGLE)),
  FMA:               float(fma32),
  MAX:               float((a, b) => (a >= b ? a : b)),
  MIN:               float((a, b) => (a < b ? a : b)),
  MAX_DX10:          float(maxNum),
  MIN_DX10:          float(minNum),
  FRACT:             estimate(fract),
  TRUNC:             float(Math.trunc),
  CEIL:              float(Math.ceil),
  FLOOR:             float(Math.floor),
  RNDNE:             float(roundEven),
  EXP_IEEE:          estimate(exp2),
  LOG_IEEE:          estimate(log2),
  RECIP_IEEE:        estimate(rcp),
  RECIPSQRT_IEEE:    estimate(rsq),
  RECIPSQRT_CLAMPED: float((a) => clampToFinite(rsq(a, SINGLE), SINGLE)),
  SQRT_IEEE:         estimate(sqrt),
  SIN:               estimate(sin),
  COS:               estimate(cos),

  FLT_TO_INT:        (a) => toInteger(roundEven(read(a)), -(2 ** 31), 2 ** 31 - 1),
  FLT_TO_UINT:       (a) => toInteger(roundEven(read(a)), 0, 2 ** 32 - 1),
  INT_TO_FLT:        (a) => write(a),
  UINT_TO_FLT:       (a) => write(a >>> 0),
  FLT32_TO_FLT16:    (a) => halfToBits(read(a)),
  FLT16_TO_FLT32:    (a) => write(halfFromBits(a & 0xffff)),

  SETE:              oneIf(equal),
  SETNE:             oneIf(unequal),
  SETGT:             oneIf(greater),
  SETGE:             oneIf(atLeast),
  SETE_DX10:         mask(ofFloats(equal)),
  SETNE_DX10:        mask(ofFloats(unequal)),
  SETGT_DX10:        mask(ofFloats(greater)),
  SETGE_DX10:        mask(ofFloats(atLeast)),
  SETE_INT:          mask(equal),
  SETNE_INT:         mask(unequal),
  SETGT_INT:         mask(greater),
  SETGE_INT:         mask(atLeast),
  SETGT_UINT:        mask(unsigned(greater)),
  SETGE_UINT:        mask(unsigned(atLeast)),
  PRED_SETE:         mask(ofFloats(equal)),
  PRED_SETNE:        mask(ofFloats(unequal)),
  PRED_SETGT:        mask(ofFloats(greater)),
  PRED_SETGE:        mask(ofFloats(atLeast)),
  PRED_SETE_INT:     mask(equal),
  PRED_SETNE_INT:    mask(unequal),
  PRED_SETGT_INT:    mask(greater),
  PRED_SETGE_INT:    mask(atLeast),
  PRED_SETGT_UINT:   mask(unsigned(greater)),
  PRED_SETGE_UINT:   mask(unsigned(atLeast)),
  CNDE:              choice(ofFloats(equal)),
  CNDGT:             choice(ofFloats(greater)),
  CNDGE:             choice(ofFloats(atLeast)),
  CNDE_INT:          choice(equal),
  CNDGT_INT:         choice(greater),
  CNDGE_INT:         choice(atLeast),

  MOV:               (a) => a,
  MOVA_INT:          (a) => a,
  GROUP_BARRIER:     () => 0,
  AND_INT:           (a, b) => a & b,
  OR_INT:            (a, b) => a | b,
  XOR_INT:           (a, b) => a ^ b,
  NOT_INT:           (a) => ~a,
  LSHL:              (a, b) => a << b,
  LSHR:              logicalRight,
  ASHR:              arithmeticRight,
  ADD_INT:           (a, b) => a + b,
  SUB_INT:           (a, b) => a - b,
  ADDC_UINT:         (a, b) => Number((a >>> 0) + (b >>> 0) >= 2 ** 32),
  SUBB_UINT:         (a, b) => Number(a >>> 0 < b >>> 0),
  MAX_INT:           (a, b) => Math.max(a, b),
  MIN_INT:           (a, b) => Math.min(a, b),
  MAX_UINT:          maxUnsigned,
  MIN_UINT:          minUnsigned,
  MULLO_INT:         Math.imul,
  MULLO_UINT:        Math.imul,
  MULHI_INT:         highProduct,
  MULHI:             (a, b) => highProduct(a >>> 0, b >>> 0),
  MUL_UINT24:        product24,
  MULADD_UINT24:     (a, b, c) => product24(a, b) + c,
  MULHI_UINT24:      (a, b) => highProduct(a & 0xffffff, b & 0xffffff),
  MUL_INT24:         (a, b) => Math.imul(signed24(a), signed24(b)),
  MULADD_INT24:      (a, b, c) => Math.imul(signed24(a), signed24(b)) + c,
  RECIP_UINT:        (a) => Math.min(2 ** 32 / (a >>> 0), 2 ** 32 - 1),
  BFE_UINT:          bitField(logicalRight),
  BFE_INT:           bitField(arithmeticRight),
  BFI_INT:           (a, b, c) => (a & b) | (~a & c),
  BFM_INT:           (a, b) => ((1 << a) - 1) << b,
  BIT_ALIGN_INT:     (a, b, c) => (c & 31 ? (a << -c) | (b >>> c) : b),
  BFREV_INT:         (a) => parseInt(bitsOf(a).reverse().join(''), 2),
  BCNT_INT:          (a) => bitsOf(a).filter((bit) => bit === '1').length,
  FFBH_UINT:         leadingZeros,
  FFBH_INT:          (a) => leadingZeros(a ^ (a >> 31)),
  FFBL_INT:          (a) => (a === 0 ? -1 : 31 - Math.clz32(a & -a)),
} satisfies Partial<Record<keyof typeof OPCODES, Operation>>;

export const saturate = (bits: number): number => write(minNum(maxNum(read(bits), 0), 1));

/** What memory becomes, from what it held and the data. By an LDS or RAT opcode's name, less its prefix and `_RET`. */
// prettier-ignore
export const UPDATES: Partial<Record<string, Operation>> = {
  READ:        (old) => old,
  WRITE:       (_, data) => data,
  WRXCHG:      (_, data) => data,
  ADD:         (old, data) => old + data,
  SUB:         (old, data) => old - data,
  AND:         (old, data) => old & data,
  OR:          (old, data) => old | data,
  XOR:         (old, data) => old ^ data,
  MIN_INT:     (old, data) => Math.min(old, data),
  MAX_INT:     (old, data) => Math.max(old, data),
  MIN_UINT:    minUnsigned,
  MAX_UINT:    maxUnsigned,
  INC:         (old, limit) => (old >>> 0 >= limit >>> 0 ? 0 : old + 1),
  DEC:         (old, limit) => (old === 0 || old >>> 0 > limit >>> 0 ? limit : old - 1),
  CMPST:       (old, expected, data) => (old === expected ? data : old),
  CMPXCHG_INT: (old, data, expected) => (old === expected ? data : old),
  MSKOR:       (old, data, cleared) => (old & ~cleared) | data,
};
