//! What describes a model.

use crate::error::Error;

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

/// Where a model's numbers come from.
pub trait Weights {
    /// The tensor with a name such as `h.0.ln_1.bias`, row by row. It must have this shape.
    fn read(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error>;
}
