// Each kind of selection rule: the instruction is chosen, and the code gives the interpreter's results.
import t from 'tap';
import { compile } from '../../pipelines/compile.ts';
import { compareIr } from '../support/run.js';

// prettier-ignore
const EDGES = [
  0, 1, -1, 2, 5, 6, -6, -7, 0x7fff, 0x8000, 0xffff, 0x7fffff, 0x800000, 0x1234567, 0x7fffffff, -0x80000000,
  0x3f800000, 0x3f000000, 0x40490fdb, -0x40800000, 0x7f800000, 0x7fc00000, -0x3d000000, 0x3c004200, -0x43ff8400, 0x10001,
];
const LANES = 64;
const DATA = Array.from({ length: 4 * LANES }, (_, i) => EDGES[(7 * i + (i >> 5)) % EDGES.length]);

const LAUNCH = {
  kernel: 'k',
  grid: [LANES],
  workgroup: [LANES],
  args: [
    { type: 'i32', length: LANES },
    { type: 'i32', buffer: DATA },
    { type: 'i32', value: 12 },
    { type: 'i32', value: 5 },
  ],
};

/** `body` makes `%r` from the lane's `%a`, `%b`, `%c`, their views as floats and halves, and the uniform `%s` and `%t`. */
const kernel = (body) => `
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %s, i32 %t) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %all = load <4 x i32>, ptr addrspace(1) %from
  ${['a', 'b', 'c']
    .map(
      (name, index) => `
  %${name} = extractelement <4 x i32> %all, i32 ${index}
  %${name}.f = bitcast i32 %${name} to float
  %${name}.s = trunc i32 %${name} to i16
  %${name}.pair = bitcast i32 %${name} to <2 x half>
  %${name}.low = extractelement <2 x half> %${name}.pair, i32 0
  %${name}.high = extractelement <2 x half> %${name}.pair, i32 1`,
    )
    .join('')}
  ${body.replaceAll('; ', '\n  ')}
  store i32 %r, ptr addrspace(1) %to
  br label %exit
exit:
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.umin.i32(i32, i32)
declare i16 @llvm.smin.i16(i16, i16)
declare i16 @llvm.sadd.sat.i16(i16, i16)
declare float @llvm.sqrt.f32(float)
declare float @llvm.minnum.f32(float, float)
declare float @llvm.maxnum.f32(float, float)
declare <2 x half> @llvm.ceil.v2f16(<2 x half>)`;

const FLOAT_RESULT = '; %r = bitcast float %x to i32';
const LOAD_RESULT = '; %p = getelementptr i32, ptr addrspace(1) %middle, i64 %i; %r = load i32, ptr addrspace(1) %p';
const MIDDLE = '%middle = getelementptr i32, ptr addrspace(1) %in, i32 128; ';
const bounded = (low, high) =>
  `%y = fmul float %a.f, 0.75; %m = call float @llvm.maxnum.f32(float %y, float ${low})` +
  `; %x = call float @llvm.minnum.f32(float %m, float ${high})${FLOAT_RESULT}`;

