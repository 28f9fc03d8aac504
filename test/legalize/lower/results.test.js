// Lowering keeps the meaning of every kind of type and operation.
import t from 'tap';
import { differenceOf, kernelOf } from '../../support/lowering.js';

const HSA = 'amdgcn-amd-amdhsa';
const TARGETS = [
  { mcpu: 'tahiti' },
  { mcpu: 'tonga', mtriple: HSA },
  { mcpu: 'gfx900', mtriple: HSA },
  { mcpu: 'gfx1100' },
];
const WITH_FLAT = TARGETS.slice(1);

let turn = 0;

/** Cases take turns with the targets, unless LOWERING_ALL asks for every pair. */
function check(t, name, body, rest = '', targets = TARGETS) {
  for (const options of process.env.LOWERING_ALL ? targets : [targets[turn++ % targets.length]]) {
    let difference;
    try {
      difference = differenceOf(kernelOf(body, rest), options);
    } catch (error) {
      difference = error.stack;
    }
    t.equal(difference, '', `${name} on ${options.mcpu}`);
  }
}

const words = (text) => text.split(' ');
const elementOf = (type) => type.replace(/<\d+ x (.*)>/, '$1');
const shaped = (type, element) => type.replace(elementOf(type), element);
const FLOATS = { half: 'f16', float: 'f32', double: 'f64' };
const suffixOf = (type) =>
  `${type.replace(/<(\d+).*|.*/, (_, n) => (n ? `v${n}` : ''))}${FLOATS[elementOf(type)] ?? elementOf(type)}`;
const splat = (type, value) => (type.startsWith('<') ? `splat (${elementOf(type)} ${value})` : value);

const load = (name, type, offset, align = 4) => `
  %${name}.at = getelementptr inbounds i8, ptr addrspace(1) %in, i32 ${offset}
  %${name} = load ${type}, ptr addrspace(1) %${name}.at, align ${align}`;

const store = (name, type, offset, align = 4) => `
  %${name}.to${offset} = getelementptr inbounds i8, ptr addrspace(1) %out, i32 ${offset}
  store ${type} %${name}, ptr addrspace(1) %${name}.to${offset}, align ${align}`;

/** Integers come by truncation, so that the bits above them are not zero. */
const operand = (name, type, offset) =>
  /^i\d+$/.test(type)
    ? `${load(`${name}.all`, 'i256', offset)}\n%${name} = trunc i256 %${name}.all to ${type}`
    : load(name, type, offset);

const operands = (type) => ['x', 'y', 'z'].map((name, i) => operand(name, type, 64 * i)).join('\n');

/** Stores each of `[type, expression]` in a place of its own. */
const results = (list, stride = 32) =>
  list.map(([type, expression], i) => `\n%r${i} = ${expression}${store(`r${i}`, type, stride * i)}`).join('');

const call = (result, name, type, args) => `call ${result} @llvm.${name}.${suffixOf(type)}(${args.join(', ')})`;
const intrinsic = (name, type, values, ...extra) => [
  type,
  call(type, name, type, [...values.map((v) => `${type} %${v}`), ...extra]),
];

const INTEGERS = [
  ...words('i1 i3 i8 i16 i24 i32 i33 i48 i64 i65 i96 i128 i200'),
  '<3 x i16>',
  '<4 x i8>',
  '<5 x i1>',
  '<2 x i65>',
];

