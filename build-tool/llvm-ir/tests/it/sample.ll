source_filename = "sample"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%pair = type { i32, <{ i8, i64 }> }
%"odd type" = type { [2 x <4 x half>], {} }

@keys = external addrspace(3) global [0 x i32], align 16
@text = private unnamed_addr constant [22 x i8] c"@keys; thread_local\22\\\0A", align 1
@"define void" = internal thread_local global %pair { i32 -1, <{ i8, i64 }> <{ i8 1, i64 2 }> }, section "a, b"
@wide = addrspace(4) externally_initialized constant i128 170141183460469231731687303715884105727
@address = global ptr getelementptr inbounds (i8, ptr @text, i64 4)
@odd = global %"odd type" zeroinitializer
@0 = private constant <2 x float> <float 1.000000e+00, float 0x7FF0000000000000>

@second = alias i32 (i32), ptr @sum_keys

declare i32 @printf(ptr, ...)

define internal i32 @sum_keys(i32 %keys) #0 {
  %sum = add nuw nsw i32 %keys, 1
  ret i32 %sum
}

define ptx_kernel void @k(ptr noalias readonly align 4 captures(none) %0, { ptr, i64 } %slice, <2 x float> %v) {
entry:
  %slot = alloca %pair, align 8
  %first = load atomic volatile i32, ptr addrspace(3) @keys syncscope("block") acquire, align 4
  %sum = tail call noundef i32 @sum_keys(i32 %first) #0
  %said = call i32 (ptr, ...) @printf(ptr @text, i32 %sum)
  %lane = call i32 asm sideeffect "mov.u32 $0, %laneid; // @keys, \22%0\22", "=r"()
  %start = extractvalue { ptr, i64 } %slice, 0
  %field = getelementptr inbounds nuw %pair, ptr %slot, i32 0, i32 1
  %old = atomicrmw volatile umax ptr %start, i32 %lane seq_cst, align 4
  %swap = cmpxchg weak ptr %start, i32 %old, i32 0 acq_rel monotonic, align 4
  %half = fmul nnan contract <2 x float> %v, splat (float 5.000000e-01)
  %mixed = shufflevector <2 x float> %v, <2 x float> %half, <2 x i32> <i32 3, i32 poison>
  %next = va_arg ptr %start, i32
  fence release
  switch i32 %said, label %"no exit" [
    i32 0, label %done
    i32 1, label %entry.2
  ]

entry.2:
  %is_less = icmp samesign ult i32 %sum, 7
  br i1 %is_less, label %done, label %"no exit"

"no exit":
  unreachable

done:
  %merged = phi i32 [ %sum, %entry ], [ 7, %entry.2 ]
  %long = zext nneg i32 %merged to i64
  store i64 %long, ptr addrspacecast (ptr addrspace(3) @keys to ptr), align 8, !note !0
  ret void
}

attributes #0 = { nounwind memory(argmem: read) "key"="value" }

!0 = !{!"@keys", i32 1, !1, null}
!1 = distinct !{ptr addrspace(3) @keys}
