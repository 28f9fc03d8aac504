// The DS format: local memory, and exchanges between lanes.
import { Format, ImmediateKind, type Opcode, Trait } from '../opcode.ts';
import { __, access, accessRows, ATOMIC, defineAccess, load, NO_ACCESS, store } from './row.ts';

const { Accumulates, CrossLane, NoAddress, ReadsM0 } = Trait;

const atomic = (bytes: number, resultSize: number, dataCount: number) =>
  access(ATOMIC, bytes, resultSize, bytes >> 2, dataCount);
const exchange = (bytes: number, count: number) => atomic(bytes, (bytes >> 2) * count, count);
const PERMUTE = access(CrossLane, 0, 1, 1);
const SWIZZLE = access(CrossLane, 0, 1);

function withImmediate<Name extends string>(kind: ImmediateKind, opcodes: Opcode<Name>[]): Opcode<Name>[] {
  for (const opcode of opcodes) opcode.immediateKind = kind;
  return opcodes;
}

// prettier-ignore
export const DS = accessRows(Format.Ds, [
  // name                 access           gfx6  gfx7  gfx8  gfx9  10    10.3  11
  ['ds_write_b32',        store(4),        0x0d, 0x0d, 0x0d, 0x0d, 0x0d, 0x0d, 0x0d],
  ['ds_write_addtid_b32', store(4),        __,   __,   __,   0x1d, 0xb0, 0xb0, 0xb0, NoAddress | ReadsM0],
  ['ds_write_b8',         store(1),        0x1e, 0x1e, 0x1e, 0x1e, 0x1e, 0x1e, 0x1e],
  ['ds_write_b16',        store(2),        0x1f, 0x1f, 0x1f, 0x1f, 0x1f, 0x1f, 0x1f],
  ['ds_read_b32',         load(4),         0x36, 0x36, 0x36, 0x36, 0x36, 0x36, 0x36],
  ['ds_read_i8',          load(1),         0x39, 0x39, 0x39, 0x39, 0x39, 0x39, 0x39],
  ['ds_read_u8',          load(1),         0x3a, 0x3a, 0x3a, 0x3a, 0x3a, 0x3a, 0x3a],
  ['ds_read_i16',         load(2),         0x3b, 0x3b, 0x3b, 0x3b, 0x3b, 0x3b, 0x3b],
  ['ds_read_u16',         load(2),         0x3c, 0x3c, 0x3c, 0x3c, 0x3c, 0x3c, 0x3c],
  ['ds_write_b64',        store(8),        0x4d, 0x4d, 0x4d, 0x4d, 0x4d, 0x4d, 0x4d],
  ['ds_write_b8_d16_hi',  store(1),        __,   __,   __,   0x54, 0xa0, 0xa0, 0xa0],
  ['ds_write_b16_d16_hi', store(2),        __,   __,   __,   0x55, 0xa1, 0xa1, 0xa1],
  ['ds_read_u8_d16',      load(1),         __,   __,   __,   0x56, 0xa2, 0xa2, 0xa2],
  ['ds_read_u8_d16_hi',   load(1),         __,   __,   __,   0x57, 0xa3, 0xa3, 0xa3, Accumulates],
  ['ds_read_i8_d16',      load(1),         __,   __,   __,   0x58, 0xa4, 0xa4, 0xa4],
  ['ds_read_i8_d16_hi',   load(1),         __,   __,   __,   0x59, 0xa5, 0xa5, 0xa5, Accumulates],
  ['ds_read_u16_d16',     load(2),         __,   __,   __,   0x5a, 0xa6, 0xa6, 0xa6],
  ['ds_read_u16_d16_hi',  load(2),         __,   __,   __,   0x5b, 0xa7, 0xa7, 0xa7, Accumulates],
  ['ds_read_b64',         load(8),         0x76, 0x76, 0x76, 0x76, 0x76, 0x76, 0x76],
  ['ds_read_addtid_b32',  load(4),         __,   __,   __,   0xb6, 0xb1, 0xb1, 0xb1, NoAddress | ReadsM0],
  ['ds_write_b96',        store(12),       __,   0xde, 0xde, 0xde, 0xde, 0xde, 0xde],
  ['ds_write_b128',       store(16),       __,   0xdf, 0xdf, 0xdf, 0xdf, 0xdf, 0xdf],
  ['ds_read_b96',         load(12),        __,   0xfe, 0xfe, 0xfe, 0xfe, 0xfe, 0xfe],
  ['ds_read_b128',        load(16),        __,   0xff, 0xff, 0xff, 0xff, 0xff, 0xff],
  ['ds_wrxchg_rtn_b32',   exchange(4, 1),  0x2d, 0x2d, 0x2d, 0x2d, 0x2d, 0x2d, 0x2d],
  ['ds_wrxchg_rtn_b64',   exchange(8, 1),  0x6d, 0x6d, 0x6d, 0x6d, 0x6d, 0x6d, 0x6d],
  ['ds_add_f32',          atomic(4, 0, 1), __,   __,   0x15, 0x15, 0x15, 0x15, 0x15],
  ['ds_add_rtn_f32',      atomic(4, 1, 1), __,   __,   0x35, 0x35, 0x55, 0x55, 0x79],
  ['ds_wrap_rtn_b32',     atomic(4, 1, 2), __,   0x34, 0x34, 0x34, 0x34, 0x34, 0x34],
  ['ds_consume',          atomic(4, 1, 0), 0x3d, 0x3d, 0xbd, 0xbd, 0x3d, 0x3d, 0x3d, NoAddress | ReadsM0],
  ['ds_append',           atomic(4, 1, 0), 0x3e, 0x3e, 0xbe, 0xbe, 0x3e, 0x3e, 0x3e, NoAddress | ReadsM0],
  ['ds_permute_b32',      PERMUTE,         __,   __,   0x3e, 0x3e, 0xb2, 0xb2, 0xb2],
  ['ds_bpermute_b32',     PERMUTE,         __,   __,   0x3f, 0x3f, 0xb3, 0xb3, 0xb3],
  ['ds_nop',              NO_ACCESS,       __,   0x14, 0x14, 0x14, 0x14, 0x14, 0x14, NoAddress],
]);

