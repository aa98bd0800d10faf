//! The weights in a safetensors file.

use anyhow::{Result, ensure};
use gpt2::{Config, Error, Weights};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use safetensors::{Dtype, SafeTensors};
use zigkernel::half::{bf16, f16};

/// A safetensors file, with a progress bar for the tensors read so far.
pub(crate) struct File<'a> {
    tensors: SafeTensors<'a>,
    bar: ProgressBar,
}

impl<'a> File<'a> {
    pub(crate) fn new(bytes: &'a [u8], config: &Config) -> Result<Self> {
        ensure!(
            !bytes.starts_with(b"version "),
            "it is only a Git LFS pointer; run `git lfs pull` in its folder"
        );
        let tensors = SafeTensors::deserialize(bytes)?;
        let extra = format!("h.{}.ln_1.weight", config.n_layer);
        ensure!(
            !tensors.names().iter().any(|name| name.ends_with(&extra)),
            "it has more layers than the {} of config.json",
            config.n_layer
        );
        let count = (config.n_layer as u64).saturating_mul(12).saturating_add(4);
        let style = ProgressStyle::with_template("Loading {wide_bar} {pos}/{len} tensors")?;
        let bar = ProgressBar::new(count).with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(Self { tensors, bar })
    }
}

impl Weights for File<'_> {
    fn read(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        // A model that was saved with its language-model head prefixes the names with
        // `transformer.`.
        let found = self
            .tensors
            .tensor(name)
            .or_else(|_| self.tensors.tensor(&format!("transformer.{name}")));
        let tensor = found.map_err(|_| Error::Model(format!("it has no tensor `{name}`")))?;
        if tensor.shape() != shape {
            return Err(Error::Model(format!(
                "`{name}` has the shape {:?}, but config.json calls for {shape:?}",
                tensor.shape()
            )));
        }
        self.bar.inc(1);
        match tensor.dtype() {
            Dtype::F32 => Ok(decode(tensor.data(), f32::from_le_bytes)),
            Dtype::F16 => Ok(decode(tensor.data(), |bytes| f16::from_le_bytes(bytes).to_f32())),
            Dtype::BF16 => Ok(decode(tensor.data(), |bytes| bf16::from_le_bytes(bytes).to_f32())),
            other => Err(Error::Model(format!(
                "`{name}` has the type {other}, and not F32, F16 or BF16"
            ))),
        }
    }
}

fn decode<const N: usize>(data: &[u8], number: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    data.as_chunks().0.iter().map(|&bytes| number(bytes)).collect()
}
