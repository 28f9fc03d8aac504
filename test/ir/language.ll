; One of everything that the parser reads. It is not meant to be compiled.
source_filename = "caf\C3\A9.cl"
target triple = "amdgcn-amd-amdhsa"
module asm "; a \22quoted\22 line"

%outer = type { %inner, [2 x %"odd name"], ptr }
%inner = type <{ i8, i32 }>
%"odd name" = type { <3 x half> }
%0 = type { i1 }
%unknown = type opaque

$shared = comdat any

@0 = private unnamed_addr addrspace(4) constant [4 x i8] c"a\00\\\FF", align 1
@"näme \22x\22" = addrspace(1) externally_initialized global i128 -170141183460469231731687303715884105728
@floats = addrspace(1) global { float, float, double, half, bfloat, float, fp128 } { float 0x7FF4000020000000, float -0.0, double 1.0e+300, half 0xH3C01, bfloat 1.0, float 0x36A0000000000000, fp128 0xL00000000000000003FFF000000000000 }
@shared = linkonce_odr hidden addrspace(1) global %inner <{ i8 -1, i32 u0xFFFFFFFF }>, section ".data.x", comdat, align 4
@forward = addrspace(1) global ptr addrspace(1) getelementptr inbounds (%outer, ptr addrspace(1) @later, i64 1, i32 1)
@later = external addrspace(1) global %outer
@difference = addrspace(1) global i64 sub (i64 ptrtoint (ptr addrspace(1) @later to i64), i64 4294967297)
@other = internal alias i32 (i32), ptr @callee

declare i32 @printf(ptr addrspace(4), ...)
declare i32 @personality(...)
declare i32 @llvm.read_register.i32(metadata)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.assume(i1)

define internal fastcc signext i32 @callee(i32 noundef %"a b") alwaysinline #0 {
  %1 = add nuw nsw i32 %"a b", 1 ; a comment with } and @printf and "
  ret i32 %1
}

define i32 @one.line(i32) { ret i32 %0 }

define amdgpu_kernel void @all(ptr addrspace(1) align 8 %p, ptr addrspace(4) byref(%inner) %r, <2 x float> %v, ptr %f) #0 !reqd_work_group_size !1 !vec_type_hint !2 {
entry:
  %slot = alloca %0, i32 2, align 4, addrspace(5)
  %x = load atomic volatile i32, ptr addrspace(1) %p syncscope("agent-one-as") acquire, align 4
  %y = load i32, ptr addrspace(4) %r, !range !3, !invariant.load !{}, !nontemporal !{i32 1}
  %pair = cmpxchg weak ptr addrspace(1) %p, i32 %x, i32 %y acq_rel monotonic
  %old = extractvalue { i32, i1 } %pair, 0, !unread !1
  %top = atomicrmw volatile uinc_wrap ptr addrspace(1) %p, i32 %old seq_cst
  fence syncscope("wavefront") release
  %w = shufflevector <2 x float> %v, <2 x float> splat (float 2.5), <3 x i32> <i32 3, i32 poison, i32 0>
  %q = fdiv nnan arcp <3 x float> %w, zeroinitializer, !fpmath !{float 2.5}
  %c = fcmp fast uno <3 x float> %q, undef
  %many = getelementptr nusw i8, ptr addrspace(1) %p, <2 x i64> <i64 0, i64 -9223372036854775808>
  call void @llvm.dbg.value(metadata i32 %x, metadata !4, metadata !DIExpression(DW_OP_plus_uconst, 4))
  call void @llvm.assume(i1 true) [ "align"(ptr addrspace(1) %p, i64 8) ]
  %n = tail call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @0, double 1.5)
  %m = call fastcc i32 %f(i32 inreg %n) nounwind "key"="value"
  %e = call i32 @llvm.read_register.i32(metadata !5)
  %s = call { i32, i32 } asm sideeffect "v_mov_b32 $0, $2 ; }", "=v,=s,v"(i32 %e)
  switch i32 %m, label %"the end" [ i32 1, label %back
                                    i32 -1, label %"the end" ]
use:
  %z = or disjoint i32 %defined.later, 1
  br label %"the end"
back:
  %defined.later = freeze i32 %top
  br label %use
"the end":
  %result = phi i32 [ %z, %use ], [ 0, %entry ], [ 0, %entry ]
  store i32 %result, ptr addrspace(1) %p
  ret void
}

define i32 @throws(ptr %list) personality ptr @personality {
  %a = va_arg ptr %list, i32
  %b = invoke i32 @one.line(i32 %a) to label %fine unwind label %pad
fine:
  ret i32 %b
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr null
  resume { ptr, i32 } %e
}

attributes #0 = { nounwind memory(argmem: readwrite) alignstack=16 "amdgpu-waves-per-eu"="1,4" }

!llvm.ident = !{!5}
!1 = !{i32 64, i32 1, i32 1}
!2 = !{<4 x i32> undef, i32 1}
!3 = !{i32 0, i32 10}
!4 = distinct !DILocalVariable(name: "x)", scope: !6)
!5 = !{!"exec_lo"}
!6 = distinct !DISubprogram(name: "all",
                            spFlags: DISPFlagOptimized | DISPFlagLocalToUnit)
