//! Optimises IR for one architecture, and turns it into PTX of the oldest version that will do.

use std::time::Duration;

use zigkernel_ptx::{Arch, Version};

use super::clang::{Clang, LlvmError, LlvmOutput};
use crate::diagnostic::Result;
use crate::environment::Environment;
use crate::nvptx;
use crate::settings::Optimize;

/// The size up to which a loop is unrolled, about as nvcc does. LLVM's own 75 leaves too few loads
/// in flight, and much more costs registers.
const UNROLLING: &str = "-unroll-partial-threshold=240";

/// Bounds the unrolling that `array_loops` asks for, which has to guess the rounds of some loops.
const MOST_ROUNDS: &str = "-pragma-unroll-full-max-iterations=512";

/// There is no library to convert between floats and wider integers, so LLVM must write that out.
const WIDE_CONVERSIONS: &str = "-expand-fp-convert-bits=64";

/// LLVM checks IR that has debug information as it reads it, so its later checks only take time.
const VERIFYING_ONCE: &str = "-disable-llvm-verifier";

/// Flags that run only the back end, with no comments in the PTX, and paths that ptxas can read.
const EMITTING: [&str; 6] = [
    "-S",
    "-disable-llvm-passes",
    "-fno-verbose-asm",
    "-fno-dwarf-directory-asm",
    "-mllvm",
    WIDE_CONVERSIONS,
];

/// The newest version of PTX that the pinned LLVM knows.
const NEWEST: Version = (9, 0);

/// The PTX version of sm_75, and the lowest that a build requests. Every driver that cudarc works
/// with supports it.
const OLDEST: Version = (6, 3);

/// The versions that LLVM knows between `OLDEST` and `NEWEST`.
#[rustfmt::skip]
const BETWEEN: [Version; 20] = [
    (6, 4), (6, 5),
    (7, 0), (7, 1), (7, 2), (7, 3), (7, 4), (7, 5), (7, 6), (7, 7), (7, 8),
    (8, 0), (8, 1), (8, 2), (8, 3), (8, 4), (8, 5), (8, 6), (8, 7), (8, 8),
];

/// What LLVM compiles for.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) environment: &'a dyn Environment,
    pub(crate) arch: Arch,
    pub(crate) optimize: Optimize,
}

/// What a run of LLVM is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Job {
    Optimise,
    Emit,
}

impl<'a> Target<'a> {
    pub(crate) fn start_backend(self) -> Result<Backend<'a>> {
        Ok(Backend { target: self, clang: self.start(Job::Emit, None)? })
    }

    pub(crate) fn start_optimiser(self) -> Result<Optimiser<'a>> {
        self.start(Job::Optimise, None).map(Optimiser)
    }

    /// Runs LLVM with the newest PTX version, and with `time` as the timeout.
    pub(super) fn attempt(self, job: Job, ir: &str, time: Duration) -> Result<LlvmOutput> {
        self.start(job, Some(NEWEST))?.finish_within(ir.as_bytes(), time)
    }

    fn emit(self, version: Version, ir: &str) -> Result<LlvmOutput> {
        self.start(Job::Emit, Some(version))?.finish(ir.as_bytes())
    }

    /// Starts LLVM. Without a PTX `version`, it uses the oldest that supports the architecture.
    fn start(self, job: Job, version: Option<Version>) -> Result<Clang<'a>> {
        let cpu = nvptx::cpu(self.arch);
        let version = version.max(self.least_version());
        let feature = version.map(|(major, minor)| format!("+ptx{major}{minor}"));

        let mut arguments = vec!["-target-cpu", &cpu, VERIFYING_ONCE];
        if let Some(feature) = &feature {
            arguments.extend(["-target-feature", feature]);
        }
        match self.optimize {
            Optimize::Small => arguments.push("-Os"),
            Optimize::Fast | Optimize::Safe => {
                arguments.extend(["-O3", "-mllvm", UNROLLING, "-mllvm", MOST_ROUNDS])
            }
        }
        match job {
            Job::Optimise => arguments.push("-emit-llvm"),
            Job::Emit => arguments.extend(EMITTING),
        }
        Clang::start(self.environment, &arguments)
    }

    /// The lowest PTX version to request, or `None` if LLVM's own choice will do.
    fn least_version(self) -> Option<Version> {
        // A family such as `sm_100f` came later than the GPU that stands in for it.
        let is_family = nvptx::cpu(self.arch) != self.arch.to_string();
        match self.arch.capability() {
            (11, _) if is_family => Some((9, 0)),
            _ if is_family => Some((8, 8)),
            capability => (capability < (7, 5)).then_some(OLDEST),
        }
    }
}

/// A run of LLVM that waits for IR, to optimise it.
pub(crate) struct Optimiser<'a>(Clang<'a>);

impl Optimiser<'_> {
    pub(crate) fn optimise(self, ir: &str) -> Result<LlvmOutput> {
        self.0.finish(ir.as_bytes())
    }
}

/// A run of LLVM that waits for IR, to turn it into PTX.
pub(crate) struct Backend<'a> {
    target: Target<'a>,
    clang: Clang<'a>,
}

impl Backend<'_> {
    pub(crate) fn emit(self, ir: &str) -> Result<LlvmOutput> {
        let error = match self.clang.finish(ir.as_bytes())? {
            Err(error @ LlvmError::Refused(_)) => error,
            // A crash may mean that LLVM corrupted its memory, so a retry could give wrong code.
            other => return Ok(other),
        };
        // LLVM does not say which version an intrinsic needs, so bisect.
        let Ok(mut ptx) = self.target.emit(NEWEST, ir)? else { return Ok(Err(error)) };
        let mut untried = &BETWEEN[..];
        while !untried.is_empty() {
            let middle = untried.len() / 2;
            match self.target.emit(untried[middle], ir)? {
                Ok(older) => (ptx, untried) = (older, &untried[..middle]),
                Err(_) => untried = &untried[middle + 1..],
            }
        }
        Ok(Ok(ptx))
    }
}
