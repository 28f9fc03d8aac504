import t from 'tap';
import { Module } from '../../lib/ir/module.ts';
import { readElf } from '../../lib/object/elf-reader.ts';
import { OPCODES } from '../../lib/r600/isa/opcodes.ts';
import { Alu, AluControl, Operand, Select } from '../../lib/r600/isa/program.ts';
import { clauseFault } from '../../lib/r600/isa/rules.ts';
import { resolveTarget } from '../../lib/target/resolve.ts';
import { compile } from '../../pipelines/compile.ts';
import { run } from '../../pipelines/run.ts';
import { check } from '../fuzz/check.js';
import { generate } from '../fuzz/generate.js';
import { compareIr, runIr } from '../support/run.js';

const on = (mcpu) => ({ march: 'r600', mcpu });
const kernel = (body, parameters = '') => `define amdgpu_kernel void @k(ptr addrspace(1) %out${parameters}) {
  %id = call i32 @llvm.r600.read.tidig.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  ${body}
  ret void
}
declare i32 @llvm.r600.read.tidig.x()`;
const launchOf = (items, ...args) => ({ grid: [items], workgroup: [items], args });

const DIVIDE = kernel('%q = fdiv float %a, %b\n store float %q, ptr addrspace(1) %out', ', float %a, float %b');

t.test('arguments come from the constant cache, and results are forwarded', async (t) => {
  const { output } = await compile(DIVIDE, on('redwood'));
  t.match(output, /RECIP_IEEE \* T\d+\.[XYZW], KC0\[2\]\.W/);
  t.match(output, /MUL_IEEE \* T\d+\.X, KC0\[2\]\.Z, PS/);
});

t.test('an object has its settings, and runs', async (t) => {
  const { output } = await compile(DIVIDE, { ...on('cayman'), filetype: 'obj' });
  const config = readElf(output).sections.find(({ name }) => name === '.AMDGPU.config');
  t.same([...new Uint32Array(Uint8Array.from(config.bytes).buffer)], [166100, 2, 165900, 0, 166120, 0]);
  const args = [{ type: 'f32', length: 1 }, ...[3, 4].map((value) => ({ type: 'f32', value }))];
  t.same((await run(output, launchOf(1, ...args))).buffers, { 0: [0.75] });
});

t.test('fma rounds once without an instruction, and frem is exact', async (t) => {
  const result = async (operation, ...values) => {
    const ir = kernel(`%r = ${operation}\n store float %r, ptr addrspace(1) %out`, ', float %a, float %b, float %c');
    const args = values.map((value) => ({ type: 'f32', value }));
    return Math.fround((await runIr(ir, launchOf(1, { type: 'f32', length: 1 }, ...args), on('redwood')))[0][0]);
  };
  t.equal(
    await result('call float @llvm.fma.f32(float %a, float %b, float %c)', 1 + 2 ** -23, 1 - 2 ** -23, -1),
    -(2 ** -46),
  );
  t.equal(await result('frem float %a, %b', 1e10, 3, 0), 1);
  t.equal(await result('frem float %a, %b', 1e-40, 3, 0), 0);
});

t.test('float functions keep their documented bounds', async (t) => {
  const spread = (least, most) =>
    Array.from({ length: 500 }, (_, i) => Math.fround(least + ((most - least) * (i + 0.37)) / 500));
  const ulpOf = (value) => 2 ** (Math.floor(Math.log2(Math.abs(value))) - 23);
  // prettier-ignore
  const rows = [
    ['exp',   Math.exp,       spread(-87, 88),  (x, y) => 5 * ulpOf(y)],
    ['exp10', (x) => 10 ** x, spread(-37, 38),  (x, y) => 5 * ulpOf(y)],
    ['log',   Math.log,       spread(0, 40),    (x, y) => 3 * ulpOf(y)],
    ['log10', Math.log10,     spread(0, 1e9),   (x, y) => 3 * ulpOf(y)],
    ['sin',   Math.sin,       spread(-20, 20),  (x, y) => ulpOf(y) + Math.abs(x) * 2 ** -23],
  ];
  for (const [name, exact, inputs, boundOf] of rows) {
    const ir = kernel(`%x = load float, ptr addrspace(1) %at
      %y = call float @llvm.${name}.f32(float %x)
      store float %y, ptr addrspace(1) %at`);
    const { 0: results } = await runIr(ir, launchOf(inputs.length, { type: 'f32', buffer: inputs }), on('redwood'));
    t.same(
      inputs.filter((x, i) => !(Math.abs(Math.fround(results[i]) - exact(x)) <= boundOf(x, exact(x)))),
      [],
      name,
    );
  }
});