/** What the rule does; by processor, what its assembly must match; the body; and what the assembly must not match. */
const CASES = [
  [
    'a long left rotation is two whole shifts',
    { tahiti: /v_lshl_b64/, gfx1100: /v_lshlrev_b64/ },
    '%two = shufflevector <4 x i32> %all, <4 x i32> poison, <2 x i32> <i32 0, i32 1>' +
      '; %x = bitcast <2 x i32> %two to i64; %n = zext i32 %c to i64' +
      '; %y = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 %n); %z = lshr i64 %y, 16; %r = trunc i64 %z to i32',
    /v_cndmask/,
  ],
  [
    'a signed index is scaled and added in one step',
    { gfx900: /v_mad_i64_i32/, gfx1100: /v_mad_i64_i32/, tonga: /v_mad_i64_i32/ },
    `${MIDDLE}%n = srem i32 %a, 100; %i = sext i32 %n to i64${LOAD_RESULT}`,
  ],
  [
    'so is a 64-bit index',
    { gfx900: /v_mad_u64_u32[^]*v_lshl_add_u32/ },
    `${MIDDLE}%w = zext i32 %id to i64; %u = sext i32 %s to i64; %i = sub i64 %u, %w${LOAD_RESULT}`,
  ],
  [
    'a wide sum that is only truncated needs no carry',
    { gfx1100: /v_add3_u32/ },
    '%n = add i32 %a, %b; %w = zext i32 %n to i64; %u = sext i32 %s to i64; %x = add i64 %u, %w' +
      '; %r = trunc i64 %x to i32',
    /v_add_co/,
  ],
  ['a product absorbs a sum', { gfx1100: /v_mad_u64_u32/ }, '%m = mul i32 %a, %b; %r = add i32 %m, %c'],
  [
    'a 24-bit product needs no masks',
    { gfx900: /v_mad_u32_u24/ },
    '%x = and i32 %a, 16777215; %y = and i32 %b, 16777215; %m = mul i32 %x, %y; %r = add i32 %m, %c',
    /0xffffff\b/,
  ],
  [
    'nor sign extensions',
    { tahiti: /v_mul_i32_i24/ },
    '%l = shl i32 %a, 8; %x = ashr i32 %l, 8; %y = ashr i32 %b, 9; %r = mul i32 %x, %y',
    /v_bfe/,
  ],
  ['a signed division takes the smallest multiplier', { gfx900: /0x2aaaaaab/ }, '%r = sdiv i32 %a, 6'],
  [
    'the scalar unit shifts and adds, and tests a bit',
    { gfx900: /^(?=[^]*s_lshl3_add_u32)(?=[^]*s_bitcmp0_b32)/ },
    '%l = shl i32 %s, 3; %x = add i32 %l, %t; %m = and i32 %s, 4; %z = icmp eq i32 %m, 0' +
      '; %y = select i1 %z, i32 %t, i32 %x; %r = xor i32 %y, %a',
  ],
  [
    'a scalar load takes an offset register',
    { gfx900: /s_load_dword s\d+, s\[\d+:\d+\], s\d+/, gfx1100: /s_load_b32 s\d+, s\[\d+:\d+\], s\d+/ },
    '%i = and i32 %s, 255; %p = getelementptr i32, ptr addrspace(1) %in, i32 %i; %r = load i32, ptr addrspace(1) %p',
  ],
  ['all arguments come in one load', { gfx900: /s_load_dwordx/ }, '%r = add i32 %a, %s', /s_load[^]*s_load[^]*s_load/],
  [
    'lanes that end are turned off by their comparisons',
    { tahiti: /v_cmpx[^]*v_cmpx/, gfx1010: /v_cmpx[^]*v_cmpx/, gfx1100: /v_cmpx[^]*v_cmpx/ },
    '%x = icmp sgt i32 %a, 1000; %y = fcmp olt float %b.f, 0.0; %z = or i1 %x, %y' +
      '; br i1 %z, label %exit, label %rest; rest:; %r = add i32 %c, 1',
  ],
  [
    'a switch with no default becomes selects',
    { gfx900: /v_cndmask/ },
    '%k = and i32 %a, 1; switch i32 %k, label %never [i32 0, label %zero i32 1, label %one]; never:; unreachable' +
      '; zero:; br label %join; one:; br label %join; join:; %r = phi i32 [%b, %zero], [%c, %one]',
    /exec/,
  ],
  [
    'a bound below and above is a median',
    { gfx900: /v_med3_i32/ },
    '%m = call i32 @llvm.smax.i32(i32 %a, i32 0); %r = call i32 @llvm.umin.i32(i32 %m, i32 65535)',
  ],
  [
    'gfx11 joins any min and max',
    { gfx1100: /v_maxmin_i32/ },
    '%m = call i32 @llvm.smax.i32(i32 %a, i32 %b); %r = call i32 @llvm.smin.i32(i32 %m, i32 %c)',
  ],
  ['float bounds', { gfx900: /v_med3_f32/, gfx1100: /v_maxmin_f32/ }, bounded('-1.0', '2.0')],
  ['bounds of 0 and 1 are a modifier', { gfx900: /v_mul_f32.* clamp/ }, bounded('0.0', '1.0')],
  [
    'a double is scaled by a power of two',
    { gfx900: /v_ldexp_f64/ },
    `%d = fpext float %a.f to double; %m = fmul double %d, -1024.0; %x = fptrunc double %m to float${FLOAT_RESULT}`,
  ],
  [
    'high halves are read in place, and results packed',
    { tonga: /v_ceil_f16_sdwa/, gfx900: /v_ceil_f16_sdwa[^]*v_pack_b32_f16/, gfx1100: /v_ceil_f16.*\.h/ },
    '%x = call <2 x half> @llvm.ceil.v2f16(<2 x half> %a.pair); %r = bitcast <2 x half> %x to i32',
  ],
  [
    'and compared and selected',
    { gfx1030: /v_cmp_lt_f16_sdwa/, gfx1100: /v_cndmask_b16/ },
    '%z = fcmp olt half %a.high, %b.low; %h = select i1 %z, half %c.high, half %a.low' +
      '; %x = bitcast half %h to i16; %r = zext i16 %x to i32',
  ],
  [
    'a float operation widens its halves',
    { gfx1030: /v_fma_mix_f32/, gfx1100: /v_fma_mix_f32/ },
    '%u = fpext half %a.high to float; %m = fmul float %u, 3.0; %v = fpext half %b.low to float' +
      `; %x = fsub float %m, %v${FLOAT_RESULT}`,
    /v_cvt_f32_f16/,
  ],
  [
    '16-bit integers are compared without extension',
    { gfx900: /v_cmp_lt_i32_sdwa/, gfx1100: /v_cmp_lt_i16/ },
    '%z = icmp slt i16 %a.s, %b.s; %r = select i1 %z, i32 %c, i32 %a',
    /v_bfe/,
  ],
  [
    'and saturate natively',
    { gfx900: /v_pk_add_i16.* clamp/, gfx1100: /v_pk_min_i16/ },
    '%m = call i16 @llvm.smin.i16(i16 %a.s, i16 %c.s); %x = call i16 @llvm.sadd.sat.i16(i16 %m, i16 %b.s)' +
      '; %r = sext i16 %x to i32',
  ],
  [
    'a comparison is inverted to shorten its select',
    { gfx1100: /v_cmp_nlt_f32/ },
    '%z = fcmp olt float %a.f, %b.f; %r = select i1 %z, i32 7, i32 %c',
  ],
  [
    'a root of a sum with a constant needs no scaling',
    { gfx900: /v_sqrt_f32/ },
    `%m = fsub float 1.0, %a.f; %x = call float @llvm.sqrt.f32(float %m)${FLOAT_RESULT}`,
    /v_mul_f32/,
  ],
  [
    'the arms of a loop share one reciprocal of an invariant divisor',
    { gfx900: /v_rcp/ },
    '%d = or i32 %c, 1; br label %loop; loop:; %i = phi i32 [0, %entry], [%next, %latch]' +
      '; %sum = phi i32 [%a, %entry], [%r, %latch]; %z = icmp slt i32 %sum, %b; br i1 %z, label %low, label %high' +
      '; low:; %q = udiv i32 %sum, %d; br label %latch; high:; %m = urem i32 %sum, %d; br label %latch' +
      '; latch:; %r = phi i32 [%q, %low], [%m, %high]; %next = add i32 %i, 1; %more = icmp ult i32 %next, %t' +
      '; br i1 %more, label %loop, label %done; done:',
    /v_rcp[^]*v_rcp/,
  ],
  [
    'two tests for NaN are one',
    { gfx900: /v_cmp_u_f32/ },
    '%x = fcmp uno float %a.f, 0.0; %y = fcmp uno float %b.f, 0.0; %z = or i1 %x, %y; %r = zext i1 %z to i32',
    /v_cmp[^]*v_cmp/,
  ],
  [
    'an element of two words is shifted out',
    { gfx900: /v_lshrrev_b64/ },
    '%v = load <4 x i16>, ptr addrspace(1) %from; %i = and i32 %c, 3; %x = extractelement <4 x i16> %v, i32 %i' +
      '; %r = zext i16 %x to i32',
  ],
  [
    'a relaxed atomic that changes nothing is a load',
    { gfx900: /global_load_dword .* glc/ },
    '%r = atomicrmw or ptr addrspace(1) %from, i32 0 syncscope("agent") monotonic',
    /global_atomic/,
  ],
];

for (const [name, expectations, body, unwanted] of CASES) {
  await t.test(name, async (t) => {
    const ir = kernel(body);
    for (const [mcpu, wanted] of Object.entries(expectations)) {
      const { output } = await compile(ir, { mcpu });
      const code = output.slice(0, output.indexOf('s_endpgm'));
      t.match(code, wanted, `${mcpu} selects it`);
      if (unwanted) t.notMatch(code, unwanted, `${mcpu} leaves nothing over`);
      t.equal(await compareIr(ir, LAUNCH, { mcpu }), '', `${mcpu} runs it`);
    }
  });
}
