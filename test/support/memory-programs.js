// Seeded kernels that mix types, offsets, copies and branches over a few small buffers.
const TYPES = { i8: 1, i16: 2, i32: 4, i64: 8, '<2 x i16>': 4, '<4 x i8>': 4, '<2 x i32>': 8, '<4 x i32>': 16, i24: 3 };
const SIZE = 32;
const ITEMS = 3;

class Writer {
  lines = [];
  count = 0;

  constructor(seed) {
    this.state = seed;
    this.types = Object.keys(TYPES).filter(() => this.below(2));
    this.types.push('i32');
    this.variableOffsets = this.below(2);
    this.buffers = [
      ['%a', 5],
      ['%b', 5],
      ['%own', 1],
      ['%same', 1],
      ['%lds', 3],
      ['%in', 1],
      ['%flat', 0],
    ].filter((_, index) => index === 2 || this.below(2));
  }

  below(bound) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  value(text) {
    this.lines.push(`%v${++this.count} = ${text}`);
    return `%v${this.count}`;
  }

  hash() {
    return this.value('load i32, ptr addrspace(5) %hash');
  }

  /** `%in` is only read. */
  address(size, writes) {
    const [base, space] = this.pick(this.buffers.filter(([name]) => !writes || name !== '%in'));
    const alignment = this.pick([1, 2, 4, 4, 4, 8].filter((bytes) => bytes >= Math.min(size, 4) || !this.below(4)));
    const type = `ptr addrspace(${space})`;
    const varies = this.variableOffsets && size <= 8 && !this.below(3);
    const offset = alignment * this.below((SIZE - size - (varies ? 3 * alignment : 0)) / alignment);
    let pointer = this.value(`getelementptr inbounds i8, ${type} ${base}, i32 ${offset}`);
    if (varies) {
      const index = this.value(`and i32 ${this.hash()}, 3`);
      pointer = this.value(`getelementptr inbounds [${alignment} x i8], ${type} ${pointer}, i32 ${index}`);
    }
    return { space, alignment, plain: `${type} ${pointer}`, argument: `${type} align ${alignment} ${pointer}` };
  }

  load() {
    const type = this.pick(this.types);
    const bits = `i${8 * TYPES[type]}`;
    const { plain, alignment } = this.address(TYPES[type], false);
    const loaded = this.value(`bitcast ${type} ${this.value(`load ${type}, ${plain}, align ${alignment}`)} to ${bits}`);
    const wide = bits === 'i128' ? loaded : this.value(`zext ${bits} ${loaded} to i128`);
    const words = this.value(`bitcast i128 ${wide} to <4 x i32>`);
    let hash = this.hash();
    for (let i = 0; 4 * i < TYPES[type]; i++) {
      if (TYPES[type] > 4 && !this.below(3)) continue;
      const word = this.value(`extractelement <4 x i32> ${words}, i32 ${i}`);
      hash = this.value(`add i32 ${this.value(`mul i32 ${hash}, 31`)}, ${word}`);
    }
    this.lines.push(`store i32 ${hash}, ptr addrspace(5) %hash`);
  }

  store() {
    const type = this.pick(this.types);
    const bits = `i${8 * TYPES[type]}`;
    const hash = this.below(4) ? this.value(`xor i32 ${this.hash()}, ${this.below(1e9)}`) : this.below(1e9);
    const one = this.value(`insertelement <5 x i32> <i32 0, i32 11, i32 22, i32 33, i32 0>, i32 ${hash}, i32 0`);
    const data = this.value(`trunc i160 ${this.value(`bitcast <5 x i32> ${one} to i160`)} to ${bits}`);
    const { plain, alignment } = this.address(TYPES[type], true);
    this.lines.push(`store ${type} ${this.value(`bitcast ${bits} ${data} to ${type}`)}, ${plain}, align ${alignment}`);
  }

  transfer() {
    const size = 1 + this.below(16);
    const to = this.address(size, true);
    const from = this.address(size, false);
    this.lines.push(
      this.below(2)
        ? `call void @llvm.memmove.p${to.space}.p${from.space}.i32(${to.argument}, ${from.argument}, i32 ${size}, i1 0)`
        : `call void @llvm.memset.p${to.space}.i32(${to.argument}, i8 ${this.below(128)}, i32 ${size}, i1 0)`,
    );
  }

  arithmetic() {
    const term = this.value(`${this.pick(['xor', 'mul', 'udiv'])} i32 %id, ${1 + this.below(99)}`);
    const hash = this.value(`${this.pick(['xor', 'add', 'sub'])} i32 ${this.hash()}, ${term}`);
    this.lines.push(`store i32 ${hash}, ptr addrspace(5) %hash`);
  }

  condition() {
    if (!this.below(8)) return this.pick(['true', 'false']);
    const bit = this.value(`and i32 ${this.below(4) ? this.hash() : '%id'}, ${1 << this.below(4)}`);
    return this.value(`icmp ${this.pick(['eq', 'ne'])} i32 ${bit}, 0`);
  }