t.test('integer arithmetic', async (t) => {
  for (const type of INTEGERS) {
    const bits = Number(elementOf(type).slice(1));
    const flags = shaped(type, 'i1');
    const binary = (op, y = '%y') => [type, `${op} ${type} %x, ${y}`];
    const start = `${operands(type)}
      %n = ${bits > 1 ? `urem ${type} %y, ${splat(type, bits)}` : `and ${type} %y, zeroinitializer`}`;
    const shifts = words('shl lshr ashr');
    const groups = {
      plain: [
        ...words('add sub mul and or xor').map((op) => binary(op)),
        ...shifts.map((op) => binary(op, '%n')),
      ].concat(
        shifts.map((op) => binary(op, splat(type, bits >> 1))),
        words('add mul xor').map((op) => binary(op, splat(type, -1))),
      ),
      comparisons: words('eq ne ugt uge ult ule sgt sge slt sle').map((p) => [flags, `icmp ${p} ${type} %x, %y`]),
      limits: [
        ...words('smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat').map((op) =>
          intrinsic(op, type, ['x', 'y']),
        ),
        ...words('ushl.sat sshl.sat').map((op) => intrinsic(op, type, ['x', 'n'])),
        ...words('scmp ucmp').map((op) => {
          const result = shaped(type, 'i8');
          return [result, call(result, `${op}.${suffixOf(result)}`, type, [`${type} %x`, `${type} %y`])];
        }),
      ],
      bits: [
        ...words('abs ctlz cttz').map((op) => intrinsic(op, type, ['x'], 'i1 false')),
        ...words(bits % 16 ? 'ctpop bitreverse' : 'ctpop bitreverse bswap').map((op) => intrinsic(op, type, ['x'])),
        ...words('fshl fshr').map((op) => intrinsic(op, type, ['x', 'y', 'z'])),
      ],
    };
    for (const [name, list] of Object.entries(groups)) check(t, `${name} of ${type}`, start + results(list));

    const pair = `{ ${type}, ${flags} }`;
    const overflows = words('uadd sadd usub ssub umul smul').map((op) => [
      pair,
      call(pair, `${op}.with.overflow`, type, [`${type} %x`, `${type} %y`]),
    ]);
    check(t, `overflow of ${type}`, start + results(overflows, 64));
    if (bits < 3) continue;
    const divisor = `
      %short = ashr ${type} %z, %n
      %next = add ${type} %short, ${splat(type, 1)}
      %unsafe = icmp ule ${type} %next, ${splat(type, 1)}
      %d = select ${flags} %unsafe, ${type} ${splat(type, 3)}, ${type} %short`;
    const divisions = words('udiv urem sdiv srem').flatMap((op) => [binary(op, '%d'), binary(op, splat(type, 2))]);
    check(t, `division of ${type}`, start + divisor + results(divisions));
  }
});

t.test('conversions', async (t) => {
  const widths = [1, 7, 16, 32, 40, 64, 65, 128, 200];
  for (const bits of widths) {
    const type = `i${bits}`;
    const resized = widths.flatMap((to) =>
      to === bits ? [] : words(to < bits ? 'trunc' : 'zext sext').map((op) => [`i${to}`, `${op} ${type} %x to i${to}`]),
    );
    check(t, `resizing ${type}`, operands(type) + results(resized));
    const floats = Object.keys(FLOATS);
    const toFloat = floats.flatMap((to) => words('sitofp uitofp').map((op) => [to, `${op} ${type} %x to ${to}`]));
    check(t, `${type} to floats`, operands(type) + results(toFloat));
    for (const from of floats) {
      const converted = ['%x', '%near'].flatMap((x) =>
        words('fptosi fptoui').flatMap((op) => [
          [type, `${op} ${from} ${x} to ${type}`],
          [type, call(type, `${op}.sat.${type}`, from, [`${from} ${x}`])],
        ]),
      );
      const near = `${operand('whole', type, 200)}\n%near = sitofp ${type} %whole to ${from}`;
      check(t, `${from} to ${type}`, operands(from) + near + results(converted));
    }
  }
});

t.test('float vectors', async (t) => {
  for (const type of ['<2 x half>', '<3 x half>', '<3 x float>', '<2 x double>']) {
    const exponents = shaped(type, 'i32');
    const list = [
      ...words('fadd fsub fmul').map((op) => [type, `${op} ${type} %x, %y`]),
      [type, `fneg ${type} %x`],
      [shaped(type, 'i1'), `fcmp olt ${type} %x, %y`],
      [type, `select ${shaped(type, 'i1')} %r4, ${type} %x, ${type} %z`],
      ...words('fabs floor').map((op) => intrinsic(op, type, ['x'])),
      ...words('copysign maximum').map((op) => intrinsic(op, type, ['x', 'y'])),
      [
        `{ ${type}, ${exponents} }`,
        `call { ${type}, ${exponents} } @llvm.frexp.${suffixOf(type)}.${suffixOf(exponents)}(${type} %x)`,
      ],
    ];
    check(t, type, operands(type) + results(list));
  }
});

