//! Each kernel's test problem: seeded random arguments, a launch configuration, and the expected
//! result from plain Rust in `f64`.

mod arithmetic;
mod matrices;
mod rows;
mod streams;

use std::rc::Rc;

use zigkernel::cudarc::driver::LaunchConfig;

use crate::Result;

#[derive(Clone, Copy)]
pub(crate) struct Scale {
    /// The minimum total size of a problem's buffers.
    pub(crate) bytes: usize,
    /// The number of blocks for a kernel with a grid-stride loop.
    pub(crate) blocks: u32,
}

impl Scale {
    /// For the emulator. A grid-stride loop runs about as many iterations as on a large GPU.
    pub(crate) const SMALL: Self = Self { bytes: 1 << 20, blocks: 4 };
}

pub(crate) struct Problem {
    pub(crate) arguments: Vec<Argument>,
    /// The index of the `Output` in `arguments`.
    pub(crate) output: usize,
    pub(crate) shape: LaunchConfig,
    /// The bytes that have to be read from memory and written to it.
    pub(crate) traffic: usize,
    /// The number of floating-point operations, for compute-bound kernels.
    pub(crate) operations: Option<usize>,
    /// Returns the expected value at an index of the output.
    pub(crate) expected: Box<dyn Fn(usize) -> Expected>,
}

pub(crate) enum Argument {
    Word(u32),
    Input(Words),
    /// The output buffer, with its initial contents.
    Output(Words),
}

pub(crate) enum Expected {
    Exactly(u32),
    /// The expected value of an `f32`, and the absolute error that rounding can explain.
    Near(f64, f64),
}

pub(crate) fn named(kernel: &str, scale: Scale) -> Result<Problem> {
    let problem = match kernel {
        "saxpy" => streams::saxpy,
        "reduction" => streams::reduction,
        "histogram" => streams::histogram,
        "scan" => rows::scan,
        "softmax" => rows::softmax,
        "layer_norm" => rows::layer_norm,
        "transpose" => matrices::transpose,
        "stencil" => matrices::stencil,
        "sgemm" => matrices::sgemm,
        "hgemm" => matrices::hgemm,
        "nbody" => arithmetic::nbody,
        "black_scholes" => arithmetic::black_scholes,
        _ => return Err(format!("no benchmark problem is defined for `{kernel}`").into()),
    };
    Ok(problem(scale))
}

impl Problem {
    /// For a kernel that reads or writes each buffer once.
    fn new(
        arguments: Vec<Argument>,
        grid: [usize; 2],
        block: [u32; 2],
        expected: impl Fn(usize) -> Expected + 'static,
    ) -> Self {
        let shape = LaunchConfig {
            grid_dim: (grid[0] as u32, grid[1] as u32, 1),
            block_dim: (block[0], block[1], 1),
            shared_mem_bytes: 0,
        };
        let traffic = arguments.iter().filter_map(Argument::words).map(size_of_val).sum();
        let output = arguments
            .iter()
            .take_while(|argument| !matches!(argument, Argument::Output(_)))
            .count();
        Self { arguments, output, shape, traffic, operations: None, expected: Box::new(expected) }
    }
}

impl Argument {
    fn count(count: usize) -> Self {
        Self::Word(count as u32)
    }

    fn float(value: f32) -> Self {
        Self::Word(value.to_bits())
    }

    fn zeros(len: usize) -> Self {
        Self::Output(Words(vec![0; len].into()))
    }

    pub(crate) fn words(&self) -> Option<&[u32]> {
        match self {
            Self::Word(_) => None,
            Self::Input(words) | Self::Output(words) => Some(&words.0),
        }
    }
}

impl Expected {
    pub(crate) fn judge(&self, word: u32) -> std::result::Result<(), String> {
        let float = f64::from(f32::from_bits(word));
        match *self {
            Self::Exactly(expected) if word == expected => Ok(()),
            Self::Exactly(expected) => Err(format!("{word:#x}, not {expected:#x}")),
            Self::Near(expected, error) if (float - expected).abs() <= error => Ok(()),
            Self::Near(expected, error) => Err(format!("{float}, not {expected} ± {error:.1e}")),
        }
    }

    /// Expects the sum of `terms`, with a tolerance of `share` times the sum of their magnitudes.
    pub(crate) fn sum(terms: impl IntoIterator<Item = f64>, share: f64) -> Self {
        let (sum, size) =
            terms.into_iter().fold((0.0, 0.0), |(sum, size), x| (sum + x, size + x.abs()));
        Self::Near(sum, share * size)
    }
}

/// The contents of a buffer.
#[derive(Clone)]
pub(crate) struct Words(Rc<[u32]>);

impl Words {
    fn random(seed: u64, len: usize, mut word: impl FnMut(&mut fastrand::Rng) -> u32) -> Self {
        let mut generator = fastrand::Rng::with_seed(seed);
        Self((0..len).map(|_| word(&mut generator)).collect())
    }

    fn floats(seed: u64, len: usize, [low, high]: [f32; 2]) -> Self {
        Self::random(seed, len, |generator| (low + (high - low) * generator.f32()).to_bits())
    }

    fn float(&self, index: usize) -> f64 {
        f32::from_bits(self.0[index]).into()
    }

    fn input(&self) -> Argument {
        Argument::Input(self.clone())
    }
}