t.test('deep branches take a separate PUSH only on chips with the bug', async (t) => {
  const levels = [0, 1, 2, 3, 4, 5].map(
    (i) =>
      `%c${i} = icmp ugt i32 %id, ${i}\n br i1 %c${i}, label %b${i}, label %end\nb${i}: store volatile i32 ${i + 1}, ptr addrspace(1) %at`,
  );
  const ir = kernel(`${levels.join('\n')}\n br label %end\nend:`);
  t.match((await compile(ir, on('redwood'))).output, /\tPUSH @/);
  t.notMatch((await compile(ir, on('cypress'))).output, /\tPUSH @/);
  t.same(await runIr(ir, launchOf(8, { type: 'i32', length: 8 }), on('redwood')), { 0: [0, 1, 2, 3, 4, 5, 6, 6] });
});

t.test('lanes leave two loops at once, and the others go on after them', async (t) => {
  const ir = kernel(`br label %outer
    outer: %i = phi i32 [ 0, %0 ], [ %next, %latch ]
      br label %inner
    inner: %j = phi i32 [ 0, %outer ], [ %more, %step ]
      %sum = add i32 %i, %j
      %found = icmp eq i32 %sum, %id
      br i1 %found, label %end, label %step
    step: %more = add i32 %j, 1
      %again = icmp ult i32 %more, 2
      br i1 %again, label %inner, label %latch
    latch: %next = add i32 %i, 1
      %round = icmp ult i32 %next, 3
      br i1 %round, label %outer, label %missed
    missed: store i32 %next, ptr addrspace(1) %at
      br label %end
    end:`);
  t.same(await runIr(ir, launchOf(6, { type: 'i32', length: 6 }), on('redwood')), { 0: [0, 0, 0, 0, 3, 3] });
});

t.test('private arrays of either width are indexed', async (t) => {
  for (const length of [20, 300]) {
    const ir = kernel(`%a = alloca [${length} x i32], addrspace(5)
      %p = getelementptr i32, ptr addrspace(5) %a, i32 %id
      store volatile i32 %id, ptr addrspace(5) %p
      %v = load volatile i32, ptr addrspace(5) %p
      store i32 %v, ptr addrspace(1) %at`);
    t.equal(await compareIr(ir, launchOf(20, { type: 'i32', length: 20 }), on('juniper')), '');
  }
});

t.test('what the chip cannot do is an error at its line', async (t) => {
  const refuses = (ir, message, line = 4) => t.rejects(compile(ir, on('redwood')), { message, line });
  await refuses(
    kernel('%s = fadd double %a, %a\n store double %s, ptr addrspace(1) %out', ', double %a'),
    /double arithmetic.*redwood/,
  );
  await refuses(kernel('store i32 0, ptr %p', ', ptr %p'), /flat addressing/);
  await refuses(`define void @f() {\n call void @f()\n ret void\n}\n${kernel('call void @f()')}`, /recursive/, 2);
});

t.test('bundles that the hardware would not take are rejected', (t) => {
  const add = (slot, ...operands) =>
    Object.assign(
      new Alu(
        OPCODES.ADD_INT,
        operands.map(([select, channel]) => new Operand(select, channel)),
        slot,
      ),
      { channel: slot },
    );
  const faultOf = (...bundles) => {
    const locks = [2, 0].map((lines) => ({ bank: 0, first: 0, lines }));
    const clause = {
      kind: 'alu',
      control: AluControl.ALU,
      locks,
      bundles: bundles.map((instructions) => ({ instructions, literals: [] })),
    };
    return clauseFault(clause, resolveTarget(on('redwood'), new Module()));
  };
  const plain = add(0, [1, 0], [2, 0]);
  t.equal(faultOf([plain, add(1, [1, 1], [2, 1])]), undefined);
  t.match(faultOf([plain, add(1, [3, 0], [4, 0])]), /read port/);
  t.match(faultOf([add(0, [128, 0], [129, 0]), add(1, [130, 0], [0, 0])]), /pairs of constants/);
  t.match(faultOf([add(0, [Select.PreviousVector, 0], [0, 0])]), /PV or PS/);
  t.match(faultOf([add(0, [Select.Queue, 0], [0, 0])]), /queue is empty/);
  t.match(faultOf(...Array(129).fill([plain])), /more than 128/);
  t.end();
});

t.test('generated programs give the interpreter’s results', async (t) => {
  for (let seed = 0; seed < 12; seed++) {
    const options = { mcpu: ['redwood', 'cayman', 'cedar'][seed % 3] };
    t.match(await check(generate(seed, options), options), { kind: 'same' }, `seed ${seed}`);
  }
});
