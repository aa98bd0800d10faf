//! One run of LLVM.

use std::fs;

use camino::Utf8Path;
use zigkernel_llvm_ir::Module;

use crate::diagnostic::{Diagnostic, Result};
use crate::environment::Environment;
use crate::process::{Run, error_output};

/// What LLVM said of an input that it could not handle.
pub(crate) struct LlvmError(pub(crate) String);

/// What LLVM wrote. A failure to run it at all is an error around this one.
pub(crate) type LlvmOutput = std::result::Result<String, LlvmError>;

/// It takes as long to start as to compile a small kernel, so callers start it while its input is
/// still being made.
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
        let output = self.0.finish(input)?;
        Ok(match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(LlvmError(error_output(&output))),
        })
    }
}

/// Turns bitcode into text.
pub(crate) struct Disassembler<'a>(Clang<'a>);

impl<'a> Disassembler<'a> {
    pub(crate) fn start(environment: &'a dyn Environment) -> Result<Self> {
        Clang::start(environment, &["-emit-llvm", "-disable-llvm-passes"]).map(Self)
    }

    pub(crate) fn read(self, bitcode: &Utf8Path) -> Result<LlvmOutput> {
        self.0.finish(&fs::read(bitcode).map_err(|error| Diagnostic::io("read", bitcode, error))?)
    }
}

/// Reads IR that LLVM has printed.
pub(crate) fn parse(ir: &str) -> Result<Module> {
    Module::parse(ir)
        .map_err(|error| Diagnostic::bug(format_args!("cannot read LLVM's IR: {error}")).into())
}
