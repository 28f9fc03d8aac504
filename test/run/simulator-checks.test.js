// Each check must pass good code, and fire once the code is damaged.
import t from 'tap';
import { load, run } from '../support/listing.js';

// s[4:7] is a buffer over the argument, v[2:3] its address, and v1, v4 to v7, s8 and s9 are zeros.
const prologue = (processor) => `s_load_dwordx2 s[4:5], s[0:1], ${/tahiti|hawaii/.test(processor) ? 9 : 36}
  s_mov_b32 s6, -1 | s_mov_b32 s7, 0xf000 | s_mov_b64 s[8:9], 0 | s_waitcnt 0 | s_mov_b32 m0, -1 | s_mov_b64 vcc, 0
  v_mov_b32 v2, s4 | v_mov_b32 v3, s5 | ${[1, 4, 5, 6, 7].map((n) => `v_mov_b32 v${n}, 0`).join('\n')} | s_nop 7`;

const LAUNCH = { grid: [2], workgroup: [2], args: [{ type: 'u32', length: 8 }] };

const attempt = (processor, code, options, launch = LAUNCH) =>
  run(load(processor, `${prologue(processor)} | ${code} | s_endpgm`), launch, options);

const LOAD = 'buffer_load_dword v4, off, s[4:7], 0';
const STORE = 'buffer_store_dword v4, off, s[4:7], 0';
const WIDE_STORE = 'buffer_store_dwordx4 v[4:7], off, s[4:7], 0';
const DPP = 'v_mov_b32_dpp v5, v4 row_mirror row_mask:0xf bank_mask:0xf';
const STRICT = true;

