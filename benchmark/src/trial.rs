//! One kernel with its arguments on the device.

use std::sync::Arc;

use zigkernel::cudarc::driver::{CudaFunction, CudaSlice, CudaStream, PushKernelArg};
use zigkernel::cudarc::nvrtc::Ptx;

use crate::Result;
use crate::problems::{Argument, Expected, Problem};
use crate::twins::{COMPILERS, Twins};

/// An output up to this long is checked whole.
const MOST_CHECKED: usize = 1 << 19;

/// The number of random positions at which a longer output is checked.
pub(crate) const SAMPLES: usize = 1 << 14;

/// Both twins are timed on the same buffers, since memory speed depends on where a buffer lies.
pub(crate) struct Trial<'a> {
    stream: &'a Arc<CudaStream>,
    problem: &'a Problem,
    functions: Vec<CudaFunction>,
    buffers: Vec<Option<CudaSlice<u32>>>,
}

impl<'a> Trial<'a> {
    /// Fails unless both twins give the right result.
    pub(crate) fn checked(
        stream: &'a Arc<CudaStream>,
        twins: &Twins,
        problem: &'a Problem,
    ) -> Result<Self> {
        let load =
            |ptx| stream.context().load_module(Ptx::from_src(ptx))?.load_function(twins.name);
        let functions = twins.ptx.map(load).into_iter().collect::<std::result::Result<_, _>>()?;
        let mut trial = Self { stream, problem, functions, buffers: Vec::new() };
        let expected = expectations(problem);
        for (twin, compiler) in COMPILERS.iter().enumerate() {
            let checked = trial.check(twin, &expected);
            checked.map_err(|error| format!("{} from {compiler}: {error}", twins.name))?;
        }
        Ok(trial)
    }

    /// `twin` is an index into [`COMPILERS`].
    pub(crate) fn launch(&self, twin: usize) -> Result<()> {
        let mut builder = self.stream.launch_builder(&self.functions[twin]);
        for pair in self.problem.arguments.iter().zip(&self.buffers) {
            match pair {
                (Argument::Word(word), _) => _ = builder.arg(word),
                (_, buffer) => buffer.iter().for_each(|buffer| _ = builder.arg(buffer)),
            }
        }
        // SAFETY: a problem has its kernel's arguments and shape, which the emulator's tests check.
        unsafe { builder.launch(self.problem.shape) }?;
        Ok(())
    }

    fn check(&mut self, twin: usize, expected: &[(usize, Expected)]) -> Result<()> {
        self.buffers.clear();
        for argument in &self.problem.arguments {
            self.buffers
                .push(argument.words().map(|words| self.stream.clone_htod(words)).transpose()?);
        }
        self.launch(twin)?;
        let output = self.buffers[self.problem.output].as_ref();
        let words = self.stream.clone_dtoh(output.ok_or("the output argument is not a buffer")?)?;
        for (index, expected) in expected {
            expected.judge(words[*index]).map_err(|wrong| format!("element {index} is {wrong}"))?;
        }
        Ok(())
    }
}

fn expectations(problem: &Problem) -> Vec<(usize, Expected)> {
    let len = problem.arguments[problem.output].words().map_or(0, <[_]>::len);
    places(len).into_iter().map(|index| (index, (problem.expected)(index))).collect()
}

/// Returns the indices to check in an output of length `len`.
pub(crate) fn places(len: usize) -> Vec<usize> {
    let mut generator = fastrand::Rng::with_seed(1);
    match len {
        ..=MOST_CHECKED => (0..len).collect(),
        _ => (0..SAMPLES).map(|_| generator.usize(..len)).chain([0, len - 1]).collect(),
    }
}

#[test]
fn a_wrong_kernel_is_caught() -> Result<()> {
    let stream = zigkernel::context(0)?.default_stream();
    for right in crate::twins::for_arch("sm_80") {
        let problem = crate::problems::named(right.name, crate::problems::Scale::SMALL)?;
        let (before, body) =
            right.ptx[0].split_at(right.ptx[0].find("\tld.param").ok_or("no body")?);
        let idle: &str = format!("{before}ret;\n{body}").leak();
        let error = Trial::checked(&stream, &Twins { ptx: [idle; 2], ..*right }, &problem).err();
        assert!(
            error.is_some_and(|error| error.to_string().contains("from Zig: element")),
            "{}",
            right.name
        );
    }
    Ok(())
}
