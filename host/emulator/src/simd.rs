//! Compiles a piece of code twice, and runs the copy that suits this processor.
//!
//! The code must be `#[inline(always)]`, as must all that it calls in its loops; what is not inlined
//! runs without the vector instructions. So hot loops are `for` loops: `fold` is often left a call.

use crate::fault::Trap;
use crate::lanes::Mask;
use crate::machine::Machine;
use crate::program::Op;

/// What `Op` boxes.
pub(crate) trait Action:
    Fn(&mut Machine<'_, '_>, Mask) -> Result<(), Box<Trap>> + Send + Sync + 'static
{
}

impl<F: Fn(&mut Machine<'_, '_>, Mask) -> Result<(), Box<Trap>> + Send + Sync + 'static> Action
    for F
{
}

/// Calls `work` with AVX2 and FMA where the host has them.
#[inline(always)]
pub(crate) fn widest<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if has_avx2() {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        // SAFETY: the processor has both.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// As `widest`, but it chooses now, and not each time that the instruction runs.
pub(crate) fn widest_op(action: impl Action) -> Op {
    #[cfg(target_arch = "x86_64")]
    if has_avx2() {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2(action: impl Action) -> Op {
            // A closure takes on the features of the function that it is written in.
            Box::new(move |machine, mask| action(machine, mask))
        }

        // SAFETY: the processor has both.
        return unsafe { with_avx2(action) };
    }
    Box::new(action)
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}
