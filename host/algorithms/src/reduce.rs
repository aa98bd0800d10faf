//! Sums, extremes, and where those are.

use std::sync::Arc;

use zigkernel::cudarc::driver::CudaStream;
use zigkernel::{Buffer, BufferMut, Error};

use crate::algorithms::Algorithms;
use crate::kernels::reduce::{FindVariant, ReduceVariant};
use crate::numbers::{Number, Operator};

impl Algorithms {
    /// The sum of `x`. Integers wrap. For one length on one GPU, floats are always added in the same order.
    pub fn sum<T: Number>(&self, stream: &Arc<CudaStream>, x: &impl Buffer<T>) -> Result<T, Error> {
        self.reduce(stream, Operator::Sum, x)
    }

    /// The smallest of `x`, unless that is empty. It is NaN only if all of `x` is.
    pub fn min<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        x: &impl Buffer<T>,
    ) -> Result<Option<T>, Error> {
        (x.element_count() > 0).then(|| self.reduce(stream, Operator::Min, x)).transpose()
    }

    /// The largest of `x`, unless that is empty. It is NaN only if all of `x` is.
    pub fn max<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        x: &impl Buffer<T>,
    ) -> Result<Option<T>, Error> {
        (x.element_count() > 0).then(|| self.reduce(stream, Operator::Max, x)).transpose()
    }

    /// The index of the first smallest of `x`, unless that is empty or all NaN.
    pub fn arg_min<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        x: &impl Buffer<T>,
    ) -> Result<Option<usize>, Error> {
        self.find(stream, FindVariant::Min, x)
    }

    /// The index of the first largest of `x`, unless that is empty or all NaN.
    pub fn arg_max<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        x: &impl Buffer<T>,
    ) -> Result<Option<usize>, Error> {
        self.find(stream, FindVariant::Max, x)
    }

    /// Joins all of `x` into the first element of `result`, and does not wait.
    ///
    /// If `x` is empty, a sum is 0, an extreme of floats is NaN, and one of integers is the type's other extreme.
    pub fn reduce_into<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        operator: Operator,
        x: &impl Buffer<T>,
        result: &mut impl BufferMut<T>,
    ) -> Result<(), Error> {
        let variant = match operator {
            Operator::Sum => ReduceVariant::Sum,
            Operator::Min => ReduceVariant::Min,
            Operator::Max => ReduceVariant::Max,
        };
        self.pool.with(stream, |scratch| {
            let board = scratch.board::<T>(stream, x.element_count())?;
            self.reduce_kernels()?.reduce(stream, variant, x, result, board)
        })
    }

    /// As [`arg_min`](Self::arg_min), but writes the first element of `index` and does not wait. `usize::MAX` stands for `None`.
    pub fn arg_min_into<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        x: &impl Buffer<T>,
        index: &mut impl BufferMut<usize>,
    ) -> Result<(), Error> {
        self.find_into(stream, FindVariant::Min, x, index)
    }

    /// As [`arg_max`](Self::arg_max), but writes the first element of `index` and does not wait. `usize::MAX` stands for `None`.
    pub fn arg_max_into<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        x: &impl Buffer<T>,
        index: &mut impl BufferMut<usize>,
    ) -> Result<(), Error> {
        self.find_into(stream, FindVariant::Max, x, index)
    }

    fn reduce<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        operator: Operator,
        x: &impl Buffer<T>,
    ) -> Result<T, Error> {
        let mut result = stream.alloc_zeros(1)?;
        self.reduce_into(stream, operator, x, &mut result)?;
        Ok(stream.clone_dtoh(&result)?[0])
    }

    fn find<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        variant: FindVariant,
        x: &impl Buffer<T>,
    ) -> Result<Option<usize>, Error> {
        let mut index = stream.alloc_zeros(1)?;
        self.find_into(stream, variant, x, &mut index)?;
        Ok(stream.clone_dtoh(&index)?.pop().filter(|&index| index != usize::MAX))
    }

    fn find_into<T: Number>(
        &self,
        stream: &Arc<CudaStream>,
        variant: FindVariant,
        x: &impl Buffer<T>,
        index: &mut impl BufferMut<usize>,
    ) -> Result<(), Error> {
        self.pool.with(stream, |scratch| {
            let board = scratch.board::<T>(stream, x.element_count())?;
            self.reduce_kernels()?.find(stream, variant, x, index, board)
        })
    }
}
