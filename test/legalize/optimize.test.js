import t from 'tap';
import { spaceOf } from '../../lib/ir/access.ts';
import { Op } from '../../lib/ir/ops.ts';
import { AddressSpace, wordCount } from '../../lib/ir/types.ts';
import { memoryProgram } from '../support/memory-programs.js';
import { buffersAfter, functionAfter, instructionsOf } from '../support/passes.js';

const GLOBAL = 'ptr addrspace(1)';

const optimized = (body) =>
  functionAfter(
    'move-code',
    `declare i32 @llvm.amdgcn.workitem.id.x()
    declare <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32, i32, i32, <8 x i32>, i32, i32)
    define amdgpu_kernel void @k(${GLOBAL} %first, ${GLOBAL} %second, i32 %n) {
    entry:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %a0 = getelementptr [4 x i32], ${GLOBAL} %first, i32 %id
      %a1 = getelementptr i32, ${GLOBAL} %a0, i32 1
      %b0 = getelementptr [4 x i32], ${GLOBAL} %second, i32 %id
      %b1 = getelementptr i32, ${GLOBAL} %b0, i32 1
      ${body}
      ret void
    }`,
  );

const widths = (func, op, space = AddressSpace.Global) =>
  instructionsOf(func, op)
    .filter((access) => spaceOf(access) === space)
    .map((access) => wordCount((op === Op.Load ? access : access.args[1]).type));

t.test('neighbouring accesses merge unless another may come between', async (t) => {
  const load = (index) => `%x${index} = load i32, ${GLOBAL} %a${index}`;
  const store = (index, to) => `store i32 %x${index}, ${GLOBAL} %${to}`;
  const together = optimized([load(0), load(1), store(0, 'b1'), store(1, 'b0')].join('\n'));
  t.same([widths(together, Op.Load), widths(together, Op.Store)], [[2], [2]]);
  t.same(widths(together, Op.Load, AddressSpace.Constant), [4], 'one load of the arguments');
  const apart = optimized([load(0), store(0, 'b0'), load(1), store(1, 'b1')].join('\n'));
  t.same(widths(apart, Op.Load), [1, 1]);
  t.same(widths(apart, Op.Store), [1, 1]);
  const fenced = optimized([load(0), store(0, 'b0'), 'fence release', store(0, 'b1')].join('\n'));
  t.same(widths(fenced, Op.Store), [1, 1]);
  const around = (space) =>
    optimized(
      [load(0), store(0, 'b0'), `store volatile i32 0, ptr addrspace(${space}) null`, store(0, 'b1')].join('\n'),
    );
  t.same(widths(around(3), Op.Store), [2]);
  t.same(widths(around(0), Op.Store), [1, 1]);
  const forwarded = optimized([`store i32 %n, ${GLOBAL} %a0`, load(0), store(0, 'b0')].join('\n'));
  t.same(widths(forwarded, Op.Load), []);
});

t.test('reads shrink to the words that are used', async (t) => {
  const func = optimized(`
    %four = load <4 x i32>, ${GLOBAL} %a0
    %third = extractelement <4 x i32> %four, i32 2
    %texel = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %third, i32 0, <8 x i32> zeroinitializer, i32 0, i32 0)
    %pair = shufflevector <4 x float> %texel, <4 x float> poison, <2 x i32> <i32 1, i32 3>
    store <2 x float> %pair, ${GLOBAL} %b0`);
  t.same(widths(func, Op.Load), [1]);
  t.equal(instructionsOf(func, Op.ImageLoad)[0].imm, 0b1010);
});

t.test('a cycle of phis that nothing uses goes', async (t) => {
  const func = optimized(`
    br label %loop
    loop: %idle = phi i32 [ 0, %entry ], [ %next, %loop ]
    %next = add i32 %idle, %id
    %again = load volatile i1, ${GLOBAL} %a0
    br i1 %again, label %loop, label %end
    end:`);
  t.same(instructionsOf(func, Op.Phi), []);
});

t.test('short pure arms become selects, and chained conditions one branch', async (t) => {
  const blocksWith = (arm) =>
    optimized(`
      %low = icmp ult i32 %id, 9
      br i1 %low, label %test, label %join
      test: %high = icmp ugt i32 %id, %n
      br i1 %high, label %arm, label %join
      arm: %y = ${arm}
      br label %join
      join: %x = phi i32 [ 0, %entry ], [ 0, %test ], [ %y, %arm ]
      store i32 %x, ${GLOBAL} %b0`).blocks.length;
  t.equal(blocksWith('xor i32 %id, %n'), 1);
  t.equal(blocksWith(`load i32, ${GLOBAL} %a0`), 3);
});

t.test('a divisor is inverted outside its loop, and a value is made where it is used', async (t) => {
  const func = optimized(`
    %late = xor i32 %id, 77
    br label %loop
    loop: %x = load volatile i32, ${GLOBAL} %a0
    %quotient = udiv i32 %x, %n
    %again = icmp ne i32 %quotient, 0
    br i1 %again, label %loop, label %end
    end: store i32 %late, ${GLOBAL} %b0`);
  t.equal(instructionsOf(func, Op.Rcp)[0].block, func.blocks[0]);
  const [store] = instructionsOf(func, Op.Store);
  t.equal(store.args[1].block, store.block);
});

t.test('seeded programs keep their results', async (t) => {
  for (let seed = 1; seed <= 60; seed++) {
    const { text, launch } = memoryProgram(seed);
    const options = { mcpu: ['bonaire', 'gfx900', 'gfx1100'][seed % 3] };
    const expected = buffersAfter(undefined, text, launch, options);
    t.same(buffersAfter('move-code', text, launch, options), expected, `seed ${seed}`);
  }
});
