//! D = A × Bᵀ, checked against plain Rust in `f64`.

use std::sync::Arc;

use zigkernel::cudarc::driver::CudaStream;
use zigkernel_benchmark_hopper::gemm;

use super::tensor::{ROUNDING, Tensor};
use crate::Result;
use crate::problems::Expected;

pub(super) struct Gemm {
    stream: Arc<CudaStream>,
    module: gemm::Module,
    a: Tensor<2>,
    b: Tensor<2>,
    d: Tensor<2>,
}

impl Gemm {
    pub(super) fn new(stream: &Arc<CudaStream>, [m, n, k]: [usize; 3]) -> Result<Self> {
        Ok(Self {
            stream: stream.clone(),
            module: gemm::load(stream.context())?,
            a: Tensor::random(stream, [m, k], 1, 1.0)?,
            b: Tensor::random(stream, [n, k], 2, 1.0)?,
            d: Tensor::output(stream, [m, n.next_multiple_of(8)])?,
        })
    }

    pub(super) fn launch(&mut self) -> Result<()> {
        Ok(self.module.gemm(&self.stream, self.a.map()?, self.b.map()?, self.d.map_mut()?)?)
    }

    /// The addresses of A, B and D, and then M, N and K, for a peer.
    pub(super) fn operands(&self) -> ([u64; 3], [i32; 3]) {
        let [m, n] = self.d.shape;
        (
            [&self.a, &self.b, &self.d].map(Tensor::address),
            [m, n, self.a.shape[1]].map(|size| size as i32),
        )
    }

    /// Checks the result of the last launch, whether ours or a peer's.
    pub(super) fn check(&mut self) -> Result<()> {
        self.d.check(|row, column| {
            if column >= self.b.shape[0] {
                return Expected::Near(0.0, 0.0);
            }
            let products = self.a.row(row).zip(self.b.row(column)).map(|(a, b)| a * b);
            let (sum, size) = (products.clone().sum::<f64>(), products.map(f64::abs).sum::<f64>());
            Expected::Near(sum, ROUNDING * sum.abs() + 1e-5 * size)
        })
    }
}

#[test]
fn it_is_right_on_ragged_sizes() -> Result<()> {
    let Some(stream) = super::stream()? else { return Ok(()) };
    for size in [[0, 8, 8], [1, 1, 1], [130, 257, 65], [257, 40, 333]] {
        let mut gemm = Gemm::new(&stream, size)?;
        gemm.launch()?;
        gemm.check()?;
    }
    Ok(())
}

#[test]
#[ignore = "slow: there are more tiles than an H100 has room for at once"]
fn a_block_goes_on_to_further_tiles() -> Result<()> {
    let Some(stream) = super::stream()? else { return Ok(()) };
    let mut gemm = Gemm::new(&stream, [18 * 256 + 3, 3 * 256 + 9, 70])?;
    gemm.launch()?;
    gemm.check()
}

#[test]
fn a_product_that_was_not_made_is_caught() -> Result<()> {
    let Some(stream) = super::stream()? else { return Ok(()) };
    let mut gemm = Gemm::new(&stream, [8; 3])?;
    gemm.launch()?;
    gemm.check()?;
    assert!(gemm.check().is_err());
    Ok(())
}