t.test('moving elements', async (t) => {
  for (const type of [
    '<7 x i8>',
    '<4 x i16>',
    '<3 x half>',
    '<6 x i1>',
    '<5 x i24>',
    '<3 x double>',
    '<3 x i65>',
    '<9 x i32>',
  ]) {
    const count = Number(/\d+/.exec(type)[0]);
    const element = elementOf(type);
    const whole = `i${count * Number((FLOATS[element] ?? element).slice(1))}`;
    const mask = `<${count} x i32> <${Array.from({ length: count }, (_, i) => `i32 ${(5 * i + 1) % (2 * count)}`)}>`;
    const list = [
      [type, `shufflevector ${type} %x, ${type} %y, ${mask}`],
      [element, `extractelement ${type} %x, i32 %i`],
      [element, `extractelement ${type} %r0, i32 %i`],
      [type, `insertelement ${type} %y, ${element} %r1, i32 %i`],
      [type, `insertelement ${type} %r0, ${element} %r1, i32 %i`],
      [type, `insertelement ${type} %z, ${element} %r2, i64 1`],
      [whole, `bitcast ${type} %r0 to ${whole}`],
      [type, `bitcast ${whole} %r6 to ${type}`],
      [type, `select i1 %odd, ${type} %x, ${type} %y`],
    ];
    const loop = `
      br label %loop
    loop:
      %a = phi ${type} [ %x, %entry ], [ %b, %loop ]
      %b = phi ${type} [ %y, %entry ], [ %a, %loop ]
      %trip = phi i8 [ 0, %entry ], [ %next, %loop ]
      %next = add i8 %trip, 64
      %again = icmp ne i8 %next, 0
      br i1 %again, label %loop, label %done
    done: ${store('a', type, 448)}`;
    check(
      t,
      type,
      `${operands(type)}\n%i = urem i32 %id, ${count}\n%odd = trunc i32 %id to i1${results(list, 48)}${loop}`,
    );
  }
  for (const type of ['<5 x i8>', '<3 x i128>']) {
    const reductions = words('add mul and or xor smin smax umin umax').map((op) => [
      elementOf(type),
      call(elementOf(type), `vector.reduce.${op}`, type, [`${type} %x`]),
    ]);
    check(t, `reducing ${type}`, operands(type) + results(reductions));
  }
  const record = '{ i8, [2 x { half, i64 }], <3 x i16> }';
  const members = [
    ['i64', `extractvalue ${record} %x, 1, 1, 1`],
    [record, `insertvalue ${record} %y, i64 %r0, 1, 0, 1`],
  ];
  check(t, 'aggregates', operands(record) + results(members));
});

