// Programs that grow along one dimension, to show that compile time grows in step.

const range = (count) => Array.from({ length: count }, (_, index) => index);
const lines = (count, line) => range(count).map(line).join('\n');

/** The body finds its element at `%p` and its value in `%v0`, and must leave `%result`. */
const kernel = (name, body) => `
define amdgpu_kernel void @${name}(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %v0 = load i32, ptr addrspace(1) %p
${body}
  store i32 %result, ptr addrspace(1) %p
  ret void
}`;

const arithmetic = (count) =>
  `${lines(count, (i) => `  %v${i + 1} = ${['mul', 'xor', 'add'][i % 3]} i32 %v${i}, ${i % 2 ? '%n' : `%v${Math.max(i - 5, 0)}`}`)}
  %result = add i32 %v${count}, 1`;

const diamond = (i) => `b${i}:
  %c${i} = icmp ugt i32 %v${i}, ${i}
  br i1 %c${i}, label %t${i}, label %j${i}
t${i}:
  %l${i} = load volatile i32, ptr addrspace(1) %p
  br label %j${i}
j${i}:
  %v${i + 1} = phi i32 [ %v${i}, %b${i} ], [ %l${i}, %t${i} ]
  br label %b${i + 1}`;

const loopHead = (i) => `h${i}:
  store volatile i32 ${i}, ptr addrspace(1) %p
  br label %h${i + 1}`;

const loopTail = (i) => `e${i + 1}:
  %l${i} = load volatile i32, ptr addrspace(1) %p
  %c${i} = icmp ult i32 %l${i}, ${i}
  br i1 %c${i}, label %h${i}, label %e${i}`;

const SHAPES = {
  functions: (count) => lines(count, (i) => kernel(`k${i}`, arithmetic(30))),
  'instructions in a block': (count) => kernel('k', arithmetic(count)),
  blocks: (count) =>
    kernel('k', `  br label %b0\n${lines(count, diamond)}\nb${count}:\n  %result = add i32 %v${count}, 1`),
  'loop depth': (count) =>
    kernel(
      'k',
      `  br label %h0\n${lines(count, loopHead)}\nh${count}:\n  br label %e${count}
${lines(count, (i) => loopTail(count - 1 - i))}\ne0:\n  %result = add i32 %v0, 1`,
    ),
  'switch cases': (count) =>
    kernel(
      'k',
      `  switch i32 %v0, label %end [\n${lines(count, (i) => `    i32 ${3 * i}, label %c${i}`)} ]
${lines(count, (i) => `c${i}:\n  %l${i} = load volatile i32, ptr addrspace(1) %p\n  br label %end`)}
end:\n  %result = phi i32 [ 0, %entry ]${range(count)
        .map((i) => `, [ %l${i}, %c${i} ]`)
        .join('')}`,
    ),
  'live values': (count) =>
    kernel(
      'k',
      `${lines(count, (i) => `  %l${i} = load volatile i32, ptr addrspace(1) %p`)}
${lines(count, (i) => `  store volatile i32 %l${i}, ptr addrspace(1) %p`)}\n  %result = add i32 %v0, 1`,
    ),
};

export const generate = (shape, count) =>
  `target triple = "amdgcn-amd-amdhsa"\ndeclare i32 @llvm.amdgcn.workitem.id.x()\n${SHAPES[shape](count)}\n`;

/** Large enough that start-up hides little. */
generate.sizes = {
  functions: 400,
  'instructions in a block': 20000,
  blocks: 2000,
  'loop depth': 100,
  'switch cases': 2000,
  'live values': 3000,
};
