// Division, remainder and conversions at 32 and 64 bits, bit for bit, on seeded operands weighted to the edges. The
// interpreter's results come from BigInt and from JavaScript's own floats.
// Usage: node test/support/bundled.js test/fuzz/operands.js [--count N] [--mcpu A,B] [--only TEXT]
import { parseLaunch } from '../../lib/run/launch/launch.ts';
import { Interpreter } from '../../lib/run/interpreter/index.ts';
import { tallyOutputs } from '../../lib/run/difference.ts';
import { sourceOf } from '../../pipelines/run-ir.ts';
import { corpusFlags } from '../support/corpus.js';
import { engineAt, GENERATIONS } from '../support/run.js';
import { Random } from './random.js';

const BATCH = 8192;
const flags = corpusFlags({ count: '1000000', mcpu: GENERATIONS.join() });

const INTEGERS = ['i32', 'i64'];
const FLOATS = ['float', 'double'];
const bitsOf = (type) => (type === 'i32' || type === 'float' ? 32 : 64);
const each = (ops, froms, tos) =>
  ops.flatMap((op) => froms.flatMap((from) => (tos ?? [from]).map((to) => `${op} ${from} ${to}`)));

const CASES = [
  ...each(['udiv', 'urem', 'sdiv', 'srem'], INTEGERS),
  ...each(['fdiv', 'frem'], FLOATS),
  ...each(['uitofp', 'sitofp'], INTEGERS, FLOATS),
  ...each(['fptoui', 'fptosi'], FLOATS, INTEGERS),
];

const kernelOf = (op, from, to) => `
  define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
    %local = call i32 @llvm.amdgcn.workitem.id.x()
    %group = call i32 @llvm.amdgcn.workgroup.id.x()
    %first = shl i32 %group, 8
    %id = add i32 %first, %local
    %a.at = getelementptr [2 x i64], ptr addrspace(1) %in, i32 %id, i32 0
    %b.at = getelementptr [2 x i64], ptr addrspace(1) %in, i32 %id, i32 1
    %a = load ${from}, ptr addrspace(1) %a.at
    %b = load ${from}, ptr addrspace(1) %b.at
    %result = ${op} ${from} %a${from === to ? ', %b' : ` to ${to}`}
    %at = getelementptr ${to}, ptr addrspace(1) %out, i32 %id
    store ${to} %result, ptr addrspace(1) %at
    ret void
  }
  declare i32 @llvm.amdgcn.workitem.id.x()
  declare i32 @llvm.amdgcn.workgroup.id.x()`;

const view = new DataView(new ArrayBuffer(8));

/** Those for which the operation is defined. A third of the dividends are next to a multiple of the divisor. */
function operandsOf(random, op, from, to) {
  const bits = bitsOf(from);
  for (;;) {
    if (FLOATS.includes(from)) {
      const a = random.float(bits);
      view.setBigUint64(0, a << BigInt(64 - bits));
      const value = Math.trunc(bits === 32 ? view.getFloat32(0) : view.getFloat64(0));
      const [least, limit] = op === 'fptosi' ? [-(2 ** (bitsOf(to) - 1)), 2 ** (bitsOf(to) - 1)] : [0, 2 ** bitsOf(to)];
      if (from === to || (value >= least && value < limit)) return [a, random.float(bits)];
    } else {
      const b = random.integer(bits);
      const any = random.integer(bits);
      const a = b && random.chance(0.33) ? BigInt.asUintN(bits, any - (any % b) - BigInt(random.below(2))) : any;
      if (b && !(a === 1n << BigInt(bits - 1) && BigInt.asIntN(bits, b) === -1n)) return [a, b];
    }
  }
}

async function faultOf(op, from, to) {
  const ir = kernelOf(op, from, to);
  const processors = flags.mcpu.split(',');
  const engines = await Promise.all(processors.map((mcpu) => engineAt('machine', ir, { mcpu })));
  const reference = new Interpreter(sourceOf(ir, { mcpu: processors[0] }));
  const random = new Random(1);
  const args = [
    { type: `u${bitsOf(to)}`, length: BATCH },
    { type: 'u64', file: 'operands' },
  ];
  for (let done = 0; done < flags.count; done += BATCH) {
    const operands = BigUint64Array.from(random.list(BATCH, () => operandsOf(random, op, from, to)).flat());
    const launch = parseLaunch({ grid: [BATCH], workgroup: [256], args }, () => new Uint8Array(operands.buffer));
    const expected = reference.run(launch);
    for (const [index, engine] of engines.entries()) {
      const { difference, skippedBytes } = tallyOutputs(
        expected,
        engine.run(launch, { strict: true, checks: done === 0 }),
      );
      if (skippedBytes) return 'some results are undefined';
      if (!difference) continue;
      const item = Math.floor((8 * difference.offset) / bitsOf(to));
      return `${processors[index]}: of 0x${operands[2 * item].toString(16)} and 0x${operands[2 * item + 1].toString(16)}, ${difference.text}`;
    }
  }
  return undefined;
}

for (const title of flags.sample(CASES)) {
  const fault = await faultOf(...title.split(' '));
  console.log(`${title}: ${fault ?? `exact on ${flags.count} operands`}`);
  if (fault) process.exitCode = 1;
}
