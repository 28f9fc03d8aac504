import t from 'tap';
import { parseLaunch } from '../../lib/run/launch/launch.ts';
import { compile } from '../../pipelines/compile.ts';
import { referenceOf, sourceOf } from '../../pipelines/run-ir.ts';
import { launchOf, modulesOf, PROGRAMS } from '../support/call-programs.js';
import { engineAt, runIr, verdictOf } from '../support/run.js';

const { whole } = modulesOf(PROGRAMS);

for (const mcpu of ['hawaii', 'gfx1100']) {
  t.test(`calls give the interpreter's results on ${mcpu}`, async (t) => {
    const reference = referenceOf(sourceOf(whole, { mcpu }));
    const simulator = await engineAt('machine', whole, { mcpu });
    for (const program of PROGRAMS) {
      const { kind, text, comparedBytes } = await verdictOf(reference, () => simulator, parseLaunch(launchOf(program)));
      t.ok(kind === 'same' && comparedBytes > 0, `${program.name} ${text}`);
    }
  });
}

t.test('a musttail call may keep its frame, unless it may recurse', async (t) => {
  const module = (callee) => `
    define i32 @last(<32 x i32> %filler, i32 %x) { ret i32 %x }
    define i32 @first(<32 x i32> %filler, i32 %x) {
      %r = musttail call i32 @${callee}(<32 x i32> %filler, i32 7)
      ret i32 %r
    }
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {
      %r = call i32 @first(<32 x i32> zeroinitializer, i32 1)
      store i32 %r, ptr addrspace(1) %out
      ret void
    }`;
  const options = { mcpu: 'gfx900', mtriple: 'amdgcn-amd-amdhsa' };
  const launch = { grid: [1], workgroup: [1], args: [{ type: 'i32', length: 1 }] };
  t.same(await runIr(module('last'), launch, options), { 0: [7] });
  await t.rejects(compile(module('first'), options), /musttail call that may recurse.* gfx900/);
});

t.test('a shader that calls has no dispatch to set flat scratch up from', async (t) => {
  const ir = `declare float @g(float)
    define amdgpu_ps float @f(float %a) {
      %r = call float @g(float %a)
      ret float %r
    }`;
  const { output } = await compile(ir, { mcpu: 'gfx900', mtriple: 'amdgcn-amd-amdhsa', verify: true });
  t.match(output, /s_swappc_b64/);
  t.notMatch(output, /flat_scratch_lo/);
});
