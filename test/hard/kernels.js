/** A kernel that differs from every other in its name, its types and its constants. */
export function numberedKernel(number, steps = 4) {
  const chain = Array.from(
    { length: steps },
    (_, i) => `  %x${i + 1} = ${i % 2 ? 'xor' : 'mul'} i32 %x${i}, ${number * 977 + i}\n`,
  );
  return `define amdgpu_kernel void @k${number}(ptr addrspace(1) %p, i32 %x0) {
${chain.join('')}  %q = getelementptr [${number + 1} x i32], ptr addrspace(1) %p, i32 1, i32 %x0
  store i32 %x${steps}, ptr addrspace(1) %q
  ret void
}
`;
}

export const manyKernels = (count, steps) =>
  Array.from({ length: count }, (_, number) => numberedKernel(number, steps)).join('');
