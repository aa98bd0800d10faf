//! The transformer.

use std::sync::Arc;

use zigkernel::Tensor;
use zigkernel::cudarc::driver::CudaStream;

use crate::config::{Config, Weights};
use crate::error::Error;
use crate::kernels::gpt2::{self, ModuleElement};
use crate::kernels::layers::linear::Epilogue;
use crate::layers::{Device, Linear, Norm};

/// A model on a device, with the text that it has read so far.
pub struct Model<T> {
    device: Device,
    config: Config,
    words: Tensor<T, 2>,
    positions: Tensor<T, 2>,
    layers: Vec<Layer<T>>,
    last_norm: Norm,
    /// The number of tokens read so far.
    len: usize,
}

struct Layer<T> {
    attention_norm: Norm,
    attention_in: Linear<T>,
    attention_out: Linear<T>,
    /// The KV cache. Each token's row has its query, key and value side by side, as `attention_in`
    /// writes them.
    cache: Tensor<T, 2>,
    mlp_norm: Norm,
    mlp_in: Linear<T>,
    mlp_out: Linear<T>,
}

impl<T: ModuleElement> Model<T> {
    /// Copies the weights to the device of `stream`, and rounds them to `T`.
    pub fn load(
        stream: &Arc<CudaStream>,
        config: Config,
        weights: &mut impl Weights,
    ) -> Result<Self, Error> {
        let Config { vocab_size, n_positions, n_embd: width, n_layer, .. } = config;
        config.check()?;
        let device = Device { stream: stream.clone(), kernels: gpt2::load(stream.context())? };
        let words = device.table(weights, "wte.weight", [vocab_size, width])?;
        let positions = device.table(weights, "wpe.weight", [n_positions, width])?;
        let mut layers = Vec::new();
        for index in 0..n_layer {
            let name = |part| format!("h.{index}.{part}");
            layers.push(Layer {
                attention_norm: Norm::load(&device, weights, &name("ln_1"), &config)?,
                attention_in: Linear::load(
                    &device,
                    weights,
                    &name("attn.c_attn"),
                    [width, 3 * width],
                )?,
                attention_out: Linear::load(
                    &device,
                    weights,
                    &name("attn.c_proj"),
                    [width, width],
                )?,
                cache: Tensor::zeros(stream, [n_positions, 3 * width])?,
                mlp_norm: Norm::load(&device, weights, &name("ln_2"), &config)?,
                mlp_in: Linear::load(&device, weights, &name("mlp.c_fc"), [width, 4 * width])?,
                mlp_out: Linear::load(&device, weights, &name("mlp.c_proj"), [4 * width, width])?,
            });
        }
        let last_norm = Norm::load(&device, weights, "ln_f", &config)?;
        Ok(Self { device, config, words, positions, layers, last_norm, len: 0 })
    }

    /// Appends `tokens` to the text read so far, and returns the logits for the next token.
    pub fn read(&mut self, tokens: &[u32]) -> Result<Vec<f32>, Error> {
        self.check(tokens)?;
        let device @ Device { stream, kernels } = &self.device;
        let (count, width, end) = (tokens.len(), self.config.n_embd, self.len + tokens.len());
        let zeros = |columns| Tensor::<T, 2>::zeros(stream, [count, columns]);
        let (mut x, mut step, mut hidden) = (zeros(width)?, zeros(width)?, zeros(4 * width)?);

        let positions = self.positions.view().window([self.len..end, 0..width])?;
        kernels.embed(
            stream,
            &stream.clone_htod(tokens)?,
            self.words.view(),
            positions,
            x.view_mut(),
        )?;
        for layer in &mut self.layers {
            layer.attention_norm.apply(device, x.view(), step.view_mut())?;
            let new_rows = layer.cache.view_mut().window([self.len..end, 0..3 * width])?;
            layer.attention_in.apply(device, step.view(), Epilogue::STORE, new_rows)?;
            let part =
                |rows, index| layer.cache.view().window([rows, index * width..(index + 1) * width]);
            kernels.attention(
                stream,
                part(self.len..end, 0)?,
                part(0..end, 1)?,
                part(0..end, 2)?,
                step.view_mut(),
            )?;
            layer.attention_out.apply(device, step.view(), Epilogue::ADD, x.view_mut())?;

            layer.mlp_norm.apply(device, x.view(), step.view_mut())?;
            layer.mlp_in.apply(device, step.view(), Epilogue::GELU, hidden.view_mut())?;
            layer.mlp_out.apply(device, hidden.view(), Epilogue::ADD, x.view_mut())?;
        }

        let (mut last, mut scores) =
            (Tensor::zeros(stream, [1, width])?, stream.alloc_zeros(self.config.vocab_size)?);
        self.last_norm.apply(
            device,
            x.view().window([count - 1..count, 0..width])?,
            last.view_mut(),
        )?;
        kernels.logits(stream, last.view(), self.words.view(), &mut scores)?;
        self.len = end;
        Ok(stream.clone_dtoh(&scores)?)
    }

    fn check(&self, tokens: &[u32]) -> Result<(), Error> {
        let (Config { vocab_size, n_positions, .. }, end) = (self.config, self.len + tokens.len());
        let problem = match tokens.iter().max() {
            None => "the model needs at least one token to read".to_owned(),
            Some(&token) if token as usize >= vocab_size => {
                format!("there is no token {token} among the model's {vocab_size}")
            }
            _ if end > n_positions => {
                format!("the text has {end} tokens, but the model takes at most {n_positions}")
            }
            _ => return Ok(()),
        };
        Err(Error::Tokens(problem))
    }
}