// prettier-ignore
export const DS_PAIRS = withImmediate(ImmediateKind.OffsetPair, accessRows(Format.Ds, [
  // name                    access          gfx6  gfx7  gfx8  gfx9  10    10.3  11
  ['ds_write2_b32',          store(4, 2),    0x0e, 0x0e, 0x0e, 0x0e, 0x0e, 0x0e, 0x0e],
  ['ds_write2st64_b32',      store(4, 2),    0x0f, 0x0f, 0x0f, 0x0f, 0x0f, 0x0f, 0x0f],
  ['ds_read2_b32',           load(4, 2),     0x37, 0x37, 0x37, 0x37, 0x37, 0x37, 0x37],
  ['ds_read2st64_b32',       load(4, 2),     0x38, 0x38, 0x38, 0x38, 0x38, 0x38, 0x38],
  ['ds_write2_b64',          store(8, 2),    0x4e, 0x4e, 0x4e, 0x4e, 0x4e, 0x4e, 0x4e],
  ['ds_write2st64_b64',      store(8, 2),    0x4f, 0x4f, 0x4f, 0x4f, 0x4f, 0x4f, 0x4f],
  ['ds_read2_b64',           load(8, 2),     0x77, 0x77, 0x77, 0x77, 0x77, 0x77, 0x77],
  ['ds_read2st64_b64',       load(8, 2),     0x78, 0x78, 0x78, 0x78, 0x78, 0x78, 0x78],
  ['ds_wrxchg2_rtn_b32',     exchange(4, 2), 0x2e, 0x2e, 0x2e, 0x2e, 0x2e, 0x2e, 0x2e],
  ['ds_wrxchg2st64_rtn_b32', exchange(4, 2), 0x2f, 0x2f, 0x2f, 0x2f, 0x2f, 0x2f, 0x2f],
  ['ds_wrxchg2_rtn_b64',     exchange(8, 2), 0x6e, 0x6e, 0x6e, 0x6e, 0x6e, 0x6e, 0x6e],
  ['ds_wrxchg2st64_rtn_b64', exchange(8, 2), 0x6f, 0x6f, 0x6f, 0x6f, 0x6f, 0x6f, 0x6f],
]));

// prettier-ignore
export const DS_SWIZZLE = withImmediate(ImmediateKind.Swizzle, accessRows(Format.Ds, [
  // name            access   gfx6  gfx7  gfx8  gfx9  10    10.3  11
  ['ds_swizzle_b32', SWIZZLE, 0x35, 0x35, 0x3d, 0x3d, 0x35, 0x35, 0x35],
]));

const RETURNS = 0x20;
const WIDE = 0x40;

/** An atomic's four forms: 32 and 64 bits, with and without a result. Only gfx11 has changed any numbers. */
function atomics<Operation extends string, Type extends string>(
  operation: Operation,
  type: Type,
  dataCount: number,
  number: number,
  gfx11 = number,
) {
  const form = <Name extends string>(name: Name, bytes: number, resultSize: number, offset: number) => {
    const n = number === __ ? __ : number + offset;
    const n11 = gfx11 === __ ? __ : gfx11 + offset;
    return defineAccess(name, Format.Ds, [name, atomic(bytes, resultSize, dataCount), n, n, n, n, n, n, n11]);
  };
  return [
    form(`ds_${operation}_${type}32` as const, 4, 0, 0),
    form(`ds_${operation}_rtn_${type}32` as const, 4, 1, RETURNS),
    form(`ds_${operation}_${type}64` as const, 8, 0, WIDE),
    form(`ds_${operation}_rtn_${type}64` as const, 8, 2, RETURNS + WIDE),
  ];
}

/** ds_cmpst takes the value to compare first; gfx11's ds_cmpstore takes it second. */
// prettier-ignore
export const DS_ATOMICS = [
  //         operation   type data number gfx11
  ...atomics('add',      'u', 1,   0x00),
  ...atomics('sub',      'u', 1,   0x01),
  ...atomics('rsub',     'u', 1,   0x02),
  ...atomics('inc',      'u', 1,   0x03),
  ...atomics('dec',      'u', 1,   0x04),
  ...atomics('min',      'i', 1,   0x05),
  ...atomics('max',      'i', 1,   0x06),
  ...atomics('min',      'u', 1,   0x07),
  ...atomics('max',      'u', 1,   0x08),
  ...atomics('and',      'b', 1,   0x09),
  ...atomics('or',       'b', 1,   0x0a),
  ...atomics('xor',      'b', 1,   0x0b),
  ...atomics('mskor',    'b', 2,   0x0c),
  ...atomics('cmpst',    'b', 2,   0x10,  __),
  ...atomics('cmpst',    'f', 2,   0x11,  __),
  ...atomics('cmpstore', 'b', 2,   __,    0x10),
  ...atomics('cmpstore', 'f', 2,   __,    0x11),
  ...atomics('min',      'f', 1,   0x12),
  ...atomics('max',      'f', 1,   0x13),
];
