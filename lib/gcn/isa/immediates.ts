// How assembly spells the immediates that have parts or names, such as `hwreg(HW_REG_MODE, 4, 2)`.
import { Generation } from '../../target/processors.ts';
import { ImmediateKind } from './opcode.ts';
import { expcntOf, lgkmcntOf, MAX_EXPCNT, maxLgkmcnt, maxVmcnt, packWaitcnt, vmcntOf } from './waitcnt.ts';

const { Gfx6, Gfx8, Gfx9, Gfx10, Gfx10_3, Gfx11 } = Generation;

export type Names = readonly (readonly [name: string, value: number, from: Generation, to: Generation])[];

// prettier-ignore
export const HARDWARE_REGISTERS: Names = [
  ['HW_REG_MODE',          1,  Gfx6,    Gfx11],
  ['HW_REG_STATUS',        2,  Gfx6,    Gfx11],
  ['HW_REG_TRAPSTS',       3,  Gfx6,    Gfx11],
  ['HW_REG_HW_ID',         4,  Gfx6,    Gfx9],
  ['HW_REG_GPR_ALLOC',     5,  Gfx6,    Gfx11],
  ['HW_REG_LDS_ALLOC',     6,  Gfx6,    Gfx11],
  ['HW_REG_IB_STS',        7,  Gfx6,    Gfx11],
  ['HW_REG_SH_MEM_BASES',  15, Gfx9,    Gfx11],
  ['HW_REG_FLAT_SCR_LO',   20, Gfx10,   Gfx11],
  ['HW_REG_FLAT_SCR_HI',   21, Gfx10,   Gfx11],
  ['HW_REG_HW_ID1',        23, Gfx10,   Gfx11],
  ['HW_REG_HW_ID2',        24, Gfx10,   Gfx11],
  ['HW_REG_SHADER_CYCLES', 29, Gfx10_3, Gfx11],
];

// prettier-ignore
export const MESSAGES: Names = [
  ['MSG_INTERRUPT',        1,   Gfx6,  Gfx11],
  ['MSG_DEALLOC_VGPRS',    3,   Gfx11, Gfx11],
  ['MSG_SAVEWAVE',         4,   Gfx8,  Gfx10_3],
  ['MSG_HALT_WAVES',       6,   Gfx9,  Gfx11],
  ['MSG_GET_DOORBELL',     10,  Gfx9,  Gfx10_3],
  ['MSG_GET_DDID',         11,  Gfx10, Gfx10_3],
  ['MSG_RTN_GET_DOORBELL', 128, Gfx11, Gfx11],
  ['MSG_RTN_GET_DDID',     129, Gfx11, Gfx11],
  ['MSG_RTN_GET_TMA',      130, Gfx11, Gfx11],
  ['MSG_RTN_GET_REALTIME', 131, Gfx11, Gfx11],
  ['MSG_RTN_SAVE_WAVE',    132, Gfx11, Gfx11],
  ['MSG_RTN_GET_TBA',      133, Gfx11, Gfx11],
];

/** The DPP controls other than quad_perm. One that takes a number has a range of values, from `lowest`. */
// prettier-ignore
export const DPP_CONTROLS: readonly (readonly [...Names[number], lowest?: number, highest?: number])[] = [
  ['row_shl',         0x101, Gfx8,  Gfx11, 1,  15],
  ['row_shr',         0x111, Gfx8,  Gfx11, 1,  15],
  ['row_ror',         0x121, Gfx8,  Gfx11, 1,  15],
  ['wave_shl',        0x130, Gfx8,  Gfx9,  1,  1],
  ['wave_rol',        0x134, Gfx8,  Gfx9,  1,  1],
  ['wave_shr',        0x138, Gfx8,  Gfx9,  1,  1],
  ['wave_ror',        0x13c, Gfx8,  Gfx9,  1,  1],
  ['row_mirror',      0x140, Gfx8,  Gfx11],
  ['row_half_mirror', 0x141, Gfx8,  Gfx11],
  ['row_bcast',       0x142, Gfx8,  Gfx9,  15, 15],
  ['row_bcast',       0x143, Gfx8,  Gfx9,  31, 31],
  ['row_share',       0x150, Gfx10, Gfx11, 0,  15],
  ['row_xmask',       0x160, Gfx10, Gfx11, 0,  15],
];

// prettier-ignore
export const DELAY_CAUSES = [
  'NO_DEP', 'VALU_DEP_1', 'VALU_DEP_2', 'VALU_DEP_3', 'VALU_DEP_4', 'TRANS32_DEP_1', 'TRANS32_DEP_2', 'TRANS32_DEP_3',
  'FMA_ACCUM_CYCLE_1', 'SALU_CYCLE_1', 'SALU_CYCLE_2', 'SALU_CYCLE_3',
];
export const DELAY_SKIPS = ['SAME', 'NEXT', 'SKIP_1', 'SKIP_2', 'SKIP_3', 'SKIP_4'];

// prettier-ignore
export const DELAY_FIELDS: readonly (readonly [name: string, shift: number, mask: number, values: string[]])[] = [
  ['instid0',  0, 15,  DELAY_CAUSES],
  ['instskip', 4, 7,   DELAY_SKIPS],
  ['instid1',  7, 511, DELAY_CAUSES],
];

export const GPR_INDEX_MODES = ['SRC0', 'SRC1', 'SRC2', 'DST'];
export const SDWA_SELECTS = ['BYTE_0', 'BYTE_1', 'BYTE_2', 'BYTE_3', 'WORD_0', 'WORD_1', 'DWORD'];
export const SDWA_UNUSED = ['UNUSED_PAD', 'UNUSED_SEXT', 'UNUSED_PRESERVE'];
export const QUAD_PERM_SWIZZLE = 0x8000;

