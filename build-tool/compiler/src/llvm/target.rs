//! Optimises IR for one architecture, and turns it into PTX of the oldest version that will do.

use zigkernel_ptx::{Arch, Version};

use super::clang::{Clang, LlvmError, LlvmOutput};
use crate::diagnostic::{Diagnostic, Result};
use crate::environment::Environment;
use crate::nvptx;
use crate::settings::Optimize;

/// The size up to which a loop is unrolled, about as nvcc does. LLVM's own 75 leaves too few loads
/// in flight, and much more costs registers.
const UNROLLING: &str = "-unroll-partial-threshold=240";

/// There is no library to convert between floats and wider integers, so LLVM must write that out.
const WIDE_CONVERSIONS: &str = "-expand-fp-convert-bits=64";

/// The newest version of PTX that the pinned LLVM knows.
const NEWEST: Version = (9, 0);

/// The others that it knows, from the first that any of our architectures lacks.
#[rustfmt::skip]
const OLDER: [Version; 21] = [
    (6, 3), (6, 4), (6, 5),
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

impl<'a> Target<'a> {
    /// Gives the optimised IR, of input that a [`Backend`] has already taken.
    pub(crate) fn optimise(self, ir: &str) -> Result<String> {
        let output = self.start(None, &["-emit-llvm"])?.finish(ir.as_bytes())?;
        Ok(output.map_err(|LlvmError(said)| Diagnostic::bug(said))?)
    }

    pub(crate) fn start_backend(self) -> Result<Backend<'a>> {
        Ok(Backend { target: self, clang: self.start_for_ptx(None)? })
    }

    /// Whether any version of PTX will do.
    pub(super) fn can_compile(self, ir: &str) -> Result<bool> {
        Ok(self.emit(NEWEST, ir)?.is_ok())
    }

    fn emit(self, version: Version, ir: &str) -> Result<LlvmOutput> {
        self.start_for_ptx(Some(version))?.finish(ir.as_bytes())
    }

    fn start_for_ptx(self, version: Option<Version>) -> Result<Clang<'a>> {
        let flags =
            ["-S", "-fno-verbose-asm", "-fno-dwarf-directory-asm", "-mllvm", WIDE_CONVERSIONS];
        self.start(version, &flags)
    }

    /// Without a `version` of PTX, it is the oldest that has the architecture.
    fn start(self, version: Option<Version>, flags: &[&str]) -> Result<Clang<'a>> {
        let cpu = nvptx::cpu(self.arch);
        let version = version.max(self.version_of_family());
        let feature = version.map(|(major, minor)| format!("+ptx{major}{minor}"));

        let mut arguments = vec!["-target-cpu", &cpu];
        if let Some(feature) = &feature {
            arguments.extend(["-target-feature", feature]);
        }
        match self.optimize {
            Optimize::Small => arguments.push("-Os"),
            Optimize::Fast | Optimize::Safe => arguments.extend(["-O3", "-mllvm", UNROLLING]),
        }
        arguments.extend(flags);
        Clang::start(self.environment, &arguments)
    }

    /// A family such as `sm_100f` came later than the GPU that stands in for it.
    fn version_of_family(self) -> Option<Version> {
        let is_family = nvptx::cpu(self.arch) != self.arch.to_string();
        is_family.then_some(if self.arch.capability().0 == 11 { (9, 0) } else { (8, 8) })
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
            Ok(ptx) => return Ok(Ok(ptx)),
            Err(error) => error,
        };
        // LLVM does not say which version an intrinsic needs, so bisect.
        let Ok(mut ptx) = self.target.emit(NEWEST, ir)? else { return Ok(Err(error)) };
        let mut untried = &OLDER[..];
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
