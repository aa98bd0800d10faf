//! The types and the operators of reductions and scans.

use zigkernel::cudarc::driver::ValidAsZeroBits;

use crate::kernels::reduce::{FindElement, ReduceElement};
use crate::kernels::scan::ScanElement;

/// What can be reduced and scanned: `i32`, `u32`, `i64`, `u64`, `f32` and `f64`.
#[diagnostic::on_unimplemented(
    message = "there is no built-in reduction or scan of `{Self}`",
    note = "use `i32`, `u32`, `i64`, `u64`, `f32` or `f64`, or make a kernel for it with the Zig module `algorithms`"
)]
pub trait Number: ReduceElement + FindElement + ScanElement + ValidAsZeroBits + Default {}

impl Number for i32 {}
impl Number for u32 {}
impl Number for i64 {}
impl Number for u64 {}
impl Number for f32 {}
impl Number for f64 {}

/// How numbers are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// Integers wrap.
    Sum,
    /// As `f32::min`, it passes over a NaN.
    Min,
    /// As `f32::max`, it passes over a NaN.
    Max,
}
