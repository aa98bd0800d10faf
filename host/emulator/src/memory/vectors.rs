//! Accesses eight consecutive elements with one host instruction.
//!
//! Rust has no atomic vectors. These accesses are in assembly so that a kernel's data race is not a
//! data race on the host: to the compiler, each is a run of relaxed atomic accesses.

pub(super) use platform::{is_available, load, store};

#[cfg(target_arch = "x86_64")]
mod platform {
    use std::arch::asm;
    use std::arch::x86_64::__m256i;
    use std::mem::transmute;

    /// Whether the host has the vector instructions. `load` and `store` may be called only if so.
    #[inline(always)]
    pub(crate) fn is_available() -> bool {
        is_x86_feature_detected!("avx2")
    }

    /// `at` must be in bounds for eight elements of `size` bytes, which is 1, 2 or 4.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(crate) unsafe fn load(at: *mut u8, size: u8, to: &mut [u32; 8]) {
        let words: __m256i;
        // SAFETY: the caller's promise. Any bits are valid words.
        unsafe {
            match size {
                4 => {
                    asm!("vmovdqu {}, [{}]", out(ymm_reg) words, in(reg) at, options(readonly, nostack))
                }
                2 => {
                    asm!("vpmovzxwd {}, [{}]", out(ymm_reg) words, in(reg) at, options(readonly, nostack))
                }
                _ => {
                    asm!("vpmovzxbd {}, [{}]", out(ymm_reg) words, in(reg) at, options(readonly, nostack))
                }
            }
            *to = transmute::<__m256i, [u32; 8]>(words);
        }
    }

    /// `at` must be in bounds for eight words.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(crate) unsafe fn store(at: *mut u8, from: &[u32; 8]) {
        // SAFETY: the caller's promise. Any bits are a valid vector.
        unsafe {
            let words = transmute::<[u32; 8], __m256i>(*from);
            asm!("vmovdqu [{}], {}", in(reg) at, in(ymm_reg) words, options(nostack));
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod platform {
    pub(crate) fn is_available() -> bool {
        false
    }

    pub(crate) unsafe fn load(_: *mut u8, _: u8, _: &mut [u32; 8]) {
        unreachable!("vector accesses need AVX2")
    }

    pub(crate) unsafe fn store(_: *mut u8, _: &[u32; 8]) {
        unreachable!("vector accesses need AVX2")
    }
}
