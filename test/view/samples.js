/** Markup stands wherever the input has names or comments. */
export const MARKUP = '</script><img src=x onerror=alert(1)>';

const LOADS = Array.from({ length: 40 }, (_, i) => `  %v${i} = load volatile float, ptr addrspace(1) %q\n`);
const STORES = LOADS.map((_, i) => `  store volatile float %v${i}, ptr addrspace(1) %q\n`);

/** `branchy` inlines a function and diverges; the other kernel holds 40 values in 24 registers. */
export const SAMPLE = `define internal i32 @twice(i32 %x) alwaysinline {
  %doubled = shl i32 %x, 1
  ret i32 %doubled
}
define amdgpu_kernel void @branchy(ptr addrspace(1) %p, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x() ; ${MARKUP}
  %limit = call i32 @twice(i32 %n)
  %inside = icmp ult i32 %id, %limit
  br i1 %inside, label %"${MARKUP}", label %done
"${MARKUP}":
  %bits = call i32 @llvm.bitreverse.i32(i32 %id)
  store i32 %bits, ptr addrspace(1) %p
  br label %done
done:
  ret void
}
define amdgpu_kernel void @"${MARKUP}"(ptr addrspace(1) %p) "amdgpu-num-vgpr"="24" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr float, ptr addrspace(1) %p, i32 %id
${LOADS.join('')}${STORES.join('')}  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.bitreverse.i32(i32)
`;
