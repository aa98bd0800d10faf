//! A model's hyperparameters, and the source of its weights.

use crate::error::Error;
use crate::kernels::gpt2::HEAD_SIZE;

/// The sizes in a model's `config.json`.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub struct Config {
    /// The number of different tokens.
    pub vocab_size: usize,
    /// The most tokens in a text.
    pub n_positions: usize,
    /// The width of each token's state.
    pub n_embd: usize,
    /// The number of attention heads.
    pub n_head: usize,
    /// The number of layers.
    pub n_layer: usize,
    /// What a layer norm adds to the variance.
    pub layer_norm_epsilon: f32,
    /// The token that ends a text.
    pub eos_token_id: u32,
}

impl Config {
    /// Fails unless the kernels can run a model with these sizes.
    pub fn check(&self) -> Result<(), Error> {
        let Self { n_embd, n_head, layer_norm_epsilon, .. } = *self;
        if n_head.checked_mul(HEAD_SIZE) != Some(n_embd) {
            return Err(Error::Model(format!(
                "`n_embd` is {n_embd}, but must be {HEAD_SIZE} times `n_head`, which is {n_head}"
            )));
        }
        if !(0.0..1.0).contains(&layer_norm_epsilon) {
            return Err(Error::Model(format!(
                "`layer_norm_epsilon` is {layer_norm_epsilon}, but must be from 0 to 1"
            )));
        }
        Ok(())
    }
}

/// A source of a model's weights.
pub trait Weights {
    /// Returns the tensor with a name such as `h.0.ln_1.bias`, in row-major order. It must have
    /// `shape`.
    fn read(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error>;
}
