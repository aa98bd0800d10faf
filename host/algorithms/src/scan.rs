//! Running totals.

use std::sync::Arc;

use zigkernel::cudarc::driver::CudaStream;
use zigkernel::{Buffer, BufferMut, Error};

use crate::algorithms::{Algorithms, require_same_length};
use crate::kernels::scan::ScanVariant;
use crate::numbers::{Number, Operator};

/// The output of a scan must be as long as its input. The order in which floats are added depends on timing, so
/// their last bits can differ between runs.
impl Algorithms {
    /// Makes `sums[i]` the sum of `x[..=i]`.
    pub fn inclusive_sum<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        x: &impl Buffer<T>,
        sums: &mut impl BufferMut<T>,
    ) -> Result<(), Error> {
        require_same_length(
            "inclusive_sum",
            [("x", x.element_count()), ("sums", sums.element_count())],
        )?;
        self.scan(stream, Operator::Sum, None, x, sums)
    }

    /// Makes `sums[i]` the sum of `x[..i]`.
    pub fn exclusive_sum<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        x: &impl Buffer<T>,
        sums: &mut impl BufferMut<T>,
    ) -> Result<(), Error> {
        require_same_length(
            "exclusive_sum",
            [("x", x.element_count()), ("sums", sums.element_count())],
        )?;
        self.scan(stream, Operator::Sum, Some(T::default()), x, sums)
    }

    /// Makes `totals[i]` the elements of `x[..=i]`, joined by `operator`.
    pub fn inclusive_scan<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        operator: Operator,
        x: &impl Buffer<T>,
        totals: &mut impl BufferMut<T>,
    ) -> Result<(), Error> {
        require_same_length(
            "inclusive_scan",
            [("x", x.element_count()), ("totals", totals.element_count())],
        )?;
        self.scan(stream, operator, None, x, totals)
    }

    /// Makes `totals[i]` the value `initial` and the elements of `x[..i]`, joined by `operator`.
    pub fn exclusive_scan<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        operator: Operator,
        initial: T,
        x: &impl Buffer<T>,
        totals: &mut impl BufferMut<T>,
    ) -> Result<(), Error> {
        require_same_length(
            "exclusive_scan",
            [("x", x.element_count()), ("totals", totals.element_count())],
        )?;
        self.scan(stream, operator, Some(initial), x, totals)
    }

    /// With no `initial`, it is inclusive.
    fn scan<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        operator: Operator,
        initial: Option<T>,
        x: &impl Buffer<T>,
        totals: &mut impl BufferMut<T>,
    ) -> Result<(), Error> {
        let variant = match operator {
            Operator::Sum => ScanVariant::Sum,
            Operator::Min => ScanVariant::Min,
            Operator::Max => ScanVariant::Max,
        };
        self.pool.with(stream, |scratch| {
            let board = scratch.board::<T>(stream, x.element_count())?;
            self.scan_kernels()?.scan(
                stream,
                variant,
                initial.is_none(),
                initial.unwrap_or_default(),
                x,
                totals,
                board,
            )
        })
    }
}