/** Of 32 bits. `toString(16)` works on doubles in the engine's runtime, and takes several times as long. */
export function hex(value: number): string {
  let digits = '';
  do digits = '0123456789abcdef'[value & 15] + digits;
  while ((value >>>= 4) !== 0);
  return `0x${digits}`;
}

export const existsOn = (
  row: readonly [string, number, Generation, Generation, ...unknown[]],
  generation: Generation,
) => generation >= row[2] && generation <= row[3];

const nameOf = (names: Names, value: number, generation: Generation): string | undefined =>
  names.find((row) => row[1] === value && existsOn(row, generation))?.[0];

/** The immediate of s_getreg and s_setreg. */
export const hwreg = (id: number, offset = 0, size = 32): number => id | (offset << 6) | ((size - 1) << 11);

/** The immediate of ds_swizzle that has lane `i` of each 32 read lane `((i & and) | or) ^ xor`. */
export const swizzleMasks = (and: number, or: number, xor: number): number => and | (or << 5) | (xor << 10);

/** `count` fields of `width` bits each, lowest first. */
export function fieldList(bits: number, count: number, width = 1): string {
  let text = `${bits & ((1 << width) - 1)}`;
  for (let index = 1; index < count; index++) text += `,${(bits >> (index * width)) & ((1 << width) - 1)}`;
  return text;
}

function printWaitcnt(bits: number, generation: Generation): string {
  const vm = vmcntOf(bits, generation);
  const exp = expcntOf(bits, generation);
  const lgkm = lgkmcntOf(bits, generation);
  if (packWaitcnt(vm, exp, lgkm, generation) !== bits) return hex(bits);
  let text = vm < maxVmcnt(generation) ? ` vmcnt(${vm})` : '';
  if (exp < MAX_EXPCNT) text += ` expcnt(${exp})`;
  if (lgkm < maxLgkmcnt(generation)) text += ` lgkmcnt(${lgkm})`;
  return text.slice(1) || `vmcnt(${vm}) expcnt(${exp}) lgkmcnt(${lgkm})`;
}

function printDelay(bits: number): string {
  const parts: string[] = [];
  for (const [name, shift, mask, values] of DELAY_FIELDS) {
    const value = (bits >> shift) & mask;
    if (value >= values.length) return hex(bits);
    if (value > 0) parts.push(`${name}(${values[value]})`);
  }
  return parts.join(' | ') || '0';
}

function printHwreg(bits: number, generation: Generation): string {
  const id = bits & 63;
  const name = nameOf(HARDWARE_REGISTERS, id, generation) ?? id;
  return bits === hwreg(id) ? `hwreg(${name})` : `hwreg(${name}, ${(bits >> 6) & 31}, ${(bits >> 11) + 1})`;
}

const isPowerOfTwo = (value: number): boolean => value > 0 && (value & (value - 1)) === 0;

function printSwizzle(bits: number): string {
  if ((bits & 0xff00) === QUAD_PERM_SWIZZLE) return `swizzle(QUAD_PERM,${fieldList(bits, 4, 2)})`;
  const xor = (bits >> 10) & 31;
  if (bits === swizzleMasks(31, 0, xor) && isPowerOfTwo(xor)) return `swizzle(SWAP,${xor})`;
  if (bits === swizzleMasks(31, 0, xor) && xor > 0 && isPowerOfTwo(xor + 1)) return `swizzle(REVERSE,${xor + 1})`;
  const group = 32 - (bits & 31);
  return group > 1 && isPowerOfTwo(group) && bits >> 5 < group ? `swizzle(BROADCAST,${group},${bits >> 5})` : `${bits}`;
}

function spell(kind: ImmediateKind, bits: number, generation: Generation): string {
  switch (kind) {
    case ImmediateKind.Waitcnt:
      return printWaitcnt(bits, generation);
    case ImmediateKind.DelayAlu:
      return printDelay(bits);
    case ImmediateKind.Hwreg:
      return printHwreg(bits, generation);
    case ImmediateKind.Swizzle:
      return printSwizzle(bits);
    case ImmediateKind.Message: {
      const name = nameOf(MESSAGES, bits, generation);
      return name ? `sendmsg(${name})` : `${bits}`;
    }
    case ImmediateKind.GprIndex:
      return bits > 15 ? hex(bits) : `gpr_idx(${GPR_INDEX_MODES.filter((_, index) => bits & (1 << index)).join(',')})`;
    case ImmediateKind.Count:
      return bits <= 64 ? `${bits}` : hex(bits);
    case ImmediateKind.Hex:
    case ImmediateKind.Depctr:
      return hex(bits);
    default:
      return `${bits}`;
  }
}

const spellings = new Map<number, string>();

/** A program has many waits and delays but few distinct ones, so each is spelled once. */
export function printImmediate(kind: ImmediateKind, bits: number, generation: Generation): string {
  if (bits > 0xffff) return spell(kind, bits, generation);
  const key = (bits << 8) | (kind << 4) | generation;
  let spelling = spellings.get(key);
  if (spelling === undefined) spellings.set(key, (spelling = spell(kind, bits, generation)));
  return spelling;
}

/** Nothing if the generation has no such control. */
export function printDppControl(control: number, generation: Generation): string | undefined {
  if (control <= 0xff) return `quad_perm:[${fieldList(control, 4, 2)}]`;
  for (const row of DPP_CONTROLS) {
    const [name, first, , , lowest, highest] = row;
    if (!existsOn(row, generation) || control < first || control > first + (highest ?? 0) - (lowest ?? 0)) continue;
    return lowest === undefined ? name : `${name}:${lowest + control - first}`;
  }
  return undefined;
}
