%pair = type { i16, <2 x half> }
@data = addrspace(1) global { i8, ptr addrspace(1) } { i8 1, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @data, i64 4) }

define i64 @f(%pair %a, i64 %b, ptr %p, <3 x i8> %v) {
  %slot = alloca [4 x i32], align 4, addrspace(5)
  %c = extractvalue %pair %a, 0
  %d = sext i16 %c to i64
  %e = extractelement <3 x i8> %v, i16 %c
  %q = getelementptr [4 x i32], ptr addrspace(5) %slot, i32 0, i8 %e
  %old = atomicrmw add ptr %p, i32 1 syncscope("agent") monotonic
  store volatile i32 %old, ptr addrspace(5) %q
  %r = call i32 asm "v_mov_b32 $0, $1", "=v,s"(i32 7)
  switch i32 %r, label %out [ i32 0, label %zero i32 9, label %out ]
zero:
  %s = call fast double @llvm.fabs.f64(double 0x3FF0000000000000)
  %t = call i64 @g(double %s, i1 true)
  ret i64 %t
out:
  %u = shl i64 %d, %b
  ret i64 %u
}
declare double @llvm.fabs.f64(double)
declare i64 @g(double, i1 zeroext)
