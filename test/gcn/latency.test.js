// Loads that can be in flight together are, and the results stay right.
import t from 'tap';
import { compile } from '../../pipelines/compile.ts';
import { compareIr } from '../support/run.js';
import { lines } from '../support/text.js';

async function eventsIn(ir, mcpu, pattern) {
  return (await compile(ir, { mcpu })).output.match(pattern).join(' ');
}

t.test('no sample is moved, and so waited for, to make room for the next address', async (t) => {
  const ir = `define amdgpu_kernel void @k(ptr addrspace(4) %image, ptr addrspace(1) %out) {
  %words = load <8 x i32>, ptr addrspace(4) %image
  %column = call i32 @llvm.amdgcn.workitem.id.x()
  %row = call i32 @llvm.amdgcn.workitem.id.y()
${lines(3, (i) => `  %i${i} = add i32 %column, ${i}\n  %x${i} = uitofp i32 %i${i} to float`)}
${lines(3, (i) => `  %j${i} = add i32 %row, ${i}\n  %y${i} = uitofp i32 %j${i} to float`)}
${lines(
  9,
  (i) => `  %t${i} = call float @llvm.amdgcn.image.sample.lz.2d.f32.f32(i32 1, float %x${Math.floor(i / 3)},
    float %y${i % 3}, <8 x i32> %words, <4 x i32> zeroinitializer, i1 false, i32 0, i32 0)
  %s${i + 1} = fadd float ${i ? `%s${i}` : '1.0'}, %t${i}`,
)}
  store float %s9, ptr addrspace(1) %out
  ret void
}`;
  t.match(await eventsIn(ir, 'gfx900', /image_sample|vmcnt/g), /^(image_sample ){9}vmcnt/);
});

/** Each step loads the word at `12 * i`, and stores one `distance` bytes further on. */
const updates = (distance) => `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr [32 x i32], ptr addrspace(1) %data, i32 %id
${lines(
  6,
  (i) => `  %from${i} = getelementptr inbounds i8, ptr addrspace(1) %own, i32 ${12 * i}
  %old${i} = load i32, ptr addrspace(1) %from${i}
  %new${i} = mul i32 %old${i}, ${77 + i}
  %to${i} = getelementptr inbounds i8, ptr addrspace(1) %own, i32 ${12 * i + distance}
  store i32 %new${i}, ptr addrspace(1) %to${i}, align 1`,
)}
  ret void
}`;

t.test('a load rises past stores to other offsets, and no further', async (t) => {
  const accesses = /global_load|global_store/g;
  t.match(await eventsIn(updates(0), 'gfx900', accesses), /^(global_load ){6}global_store/);
  t.match(await eventsIn(updates(9), 'gfx900', accesses), /^(global_load global_store ?){6}$/);
  const buffer = Array.from({ length: 96 }, (_, i) => 0x01020304 + 0x1111 * i);
  const launch = { kernel: 'k', grid: [3], workgroup: [3], args: [{ type: 'i32', buffer }] };
  for (const distance of [0, 8, 9, 15, 16, 22]) {
    for (const mcpu of ['gfx900', 'gfx1100']) t.equal(await compareIr(updates(distance), launch, { mcpu }), '');
  }
});
