//! Tensors of bf16 on the device, with their values on the host.

use std::sync::Arc;

use zigkernel::cudarc::driver::{CudaSlice, CudaStream, DevicePtr};
use zigkernel::half::bf16;
use zigkernel::{TensorMap, TensorMapMut, View, ViewMut};

use crate::Result;
use crate::problems::Expected;
use crate::trial::places;

/// The largest relative error of rounding to bf16: half a ULP.
pub(super) const ROUNDING: f64 = 1.0 / 256.0;

/// The value of an output element that nothing has written.
const UNWRITTEN: bf16 = bf16::NAN;

pub(super) struct Tensor<const N: usize> {
    pub(super) shape: [usize; N],
    /// Each row is padded to a multiple of 16 bytes, as a tensor map needs.
    strides: [usize; N],
    values: Vec<bf16>,
    buffer: CudaSlice<bf16>,
}

impl<const N: usize> Tensor<N> {
    /// Returns a tensor of values uniformly distributed from `-size` to `size`.
    pub(super) fn random(
        stream: &Arc<CudaStream>,
        shape: [usize; N],
        seed: u64,
        size: f32,
    ) -> Result<Self> {
        let mut generator = fastrand::Rng::with_seed(seed);
        Self::filled(stream, shape, || bf16::from_f32(size * (2.0 * generator.f32() - 1.0)))
    }

    pub(super) fn output(stream: &Arc<CudaStream>, shape: [usize; N]) -> Result<Self> {
        Self::filled(stream, shape, || UNWRITTEN)
    }

    fn filled(
        stream: &Arc<CudaStream>,
        shape: [usize; N],
        value: impl FnMut() -> bf16,
    ) -> Result<Self> {
        let mut padded = shape;
        padded[N - 1] = shape[N - 1].next_multiple_of(8);
        let strides = std::array::from_fn(|axis| padded[axis + 1..].iter().product());
        let values = Vec::from_iter(std::iter::repeat_with(value).take(padded.iter().product()));
        Ok(Self { shape, strides, buffer: stream.clone_htod(&values)?, values })
    }

    pub(super) fn map(&self) -> Result<TensorMap<'_, bf16, N>> {
        Ok(TensorMap::new(View::with_strides(&self.buffer, self.shape, self.strides)?)?)
    }

    pub(super) fn map_mut(&mut self) -> Result<TensorMapMut<'_, bf16, N>> {
        Ok(TensorMapMut::new(ViewMut::with_strides(&mut self.buffer, self.shape, self.strides)?)?)
    }

    /// Returns the raw device address, for a library that knows nothing of the row padding.
    pub(super) fn address(&self) -> u64 {
        self.buffer.device_ptr(self.buffer.stream()).0
    }

    /// Returns a row's initial values. `index` counts rows across all outer axes.
    pub(super) fn row(&self, index: usize) -> impl Iterator<Item = f64> + Clone {
        self.values[index * self.strides[N - 2]..][..self.shape[N - 1]].iter().map(|&x| x.into())
    }

    pub(super) fn value(&self, row: usize, column: usize) -> f64 {
        self.values[row * self.strides[N - 2] + column].into()
    }

    /// Compares an output with `expected(row, column)`, and then resets it. The output must have no
    /// row padding.
    pub(super) fn check(
        &mut self,
        mut expected: impl FnMut(usize, usize) -> Expected,
    ) -> Result<()> {
        let stream = self.buffer.stream().clone();
        let found = stream.clone_dtoh(&self.buffer)?;
        for place in places(found.len()) {
            let (row, column) = (place / self.strides[N - 2], place % self.strides[N - 2]);
            expected(row, column).judge(found[place].to_f32().to_bits()).map_err(|wrong| {
                format!("in {:?}, row {row}, column {column} is {wrong}", self.shape)
            })?;
        }
        Ok(stream.memcpy_htod(&self.values, &mut self.buffer)?)
    }
}
