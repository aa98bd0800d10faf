//! Compiles a piece of code twice, and runs the copy that suits this processor.
//!
//! The code must be `#[inline(always)]`, as must all that it calls in its loops; what is not inlined
//! runs without the vector instructions. So hot loops are `for` loops: `fold` is often left a call.
//! So is `zip` in a build without LTO, which is what `cargo zigkernel new` sets up.

use crate::lanes::{Words, words};
use crate::number::half_to_single;

/// Calls `work` with AVX2 and the other instructions of its generation, where the host has them.
#[inline(always)]
pub(crate) fn widest<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if has_all() {
        #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        // SAFETY: the processor has them.
        return unsafe { with_avx2(work) };
    }
    plainly(work)
}

/// Like `widest`, for the hottest loops. A closure's captures go through memory, but these arguments go in registers.
///
/// `work` also gets [`is_tuned`] as a constant, so that the copy for old processors can leave out what only buys speed.
/// That saves every user a good part of this crate's build.
#[inline(always)]
pub(crate) fn widest_with<A, B, C, R>(
    a: A,
    b: B,
    c: C,
    work: impl FnOnce(A, B, C, bool) -> R,
) -> R {
    #[cfg(target_arch = "x86_64")]
    if has_all() {
        #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,popcnt")]
        fn with_avx2<A, B, C, R>(a: A, b: B, c: C, work: impl FnOnce(A, B, C, bool) -> R) -> R {
            work(a, b, c, true)
        }

        // SAFETY: the processor has them.
        return unsafe { with_avx2(a, b, c, work) };
    }
    plainly(
        #[inline(always)]
        || work(a, b, c, cfg!(not(target_arch = "x86_64"))),
    )
}

/// False only on an x86 processor from before AVX2.
pub(crate) fn is_tuned() -> bool {
    widest_with((), (), (), |(), (), (), is_tuned| is_tuned)
}

/// A separate function, so that its large stack frame does not slow the caller down.
///
/// Few x86 processors run this copy, and marked as cold it is quicker to compile.
#[inline(never)]
#[cfg_attr(target_arch = "x86_64", cold)]
fn plainly<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn has_all() -> bool {
    use std::sync::LazyLock;

    static HAS_ALL: LazyLock<bool> = LazyLock::new(|| {
        is_x86_feature_detected!("avx2")
            & is_x86_feature_detected!("fma")
            & is_x86_feature_detected!("f16c")
            & is_x86_feature_detected!("bmi1")
            & is_x86_feature_detected!("bmi2")
            & is_x86_feature_detected!("popcnt")
    });
    *HAS_ALL
}

/// [`half_to_single`] in every lane.
#[inline(always)]
pub(crate) fn halves_to_singles(halves: &Words) -> Words {
    #[cfg(target_arch = "x86_64")]
    if has_all() {
        #[inline]
        #[target_feature(enable = "avx2,f16c")]
        fn with_f16c(halves: [u32; 8]) -> [f32; 8] {
            use std::arch::x86_64::*;
            use std::mem::transmute;

            // SAFETY: any bits are a valid vector.
            let halves = unsafe { transmute::<[u32; 8], __m256i>(halves) };
            let halves = _mm256_and_si256(halves, _mm256_set1_epi32(0xffff));
            let packed = _mm_packus_epi32(
                _mm256_castsi256_si128(halves),
                _mm256_extracti128_si256(halves, 1),
            );
            // SAFETY: any bits are valid floats.
            unsafe { transmute::<__m256, [f32; 8]>(_mm256_cvtph_ps(packed)) }
        }

        let mut singles = [0.0; crate::lanes::LANES];
        for (index, to) in singles.as_chunks_mut().0.iter_mut().enumerate() {
            // SAFETY: the processor has them.
            *to = unsafe { with_f16c(halves.as_chunks().0[index]) };
        }
        return words(|lane| crate::number::canonical(singles[lane]).to_bits());
    }
    words(|lane| half_to_single(halves[lane]).to_bits())
}
