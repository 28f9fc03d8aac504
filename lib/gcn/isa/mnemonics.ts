// What each generation calls an instruction. An opcode's own name is the one on gfx9, or nearest to it.
import { Generation } from '../../target/processors.ts';
import type { Opcode } from './opcode.ts';
import type { OpcodeName } from './opcodes.ts';

// prettier-ignore
const ADDITIONS: readonly (readonly [OpcodeName, gfx6: string, gfx8: string, gfx10: string])[] = [
  // gfx9              gfx6 and gfx7    gfx8             gfx10 and later
  ['v_add_co_u32',     'v_add_i32',     'v_add_u32',     'v_add_co_u32'],
  ['v_sub_co_u32',     'v_sub_i32',     'v_sub_u32',     'v_sub_co_u32'],
  ['v_subrev_co_u32',  'v_subrev_i32',  'v_subrev_u32',  'v_subrev_co_u32'],
  ['v_addc_co_u32',    'v_addc_u32',    'v_addc_u32',    'v_add_co_ci_u32'],
  ['v_subb_co_u32',    'v_subb_u32',    'v_subb_u32',    'v_sub_co_ci_u32'],
  ['v_subbrev_co_u32', 'v_subbrev_u32', 'v_subbrev_u32', 'v_subrev_co_ci_u32'],
  ['v_add_u32',        '',              '',              'v_add_nc_u32'],
  ['v_sub_u32',        '',              '',              'v_sub_nc_u32'],
  ['v_subrev_u32',     '',              '',              'v_subrev_nc_u32'],
  ['v_add_i32',        '',              '',              'v_add_nc_i32'],
  ['v_sub_i32',        '',              '',              'v_sub_nc_i32'],
  ['v_add_u16',        '',              'v_add_u16',     'v_add_nc_u16'],
  ['v_sub_u16',        '',              'v_sub_u16',     'v_sub_nc_u16'],
  ['v_add_i16',        '',              '',              'v_add_nc_i16'],
  ['v_sub_i16',        '',              '',              'v_sub_nc_i16'],
];

// prettier-ignore
const GFX11_NAMES: readonly (readonly [OpcodeName, string])[] = [
  ['s_ff1_i32_b32',        's_ctz_i32_b32'],
  ['s_ff1_i32_b64',        's_ctz_i32_b64'],
  ['s_flbit_i32_b32',      's_clz_i32_u32'],
  ['s_flbit_i32_b64',      's_clz_i32_u64'],
  ['s_flbit_i32',          's_cls_i32'],
  ['s_flbit_i32_i64',      's_cls_i32_i64'],
  ['v_mul_legacy_f32',     'v_mul_dx9_zero_f32'],
  ['v_cvt_rpi_i32_f32',    'v_cvt_nearest_i32_f32'],
  ['v_cvt_flr_i32_f32',    'v_cvt_floor_i32_f32'],
  ['v_ffbh_u32',           'v_clz_i32_u32'],
  ['v_ffbl_b32',           'v_ctz_i32_b32'],
  ['v_ffbh_i32',           'v_cls_i32'],
  ['v_cvt_pknorm_i16_f32', 'v_cvt_pk_norm_i16_f32'],
  ['v_cvt_pknorm_u16_f32', 'v_cvt_pk_norm_u16_f32'],
  ['v_cvt_pkrtz_f16_f32',  'v_cvt_pk_rtz_f16_f32'],
  ['v_cvt_pknorm_i16_f16', 'v_cvt_pk_norm_i16_f16'],
  ['v_cvt_pknorm_u16_f16', 'v_cvt_pk_norm_u16_f16'],
  ['s_inst_prefetch',      's_set_inst_prefetch_distance'],
  ['v_dot2c_f32_f16',      'v_dot2acc_f32_f16'],
  ['v_fmac_legacy_f32',    'v_fmac_dx9_zero_f32'],
  ['v_fma_legacy_f32',     'v_fma_dx9_zero_f32'],
];

const widthOf = ({ accessBytes }: Opcode): number => accessBytes * 8;

/** gfx11 names an access by its type: `global_load_ubyte_d16_hi` becomes `global_load_d16_hi_u8`. */
function gfx11Move(opcode: Opcode): string {
  return opcode.name.replace(/_(?:([us]?)(?:byte|short)|dword(?:x\d+)?)(_d16(?:_hi)?)?$/, (_, sign, half = '') => {
    return `${half}_${sign === 'u' ? 'u' : sign === 's' ? 'i' : 'b'}${widthOf(opcode)}`;
  });
}

function gfx11Atomic(opcode: Opcode): string {
  return opcode.name.replace(/(?<=atomic_)(?:([fsu])(?=min|max|cmp))?([a-z]+)(?:_x2)?$/, (_, sign, operation) => {
    const type = sign === 's' ? 'i' : (sign ?? (/add|sub|inc|dec/.test(operation) ? 'u' : 'b'));
    return `${operation}_${type}${widthOf(opcode)}`;
  });
}

const gfx11Lds = ({ name }: Opcode): string =>
  name
    .replace('_read', '_load')
    .replace(/_write|_wr(?=xchg)/, '_store')
    .replace('2st64_', '_2addr_stride64_')
    .replace(/(?<=load|store|xchg)2_/, '_2addr_');

function gfx11Name(opcode: Opcode): string {
  const { name } = opcode;
  if (name.startsWith('ds_')) return gfx11Lds(opcode);
  if (opcode.accessBytes > 0) return name.includes('_atomic_') ? gfx11Atomic(opcode) : gfx11Move(opcode);
  const renamed = GFX11_NAMES.find((row) => row[0] === name);
  return (
    renamed?.[1] ??
    name
      .replace('n1_', '_not0_')
      .replace(/(?<=and|or)n2_/, '_not1_')
      .replace('_tru_', '_t_')
  );
}

/** Worked out on demand, to keep start-up short. A caller that needs it for every instruction keeps the result. */
export function mnemonicOf(opcode: Opcode, generation: Generation): string {
  const addition = ADDITIONS.find((row) => row[0] === opcode.name);
  if (addition && generation !== Generation.Gfx9) {
    return addition[generation < Generation.Gfx8 ? 1 : generation === Generation.Gfx8 ? 2 : 3];
  }
  return generation >= Generation.Gfx11 ? gfx11Name(opcode) : opcode.name;
}
