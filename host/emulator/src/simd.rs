//! Compiles a piece of code twice, and runs the copy that suits this processor.

/// Calls `work` with AVX2 and FMA where the host has them. It must be `#[inline(always)]`, as must
/// all that it calls in its loops; what is not inlined runs without them.
#[inline(always)]
pub(crate) fn widest<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;

        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        #[inline(never)]
        fn without<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        // SAFETY: the processor has both.
        if has!("avx2") && has!("fma") { unsafe { with_avx2(work) } } else { without(work) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    work()
}
