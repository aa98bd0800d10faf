//! The parts of the model that have weights.

use std::sync::Arc;

use zigkernel::cudarc::driver::{CudaSlice, CudaStream};
use zigkernel::{Tensor, View, ViewMut};

use crate::config::{Config, Weights};
use crate::error::Error;
use crate::kernels::gpt2::{Module, ModuleElement};
use crate::kernels::layers::linear::Epilogue;

/// Where the layers run.
pub(crate) struct Device {
    pub(crate) stream: Arc<CudaStream>,
    pub(crate) kernels: Module,
}

impl Device {
    /// A table of embeddings, with a row for each word or position.
    pub(crate) fn table<T: ModuleElement>(
        &self,
        weights: &mut impl Weights,
        name: &str,
        shape: [usize; 2],
    ) -> Result<Tensor<T, 2>, Error> {
        let exact = Tensor::from_host(&self.stream, shape, &weights.read(name, &shape)?)?;
        self.rounded(exact.view())
    }

    fn vector(
        &self,
        weights: &mut impl Weights,
        name: &str,
        len: usize,
    ) -> Result<CudaSlice<f32>, Error> {
        Ok(self.stream.clone_htod(&weights.read(name, &[len])?)?)
    }

    fn rounded<T: ModuleElement>(&self, exact: View<'_, f32, 2>) -> Result<Tensor<T, 2>, Error> {
        let mut rounded = Tensor::zeros(&self.stream, exact.shape())?;
        self.kernels.convert(&self.stream, exact, rounded.view_mut())?;
        Ok(rounded)
    }
}

pub(crate) struct Linear<T> {
    /// One row per output, which is the transpose of how GPT-2 stores the weights.
    weights: Tensor<T, 2>,
    bias: CudaSlice<f32>,
}

impl<T: ModuleElement> Linear<T> {
    pub(crate) fn load(
        device: &Device,
        weights: &mut impl Weights,
        name: &str,
        shape @ [_, outputs]: [usize; 2],
    ) -> Result<Self, Error> {
        let stored = Tensor::from_host(
            &device.stream,
            shape,
            &weights.read(&format!("{name}.weight"), &shape)?,
        )?;
        Ok(Self {
            weights: device.rounded(stored.view().transposed())?,
            bias: device.vector(weights, &format!("{name}.bias"), outputs)?,
        })
    }

    pub(crate) fn apply(
        &self,
        Device { stream, kernels }: &Device,
        x: View<'_, T, 2>,
        epilogue: Epilogue,
        out: ViewMut<'_, T, 2>,
    ) -> Result<(), Error> {
        Ok(match x.shape() {
            [1, _] => kernels.matvec(stream, x, self.weights.view(), &self.bias, epilogue, out),
            _ => kernels.matmul(stream, x, self.weights.view(), &self.bias, epilogue, out),
        }?)
    }
}

pub(crate) struct Norm {
    scale: CudaSlice<f32>,
    bias: CudaSlice<f32>,
    epsilon: f32,
}

impl Norm {
    pub(crate) fn load(
        device: &Device,
        weights: &mut impl Weights,
        name: &str,
        config: &Config,
    ) -> Result<Self, Error> {
        Ok(Self {
            scale: device.vector(weights, &format!("{name}.weight"), config.n_embd)?,
            bias: device.vector(weights, &format!("{name}.bias"), config.n_embd)?,
            epsilon: config.layer_norm_epsilon,
        })
    }

    pub(crate) fn apply<T: ModuleElement>(
        &self,
        Device { stream, kernels }: &Device,
        x: View<'_, T, 2>,
        out: ViewMut<'_, T, 2>,
    ) -> Result<(), Error> {
        Ok(kernels.layer_norm(stream, x, &self.scale, &self.bias, self.epsilon, out)?)
    }
}
