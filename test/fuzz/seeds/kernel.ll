; Sums the first n elements, through LDS. Größe: eine Gruppe.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x float] undef, align 4
@"größe" = addrspace(4) constant [2 x float] [float 2.0, float 0.5]

define amdgpu_kernel void @"Σ sum"(ptr addrspace(1) %p, i32 %n) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %"mein Platz" = getelementptr [64 x float], ptr addrspace(3) @tile, i32 0, i32 %id
  %own = getelementptr inbounds float, ptr addrspace(1) %p, i32 %id
  %x = load float, ptr addrspace(1) %own, align 4
  store float %x, ptr addrspace(3) %"mein Platz"
  call void @llvm.amdgcn.s.barrier()
  %odd = and i32 %id, 1
  %even = icmp eq i32 %odd, 0
  br i1 %even, label %loop, label %done

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %place = getelementptr float, ptr addrspace(3) @tile, i32 %i
  %y = load float, ptr addrspace(3) %place
  %more = fadd float %sum, %y
  %next = add nuw i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done

done:
  %result = phi float [ %x, %entry ], [ %more, %loop ]
  %factor = load float, ptr addrspace(4) @"größe"
  %scaled = fmul float %result, %factor
  store float %scaled, ptr addrspace(1) %own
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
