//! Causal attention, checked against plain Rust in `f64`.

use std::sync::Arc;

use zigkernel::cudarc::driver::CudaStream;
use zigkernel_benchmark_hopper::attention::{self, WIDTH};

use super::tensor::{ROUNDING, Tensor};
use crate::Result;
use crate::problems::Expected;

pub(super) struct Attention {
    stream: Arc<CudaStream>,
    module: attention::Module,
    q: Tensor<3>,
    k: Tensor<3>,
    v: Tensor<3>,
    out: Tensor<3>,
}

impl Attention {
    pub(super) fn new(stream: &Arc<CudaStream>, heads: usize, tokens: usize) -> Result<Self> {
        let shape = [heads, tokens, WIDTH];
        Ok(Self {
            stream: stream.clone(),
            module: attention::load(stream.context())?,
            // Widely spread scores put most of the weight on a few keys, so that a wrong key is
            // noticed.
            q: Tensor::random(stream, shape, 1, 3.0)?,
            k: Tensor::random(stream, shape, 2, 3.0)?,
            v: Tensor::random(stream, shape, 3, 1.0)?,
            out: Tensor::output(stream, shape)?,
        })
    }

    pub(super) fn launch(&mut self) -> Result<()> {
        let (q, k, v) = (self.q.map()?, self.k.map()?, self.v.map()?);
        Ok(self.module.attention(&self.stream, q, k, v, self.out.map_mut()?)?)
    }

    /// Returns the floating-point operations of both matrix products, counting only unmasked keys.
    pub(super) fn operations(&self) -> usize {
        let [heads, tokens, width] = self.q.shape;
        2 * heads * tokens * (tokens + 1) * width
    }

    pub(super) fn check(&mut self) -> Result<()> {
        let (tokens, mut weighed, mut weights) = (self.q.shape[1], None, Vec::new());
        self.out.check(|query, column| {
            let keys = query - query % tokens..=query;
            if weighed.replace(query) != Some(query) {
                let score =
                    |key| self.q.row(query).zip(self.k.row(key)).map(|(q, k)| q * k).sum::<f64>();
                weights =
                    keys.clone().map(|key| (score(key) / (WIDTH as f64).sqrt()).exp()).collect();
            }
            let total: f64 = weights.iter().sum();
            let terms =
                keys.zip(&weights).map(|(key, weight)| weight / total * self.v.value(key, column));
            // The weights are rounded to bf16, and so is the result.
            Expected::sum(terms, 2.1 * ROUNDING)
        })
    }
}

#[test]
fn it_is_right_on_ragged_sizes() -> Result<()> {
    let Some(stream) = super::stream()? else { return Ok(()) };
    for (heads, tokens) in [(1, 1), (2, 65), (1, 128), (1, 391)] {
        let mut attention = Attention::new(&stream, heads, tokens)?;
        attention.launch()?;
        attention.check()?;
    }
    Ok(())
}