t.test('memory', async (t) => {
  for (const align of [1, 2, 4]) {
    const types = ['i16', 'i24', 'i56', 'double', '<7 x i8>', '<3 x i16>', '<5 x float>', '<{ i8, i32, i16 }>'];
    const copies = types.map(
      (type, i) => load(`v${i}`, type, 32 * i + align, align) + store(`v${i}`, type, 32 * i + align, align),
    );
    check(t, `alignment ${align}`, copies.join(''));
    const constant = (line) =>
      line.replace(
        /(%\w+) = load (.*), ptr addrspace\(1\) (\S+),/,
        '$1.c = addrspacecast ptr addrspace(1) $3 to ptr addrspace(4)\n$1 = load $2, ptr addrspace(4) $1.c,',
      );
    check(t, `constant memory, alignment ${align}`, copies.map(constant).join(''));
    for (const length of [0, 7, 61, 301, '%length']) {
      const pointer = (name) => `ptr addrspace(1) align ${align} %${name}`;
      const start = `${load('byte', 'i8', 0)}\n%length = zext i8 %byte to i64${store('id', 'i32', 500)}
        %past = getelementptr i8, ptr addrspace(1) %out, i32 ${align}`;
      const transfer = (name, to, from) =>
        `\ncall void @llvm.${name}.p1.p1.i64(${pointer(to)}, ${pointer(from)}, i64 ${length}, i1 false)`;
      const copy = start + transfer('memcpy', 'out', 'in');
      check(t, `memmove up by ${align} of ${length}`, copy + transfer('memmove', 'past', 'out'));
      check(t, `memmove down by ${align} of ${length}`, copy + transfer('memmove', 'out', 'past'));
      check(
        t,
        `memset of ${length}, aligned to ${align}`,
        `${start}\ncall void @llvm.memset.p1.i64(${pointer('past')}, i8 %byte, i64 ${length}, i1 false)`,
      );
    }
  }
  check(
    t,
    'indices that wrap or are negative',
    `%big = or i32 %id, -64
     %wraps = add i32 %big, 64
     %wide = zext i32 %wraps to i64
     %a = getelementptr i8, ptr addrspace(1) %in, i64 %wide
     %minus = sub i32 0, %id
     %sum = add nsw i32 %minus, 70
     %b = getelementptr [4 x i8], ptr addrspace(1) %in, i32 %sum, i8 -3
     %both = getelementptr i16, ptr addrspace(1) %in, <2 x i32> <i32 3, i32 9>
     %c = extractelement <2 x ptr addrspace(1)> %both, i32 1
     ${results(words('a b c').map((name) => ['i8', `load i8, ptr addrspace(1) %${name}`]))}`,
  );
  check(
    t,
    'constant globals',
    `%i = and i32 %id, 3
     %at = getelementptr [4 x i16], ptr addrspace(4) @other, i32 0, i32 %i
     ${results([
       ['i16', 'load i16, ptr addrspace(4) %at'],
       ['i24', 'load i24, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i32 3), align 1'],
     ])}`,
    `@table = addrspace(4) constant [4 x i16] [i16 258, i16 772, i16 -2, i16 9]
     @other = alias [4 x i16], ptr addrspace(4) @table`,
  );
  check(
    t,
    'address space casts',
    `%slot = alloca i32, addrspace(5)
     %own = getelementptr [1024 x i32], ptr addrspace(3) @lds, i32 0, i32 %id
     %odd = trunc i32 %id to i1
     %private = addrspacecast ptr addrspace(5) %slot to ptr
     %local = addrspacecast ptr addrspace(3) %own to ptr
     %flat = select i1 %odd, ptr %private, ptr %local
     store i32 %id, ptr %flat
     %null = addrspacecast ptr null to ptr addrspace(3)
     %back = addrspacecast ptr addrspace(3) %null to ptr
     ${results([
       ['i32', 'load i32, ptr %flat'],
       ['i1', 'call i1 @llvm.amdgcn.is.shared(ptr %flat)'],
       ['i32', 'ptrtoint ptr addrspace(3) %null to i32'],
       ['i1', 'icmp eq ptr %back, null'],
     ])}`,
    '@lds = addrspace(3) global [1024 x i32] undef',
    WITH_FLAT,
  );
});

