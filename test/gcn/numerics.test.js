// Values that compilers have got wrong, run as machine code on every generation. Operands come from memory, so that
// nothing is folded: once at a uniform address, and once at each lane's own.
import t from 'tap';
import { GENERATIONS, runIr } from '../support/run.js';

const STORED_AS = { float: 'f32', double: 'f64', i32: 'u32', i64: 'u64' };
const [TWO_64, TWO_128] = [2n ** 64n, 2n ** 128n];
const [A, B, C] = [TWO_128 - 3n, TWO_128 - TWO_64 + 0xffffffffn, TWO_128 - 1n];
const halvesOf = (wide) => [wide % TWO_64, (wide % TWO_128) / TWO_64].map(String);

const narrowed = (op, bits) => `
  %x = and i32 %a0, ${2 ** bits - 1}
  %y = and i32 %a1, ${2 ** bits - 1}
  %r = ${op} i32 %x, %y`;

const widened = (op) => `
  %x = zext i32 %a0 to i64
  %y = zext i32 %a1 to i64
  %r = ${op} i64 %x, %y`;

const joined = (name, low) => `
  %${name}.low = zext i64 %a${low} to i128
  %${name}.top = zext i64 %a${low + 1} to i128
  %${name}.high = shl i128 %${name}.top, 64
  %${name} = or i128 %${name}.low, %${name}.high`;

const CARRY = `
  %first = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a0, i32 %a1)
  %sum = extractvalue { i32, i1 } %first, 0
  %second = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %sum, i32 %a2)
  %carry0 = extractvalue { i32, i1 } %first, 1
  %carry1 = extractvalue { i32, i1 } %second, 1
  %carry = or i1 %carry0, %carry1
  %r = zext i1 %carry to i32`;

const HALVES = `
  %step = bitcast i32 %a0 to <2 x half>
  br label %loop
loop:
  %total = phi <2 x half> [ zeroinitializer, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %count, %loop ]
  %next = fadd <2 x half> %total, %step
  %count = add i32 %i, 1
  %more = icmp ult i32 %count, %a1
  br i1 %more, label %loop, label %end
end:
  %r = bitcast <2 x half> %next to i32`;

const FREM = '%r = frem float %a0, %a1';
const TINY_REMAINDER = Math.fround(1e30) % Math.fround(1e-30);

/** A name, the operands' type, the code from `%a0`... to `%r`, the result's type, the operands, the result. */
// prettier-ignore
const CASES = [
  ['frem of a large quotient',  'float',  FREM, 'float', [1e10, 3],     [1]],
  ['frem of a vast quotient',   'float',  FREM, 'float', [1e30, 1e-30], [TINY_REMAINDER]],
  ['frem by infinity',          'float',  FREM, 'float', [1, 'inf'],    [1]],
  ['frem to a negative zero',   'float',  FREM, 'float', [-4, 2],       ['-0']],
  ['frem of a negative zero',   'float',  FREM, 'float', ['-0', 1],     ['-0']],
  ['a double to i1',            'double', '%b = fptoui double %a0 to i1\n%r = zext i1 %b to i32', 'i32', [1.5], [1]],
  ['a negative double to u64',  'double', '%r = fptoui double %a0 to i64', 'i64', [-0.5], ['0']],
  ['a 24-bit quotient',         'i32',    narrowed('udiv', 24), 'i32', [0xe3170d, 0xc32],    [4766]],
  ['a 24-bit quotient of 0',    'i32',    narrowed('udiv', 24), 'i32', [0xbf2758, 0xbf2759], [0]],
  ['the largest quotient',      'i32',    '%r = udiv i32 %a0, %a1', 'i32', [0xffffffff, 1], [0xffffffff]],
  ['a remainder by 1',          'i32',    '%r = urem i32 %a0, %a1', 'i32', [0xfffffffd, 1], [0]],
  ['that quotient, widened',    'i32',    widened('udiv'), 'i64', [0xffffffff, 1], ['4294967295']],
  ['that remainder, widened',   'i32',    widened('urem'), 'i64', [0xfffffffd, 1], ['0']],
  ['a double to half',          'double', '%h = fptrunc double %a0 to half\n%b = bitcast half %h to i16\n%r = zext i16 %b to i32',
                                          'i32', [1 + 2 ** -11 + 2 ** -30], [0x3c01]],
  ['a carry before a carry-in', 'i32',    CARRY, 'i32', [0xffffffff, 1, 0], [1]],
  ['i128 a * b + c',            'i64',    `${joined('x', 0)}${joined('y', 2)}${joined('z', 4)}\n%p = mul i128 %x, %y\n%r = add i128 %p, %z`,
                                          'i128', [A, B, C].flatMap(halvesOf), halvesOf(A * B + C)],
  ['pairs of halves in a loop', 'i32',    HALVES, 'i32', [0x3c00, 4], [0x4400]],
];

const kernelOf = ([, type, code, resultType, operands], index) => `
define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) noalias %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
${operands
  .map(
    (_, i) =>
      `%p${i} = getelementptr [8 x ${type}], ptr addrspace(1) %in, i32 ${index}, i32 ${i}\n%a${i} = load ${type}, ptr addrspace(1) %p${i}`,
  )
  .join('\n')}
${code}
  store ${resultType} %r, ptr addrspace(1) %out
  ret void
}`;

for (const row of CASES) {
  const [name, type, , resultType, operands, expected] = row;
  const args = [
    { type: STORED_AS[resultType] ?? 'u64', length: expected.length },
    { type: STORED_AS[type], buffer: operands },
  ];
  const results = [];
  for (const mcpu of GENERATIONS) {
    for (const index of ['0', '%id']) {
      const [out] = Object.values(await runIr(kernelOf(row, index), { grid: [1], workgroup: [1], args }, { mcpu }));
      results.push(resultType === 'float' ? out.map((value) => (value === '-0' ? value : Math.fround(value))) : out);
    }
  }
  t.strictSame(results, Array(results.length).fill(expected), name);
}
