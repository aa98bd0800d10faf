//! One run of LLVM.

use std::fmt;
use std::time::Duration;

use zigkernel_llvm_ir::Module;

use crate::diagnostic::{Diagnostic, Result};
use crate::environment::Environment;
use crate::limits;
use crate::process::{Run, error_output};

/// Why LLVM gave no output.
pub(crate) enum LlvmError {
    /// LLVM rejected its input with this message.
    Refused(String),
    /// LLVM crashed, with this output or exit status.
    Crashed(String),
    /// LLVM was killed after this time.
    Hung(Duration),
}

impl fmt::Display for LlvmError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(said) | Self::Crashed(said) => f.write_str(said),
            Self::Hung(time) => write!(f, "it was stopped after {} seconds", time.as_secs_f64()),
        }
    }
}

/// LLVM's output. A failure to start LLVM at all is reported by an outer `Result`.
pub(crate) type LlvmOutput = std::result::Result<String, LlvmError>;

/// A clang process. Starting it takes as long as compiling a small kernel, so callers start it
/// before its input is ready.
pub(super) struct Clang<'a>(Run<'a>);

impl<'a> Clang<'a> {
    /// `-cc1` skips clang's driver, which would look for a CUDA toolkit and raise `.version` to match.
    pub(super) fn start(environment: &'a dyn Environment, arguments: &[&str]) -> Result<Self> {
        let mut command = environment.zig_command()?;
        command.args(["clang", "-cc1", "-triple", "nvptx64-nvidia-cuda", "-w"]);
        command.args(["-o", "-", "-x", "ir", "-"]).args(arguments);
        environment.start(command).map(Self)
    }

    pub(super) fn finish(self, input: &[u8]) -> Result<LlvmOutput> {
        self.finish_within(input, limits::time()?)
    }

    pub(super) fn finish_within(self, input: &[u8], time: Duration) -> Result<LlvmOutput> {
        let Some(output) = self.0.finish_within(input, time)? else {
            return Ok(Err(LlvmError::Hung(time)));
        };
        if output.status.success() {
            return Ok(Ok(String::from_utf8_lossy(&output.stdout).into_owned()));
        }
        let said = error_output(&output);
        let is_deliberate = said.contains("error: ") || said.contains("LLVM ERROR: ");
        Ok(Err(if is_deliberate { LlvmError::Refused(said) } else { LlvmError::Crashed(said) }))
    }
}

/// Checks IR, as bitcode or as text, and prints it in LLVM's own way.
pub(crate) struct Disassembler<'a>(Clang<'a>);

impl<'a> Disassembler<'a> {
    pub(crate) fn start(environment: &'a dyn Environment) -> Result<Self> {
        Clang::start(environment, &["-emit-llvm", "-disable-llvm-passes"]).map(Self)
    }

    pub(crate) fn read(self, ir: &[u8]) -> Result<LlvmOutput> {
        self.0.finish(ir)
    }
}

/// Reads IR that LLVM has printed.
pub(crate) fn parse(ir: &str) -> Result<Module> {
    Module::parse(ir)
        .map_err(|error| Diagnostic::bug(format_args!("cannot read LLVM's IR: {error}")).into())
}