t.test('atomics', async (t) => {
  const integer = words('xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat');
  const float = words('xchg fadd fsub fmaximum fminimum');
  for (const [type, size] of [
    ['i8', 1],
    ['i16', 2],
    ['i32', 4],
    ['i64', 8],
    ['half', 2],
    ['float', 4],
    ['double', 8],
  ]) {
    const cell = (i) => `\n%p${i} = getelementptr i8, ptr addrspace(1) %out, i32 ${256 + size * i}`;
    const start = `${operands(type)}\ncall void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align 4 %out, ptr addrspace(1) align 4 %in, i32 512, i1 false)`;
    const operations = type in FLOATS ? float : integer;
    const updates = operations.map((op, i) => [type, `atomicrmw ${op} ptr addrspace(1) %p${i}, ${type} %x seq_cst`]);
    check(t, `atomicrmw of ${type}`, start + operations.map((_, i) => cell(i)).join('') + results(updates, 8));
    if (type in FLOATS) continue;
    const swap = (expected, wanted) => [
      `{ ${type}, i1 }`,
      `cmpxchg ptr addrspace(1) %p3, ${type} ${expected}, ${type} ${wanted} seq_cst monotonic`,
    ];
    check(
      t,
      `cmpxchg of ${type}`,
      `${start}${cell(3)}\n%old = load ${type}, ptr addrspace(1) %p3${results([swap('%old', '%x'), swap('%y', '%z')])}`,
    );
  }
});

t.test('64-bit atomics through a flat pointer', async (t) => {
  const body = `${operands('i64')}
    %slot = alloca i64, addrspace(5)
    %private = addrspacecast ptr addrspace(5) %slot to ptr
    %global = addrspacecast ptr addrspace(1) %in to ptr
    %odd = trunc i32 %id to i1
    %p = select i1 %odd, ptr %private, ptr %global
    store i64 %y, ptr %p`;
  const list = [
    ['{ i64, i1 }', 'cmpxchg ptr %p, i64 %y, i64 %z seq_cst seq_cst'],
    ...words('add nand').map((op) => ['i64', `atomicrmw ${op} ptr %p, i64 %x monotonic`]),
    ['i64', 'load i64, ptr %p'],
  ];
  check(t, 'scratch or global', body + results(list), '', WITH_FLAT);
});

t.test('calls', async (t) => {
  const types = [
    'i1',
    'i8',
    'half',
    '<3 x half>',
    '<3 x i16>',
    '<3 x i8>',
    'i65',
    '{ i16, double }',
    '<17 x i64>',
    '[40 x i32]',
  ];
  for (const type of types) {
    const callee = `define ${type} @second(${type} %a, i8 signext %pad, ${type} %b) {\nret ${type} %b\n}`;
    // Before gfx8 a half travels as a float, which may change the bits of a NaN: those are computed, so not compared.
    const last = `\n%last = ${type.includes('half') ? `fadd ${type} %y, %z` : `freeze ${type} %y`}`;
    const passed = [type, `call ${type} @second(${type} %x, i8 signext -1, ${type} %last)`];
    check(t, `passing ${type}`, operands(type) + last + results([passed]), callee);
  }
  check(
    t,
    'byval',
    `%slot = alloca [3 x i32], addrspace(5)${load('x', '[3 x i32]', 0)}
     store [3 x i32] %x, ptr addrspace(5) %slot
     ${results([
       ['i32', 'call i32 @take(ptr addrspace(5) byval([3 x i32]) %slot)'],
       ['i32', 'load i32, ptr addrspace(5) %slot'],
     ])}`,
    `define i32 @take(ptr addrspace(5) byval([3 x i32]) %copy) {
       store i32 7, ptr addrspace(5) %copy
       %at = getelementptr i32, ptr addrspace(5) %copy, i32 2
       %last = load i32, ptr addrspace(5) %at
       ret i32 %last
     }`,
  );
});

t.test('lanes', async (t) => {
  for (const type of ['i1', 'i16', 'double', '<3 x half>', 'i96']) {
    const list = [intrinsic('amdgcn.readlane', type, ['x'], 'i32 5'), intrinsic('amdgcn.readfirstlane', type, ['y'])];
    check(t, `reading ${type}`, `${operands(type)}${store('id', 'i32', 500)}${results(list)}`);
  }
  const ballots = [
    ['i64', 'call i64 @llvm.amdgcn.icmp.i64.i8(i8 %x, i8 %y, i32 40)'],
    ['i64', 'call i64 @llvm.amdgcn.ballot.i64(i1 %odd)'],
  ];
  check(t, 'ballots', `${operands('i8')}\n%odd = trunc i32 %id to i1${results(ballots)}`);
});