  /** Blocks that may jump to either of the next two, or an if with an else. */
  branches(depth) {
    const name = `b${++this.count}.`;
    const count = 1 + this.below(3);
    const light = this.below(2);
    for (let i = 0; i < count; i++) {
      const targets = [i + 1, i + 1 + this.below(count - i + 1)].map((index) => `label %${name}${index}`);
      if (this.below(2)) targets.reverse();
      this.lines.push(i && this.below(2) ? `br ${targets[0]}` : `br i1 ${this.condition()}, ${targets.join(', ')}`);
      this.lines.push(`${name}${i + 1}:`);
      if (light) this.arithmetic();
      else this.statements(this.below(4), depth + 1);
    }
    this.lines.push(`br label %${name}${count + 1}`, `${name}${count + 1}:`);
  }

  loop(depth) {
    const name = `l${++this.count}`;
    this.lines.push(`br label %${name}.in`, `${name}.in:`, `br label %${name}`, `${name}:`);
    this.lines.push(`%${name}.again = phi i1 [ true, %${name}.in ], [ false, %${name}.end ]`);
    this.statements(1 + this.below(4), depth + 1);
    this.lines.push(`br label %${name}.end`, `${name}.end:`);
    this.lines.push(`br i1 %${name}.again, label %${name}, label %${name}.out`, `${name}.out:`);
  }

  statements(count, depth) {
    const simple = ['load', 'load', 'load', 'load', 'store', 'store', 'store', 'store', 'transfer', 'arithmetic'];
    while (count--) this[this.pick(depth < 2 ? [...simple, 'branches', 'branches', 'loop'] : simple)](depth);
  }
}

const SPACES = [0, 1, 3, 5];
const DECLARATIONS = SPACES.flatMap((to) => [
  `declare void @llvm.memset.p${to}.i32(ptr addrspace(${to}), i8, i32, i1)`,
  ...SPACES.map(
    (from) => `declare void @llvm.memmove.p${to}.p${from}.i32(ptr addrspace(${to}), ptr addrspace(${from}), i32, i1)`,
  ),
]).join('\n');

const copy = (to, toSpace, from, fromSpace) =>
  `call void @llvm.memmove.p${toSpace}.p${fromSpace}.i32(ptr addrspace(${toSpace}) align 8 ${to}, ` +
  `ptr addrspace(${fromSpace}) align 8 ${from}, i32 ${SIZE}, i1 0)`;

/** Each work-item has its own part of every buffer that is written. `%same` equals `%own`, unknown to the compiler. */
export function memoryProgram(seed) {
  const writer = new Writer(Math.imul(seed, 0x9e3779b1));
  writer.statements(16, 0);
  const [flatBase, flatSpace] = writer.pick([
    ['%a', 5],
    ['%own', 1],
    ['%lds', 3],
  ]);
  const text = `
    @shared = addrspace(3) global [${ITEMS * SIZE} x i8] undef, align 16
    declare i32 @llvm.amdgcn.workitem.id.x()
    ${DECLARATIONS}
    define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) noalias %in, i32 %zero) {
      %hash = alloca i32, addrspace(5)
      %a = alloca [${SIZE} x i8], align 8, addrspace(5)
      %b = alloca [${SIZE} x i8], align 8, addrspace(5)
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %own = getelementptr [${4 * SIZE} x i8], ptr addrspace(1) %out, i32 %id
      %same = getelementptr i8, ptr addrspace(1) %own, i32 %zero
      %lds = getelementptr [${SIZE} x i8], ptr addrspace(3) @shared, i32 %id
      %flat = addrspacecast ptr addrspace(${flatSpace}) ${flatBase} to ptr
      store i32 %id, ptr addrspace(5) %hash
      ${copy('%a', 5, '%in', 1)}
      ${copy('%b', 5, '%own', 1)}
      ${copy('%lds', 3, '%in', 1)}
      ${writer.lines.join('\n')}
      %result = getelementptr i8, ptr addrspace(1) %own, i32 ${SIZE}
      ${copy('%result', 1, '%a', 5)}
      %result2 = getelementptr i8, ptr addrspace(1) %result, i32 ${SIZE}
      ${copy('%result2', 1, '%lds', 3)}
      %result3 = getelementptr i8, ptr addrspace(1) %result2, i32 ${SIZE}
      %final = load i32, ptr addrspace(5) %hash
      store i32 %final, ptr addrspace(1) %result3
      ret void
    }`;
  const noise = (bytes) => ({ type: 'u32', buffer: Array.from({ length: bytes / 4 }, () => writer.below(2 ** 32)) });
  const args = [noise(4 * SIZE * ITEMS), noise(SIZE), { type: 'i32', value: 0 }];
  return { text, launch: { grid: [ITEMS], workgroup: [ITEMS], args } };
}