// `{good}` is removed to damage the code, and `{good/bad}` is replaced.
// prettier-ignore
const CASES = [
  ['tonga',   `${LOAD} | {s_waitcnt vmcnt(0)} | v_mov_b32 v5, v4`,                                    /missing s_waitcnt vmcnt: v4 is read/],
  ['tonga',   `${LOAD} | flat_load_dword v5, v[2:3] | s_waitcnt vmcnt({1/2}) | v_mov_b32 v4, 0`,      /v4 is overwritten before `buffer_load/],
  ['gfx1030', `${LOAD} | ${STORE.replace('v4', 'v5')} | s_waitcnt vmcnt({0/1}) | v_mov_b32 v5, v4`,   /missing s_waitcnt vmcnt/],
  ['tonga',   's_load_dword s8, s[4:5], 0 | s_load_dword s9, s[4:5], 0 | s_waitcnt lgkmcnt({0/1}) | s_mov_b32 s0, s8', /lgkmcnt\(0\): s8/],
  ['tonga',   'ds_read_b32 v4, v1 | ds_read_b32 v5, v1 | s_waitcnt lgkmcnt({1/2}) | v_mov_b32 v6, v4', /lgkmcnt: v4/],
  ['gfx900',  's_mov_b64 s[8:9], src_shared_base | v_mov_b32 v5, s9 | flat_load_dword v6, v[4:5] | s_waitcnt {lgkmcnt/vmcnt}(0) | v_mov_b32 v7, v6', /lgkmcnt\(0\): v6/],
  ['tahiti',  `${STORE} | {s_waitcnt expcnt(0)} | v_mov_b32 v4, 1`,                                   /missing s_waitcnt expcnt/],
  ['gfx900',  'ds_write_b32 v1, v4 | {s_waitcnt lgkmcnt(0)} | s_barrier',                             /outstanding at a barrier/],
  ['hawaii',  's_load_dword s8, s[4:5], 0 | s_waitcnt 0 | {s_mov_b64 vcc, vcc} | s_cbranch_vccz 0',   /vccz is stale/],
  ['gfx900',  's_mov_b32 vcc_lo, 1 | {s_mov_b64 vcc, vcc} | s_cbranch_vccz 0',                        /half of vcc/],

  ['tahiti',  'v_readfirstlane_b32 s4, v2 | s_nop {3/2} | s_load_dword s8, s[4:5], 0',                /that SMEM reads/],
  ['tahiti',  's_mov_b32 s6, 32 | s_nop {3/2} | s_buffer_load_dword s8, s[4:7], 0',                   /scalar buffer resource/],
  ['tonga',   `v_readfirstlane_b32 s4, v2 | s_nop {4/3} | ${LOAD}`,                                   /that VMEM reads/],
  ['hawaii',  `v_readfirstlane_b32 s4, v2 | s_nop {4/3} | ${LOAD}`,                                   /that VMEM reads/, STRICT],
  ['tonga',   'v_cmp_eq_u32 vcc, 0, v0 | s_branch 1 | s_nop 7 | s_nop {2/1} | v_div_fmas_f32 v4, v4, v4, v4', /vcc of v_div_fmas/],
  ['gfx900',  'v_readfirstlane_b32 s8, v1 | s_nop {3/2} | v_readlane_b32 s9, v4, s8',                 /lane select/],
  ['gfx900',  'v_cmp_eq_u32 vcc, 0, v0 | s_nop {4/3} | v_mov_b32 v4, src_vccz',                       /vccz or execz/, STRICT],
  ['hawaii',  `${WIDE_STORE} | {s_nop 0} | v_mov_b32 v7, 1`,                                          /wide store/],
  ['tonga',   `v_mov_b32 v4, 1 | s_nop {1/0} | ${DPP}`,                                               /VGPR that DPP reads/],
  ['tonga',   `v_cmpx_eq_u32 vcc, 0, v1 | s_nop {4/3} | ${DPP}`,                                      /exec before DPP/],
  ['tahiti',  's_setreg_b32 hwreg(1), s8 | s_nop {1/0} | s_getreg_b32 s9, hwreg(1)',                  /before s_getreg/],
  ['tonga',   's_setreg_b32 hwreg(1), s8 | s_nop {1/0} | s_setreg_b32 hwreg(1), s8',                  /before s_setreg/],
  ['hawaii',  's_setreg_b32 hwreg(1), s8 | s_nop {1/0} | s_setreg_b32 hwreg(1), s8',                  /before s_setreg/, STRICT],
  ['tonga',   's_mov_b32 m0, 0 | {s_nop 0} | s_sendmsg 1',                                            /m0 before a message/],
  ['gfx900',  's_mov_b32 m0, 0 | {s_nop 0} | s_movrels_b32 s8, s9',                                   /m0 before it is an index/],
  ['gfx900',  'global_load_dword v4, v[2:3], off | {s_nop 0} | global_load_dword v2, v1, s[4:5]',     /cannot be replayed/],
  ['gfx900',  'global_load_dword v4, v[2:3], off | {s_nop 0} | global_store_dword v[2:3], v5, off',   /cannot be replayed/],
  ['tahiti',  'v_div_scale_f64 v[4:5], {s[8:9]/vcc}, v[6:7], v[6:7], v[6:7] | s_nop 3 | v_div_fmas_f64 v[4:5], v[4:5], v[4:5], v[4:5]', /unusable/],

  ['gfx1010', `${STORE} | {s_waitcnt_depctr 0xffe3} | s_mov_b32 s4, 0`,                               /overwrites what a vector memory/],
  ['gfx1010', `${STORE} | {v_nop} | s_and_saveexec_b32 s8, -1`,                                       /overwrites what a vector memory/, STRICT],
  ['gfx1010', 's_load_dword s8, s[4:5], 0 | {s_mov_b32 null, 0} | v_readfirstlane_b32 s4, v1',        /SGPR that SMEM reads/],
  ['gfx1010', 's_mov_b32 s8, exec_lo | {s_waitcnt_depctr 0xfffe} | v_cmpx_eq_u32 0, v1',              /overwrites exec/],
  ['gfx1010', `ds_write_b32 v1, v4 | s_branch 0 | {s_waitcnt_vscnt null, 0} | ${LOAD}`,               /between LDS and VMEM/],
  ['gfx1100', 'v_cmpx_eq_u32 0, v1 | {v_mov_b32 v4, v4/v_nop} | v_permlane16_b32 v5, v4, 0, 0',       /before v_permlane/],
  ['gfx1010', 'global_atomic_fmin v[2:3], v4, off | s_nop {2/1} | s_denorm_mode 15',                  /float atomic/],
  ['gfx1100', 'v_rcp_f32 v4, v4 | v_mov_b32 v6, 0 | {s_waitcnt_depctr 0xfff} | v_mov_b32 v5, v4',     /transcendental/],
  ['gfx1100/64', 'v_mov_b32 v4, 1 | s_mov_b64 exec, 1 | v_mov_b32 v5, 1 | {s_waitcnt_depctr 0xfff} | v_or_b32 v6, v4, v5', /both sides/],
  ['gfx1100/64', 'v_cndmask_b32 v4, 0, 1, s[8:9] | s_mov_b64 s[8:9], 1 | {s_waitcnt_depctr 0xfffe} | s_mov_b32 s0, s8', /lane mask/],
  ['gfx1100/64', 'v_cndmask_b32 v4, 0, v1, vcc | v_cmp_eq_u32 vcc, 0, v0 | {s_waitcnt_depctr 0xfffd} | v_cndmask_b32 v4, 0, v1, vcc', /lane mask/],

  ['gfx1010', `s_branch {64/63} | ${'s_nop 0\n'.repeat(64)}`,                                         /offset of 0x3f/],
  ['gfx1010', '{s_nop 1/s_inst_prefetch 1}',                                                          /s_inst_prefetch/],
  ['gfx1010', 'ds_read_b64 v[4:5], v1 offset:{8/4}',                                                  /misaligned LDS/],
  ['gfx1100', 'v_mad_u64_u32 v[4:5], null, {v6/v5}, v6, 0',                                           /must not overlap/, STRICT],
  ['gfx1100', 'v_dual_mov_b32 v4, v1 :: v_dual_mov_b32 v5, {v2/v3}',                                  /one parity/, STRICT],
  ['gfx1100', 'v_mov_b32 v4, 3 | s_mov_b32 s8, {4/1} | scratch_store_b8 v4, v5, s8',                  /carry out of bit 1/],
  ['tahiti',  'v_mov_b32 v4, {0/-4} | ds_write_b32 v4, v5 offset:4',                                  /negative LDS address/],

  ['tonga',   `${STORE} offset:{28/32}`,                                                              /store of 4 bytes out of bounds: offset 32 of argument 0/],
  ['tonga',   `${LOAD} offset:{60/64}`,                                                               /load of 4 bytes out of bounds/],
  ['tonga',   's_mov_b32 m0, {8/4} | ds_write_b32 v1, v4 offset:4',                                   /past m0/],
  ['gfx900',  'ds_write_b32 v1, v4 offset:{32764/32768}',                                             /offset 32768 of LDS/],

  ['tonga',   `{v_mov_b32 v9, 1} | v_mul_f32 v4, 2.0, v9 | ${STORE}`,                                 /a store depends on a register that was never written/],
  ['tonga',   `v_and_b32 v4, {0/1}, v9 | ${STORE}`,                                                   /a store depends/],
  ['gfx1030', 'v_add_nc_u16 v9, 1, 1 | global_store_{short/dword} v[2:3], v9, off',                   /a store depends/],
  ['tonga',   `v_mov_b32 {v7/v6}, v9 | ${WIDE_STORE} | s_nop 0 | v_mov_b32 {v7/v5}, v9 | ${WIDE_STORE}`, /a store depends/],
  ['tonga',   `v_cmp_gt_u32 vcc, {2/1}, v0 | v_cndmask_b32 v4, v9, v1, vcc | ${STORE}`,               /a store depends.*work-item \[1\]/],
  ['tonga',   `v_writelane_b32 v9, s20, 0 | v_writelane_b32 v9, s8, 1 | v_readlane_b32 s9, v9, {1/0} | v_mov_b32 v4, s9 | ${STORE}`, /a store depends/],
  ['gfx1100', 'scratch_store_b32 off, v9, off | v_mov_b32 v4, {v1/v9} | ds_load_b32 v5, v4',          /an access depends/],
  ['tonga',   '{s_mov_b32 s20, 1} | s_cmp_eq_u32 s20, 0 | s_cbranch_scc1 0 | s_cbranch_scc1 1 | s_nop 0', /a branch depends/],
  ['tonga',   's_andn2_b64 s[8:9], s[20:21], exec | s_and_saveexec_b64 s[0:1], {s[8:9]/s[20:21]}',    /exec depends/],

  ['tonga',   's_trap {3/2}',                                                                         /the kernel trapped/],
  ['tonga',   '{s_nop 0/s_branch -1}',                                                                /step limit of 1000/],
  ['tonga',   '{s_nop 0/.long 0xffffffff}',                                                           /unknown opcode: gfx802 has no instruction 0xffffffff/],
  ['tonga',   '{s_nop 0/s_setpc_b64 s[4:5]}',                                                         /jump out of bounds/],
];

for (const [processor, code, report, strictOnly] of CASES) {
  t.test(`${processor}: ${report.source}`, async (t) => {
    const variant = (which) => code.replace(/\{([^/}]*)\/?([^}]*)\}/g, (_, ...choices) => choices[which]);
    const stepLimit = 1000;
    t.doesNotThrow(() => attempt(processor, variant(0), { strict: true, stepLimit }));
    t.throws(() => attempt(processor, variant(1), { strict: strictOnly, stepLimit }), report);
    if (strictOnly) t.doesNotThrow(() => attempt(processor, variant(1)));
  });
}

t.test('hazards of image instructions with scattered addresses', async (t) => {
  const args = [{ type: 'f32', length: 4, image: { width: 1, height: 1 } }];
  const tryCode = (before) => () =>
    attempt(
      'gfx1010',
      `s_load_dwordx8 s[12:19], s[4:5], 0 | s_waitcnt 0 | ${before}
      image_load v4, [v7, v5], s[12:19] dmask:1 dim:SQ_RSRC_IMG_2D`,
      { strict: true },
      { ...LAUNCH, args },
    );
  t.doesNotThrow(tryCode('v_writelane_b32 v6, 0, 0 | s_nop 0'));
  t.throws(tryCode('v_writelane_b32 v6, 0, 0'), /v_writelane before an NSA/);
  t.throws(tryCode('s_clause 1'), /hard clause/);
});

t.test('a report names the instruction, its line and the work-item', async (t) => {
  const code = `k: | s_load_dwordx2 s[0:1], s[0:1], 0x24 | v_lshlrev_b32 v0, 5, v0 | s_waitcnt 0
    global_store_dword v0, v0, s[0:1]`;
  t.throws(() => run(load('gfx900', code), LAUNCH), {
    message:
      'store of 4 bytes out of bounds: offset 32 of argument 0, which has 32 bytes, ' +
      'in `global_store_dword v0, v0, s[0:1]` at k+0x10 (line 5), work-item [1]',
  });
});

t.test('every wave must reach a barrier', async (t) => {
  const code = 'v_readfirstlane_b32 s8, v0 | s_cmp_eq_u32 s8, 64 | s_cbranch_scc1 1 | s_barrier';
  const withItems = (items, options) => () =>
    attempt('tonga', code, options, { ...LAUNCH, grid: [items], workgroup: [items] });
  t.doesNotThrow(withItems(64));
  t.throws(withItems(65), /not every wave reaches the barrier: wave 1 has ended/);
  t.doesNotThrow(withItems(65, { checks: false }));
});

t.test('registers must be declared', async (t) => {
  const tryCode =
    (processor, code, directive = '') =>
    () => {
      const text = `.text | .p2align 8 | k: | ${code} | s_endpgm | .rodata | .amdhsa_kernel k | .amdhsa_next_free_vgpr 4
      .amdhsa_next_free_sgpr 12 | ${directive} | .end_amdhsa_kernel`;
      run(load(processor, text, 'amdhsa'), { grid: [1], workgroup: [1] });
    };
  t.doesNotThrow(tryCode('hawaii', 'v_mov_b32 v3, s13 | s_mov_b64 vcc, 0'));
  t.throws(tryCode('hawaii', 'v_mov_b32 v4, 0'), /v4 is past the declared count of 4 VGPRs/);
  t.throws(tryCode('hawaii', 'v_mov_b32 v3, s14 | s_mov_b64 vcc, 0'), /s14 is past the declared count of 16 SGPRs/);
  t.doesNotThrow(tryCode('gfx1100', 's_nop 0', '.amdhsa_user_sgpr_count 15'));
  t.throws(tryCode('gfx1100', 's_nop 0'), /must preload 16 SGPRs/);
});
