//! The LLVM inside Zig, reached through `zig clang`.

use std::fs;
use std::process::Command;

use camino::Utf8Path;
use zigkernel_ptx::{Arch, Version};

use super::Compiler;
use super::zig::complaint;
use crate::config::Optimize;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Module;
use crate::session::{Run, Session};

/// What LLVM wrote, or else what it had against its input.
pub(super) type Verdict = std::result::Result<String, String>;

/// The size up to which a loop is unrolled, about as nvcc does. LLVM's own 75 leaves too few loads
/// in flight, and much more costs registers.
const UNROLLING: &str = "-unroll-partial-threshold=240";

/// One run of LLVM. It takes as long to start as to compile a small kernel, so callers start it while
/// its input is still being made.
struct Clang<'a> {
    session: &'a Session<'a>,
    run: Run<'a>,
}

impl<'a> Clang<'a> {
    /// `-cc1` skips clang's driver, which would look for a CUDA toolkit and raise `.version` to match.
    fn start(session: &'a Session<'a>, arguments: &[&str]) -> Result<Self> {
        let mut command = Command::new(&session.zig()?.path);
        command.args(["clang", "-cc1", "-triple", "nvptx64-nvidia-cuda", "-w"]);
        command.args(["-o", "-", "-x", "ir", "-"]).args(arguments);
        Ok(Self { session, run: session.start(command)? })
    }

    /// Without a `version` of PTX, it is the oldest that has `arch`.
    fn start_optimising(
        compiler: &Compiler<'a>,
        arch: Arch,
        version: Option<Version>,
        flags: &[&str],
    ) -> Result<Self> {
        let level = match compiler.settings.optimize {
            Optimize::Small => &["-Os"][..],
            Optimize::Fast | Optimize::Safe => &["-O3", "-mllvm", UNROLLING],
        };
        let cpu = cpu(arch);
        let of_family = (cpu != arch.to_string()).then_some(if arch.capability().0 == 11 {
            (9, 0)
        } else {
            (8, 8)
        });
        let feature = version.max(of_family).map(|(major, minor)| format!("+ptx{major}{minor}"));
        let feature = feature.iter().flat_map(|feature| ["-target-feature", feature]);
        let arguments = ["-target-cpu", &cpu]
            .into_iter()
            .chain(feature)
            .chain(level.iter().chain(flags).copied());
        Self::start(compiler.session, &arguments.collect::<Vec<_>>())
    }

    fn finish(self, input: &[u8]) -> Result<Verdict> {
        let output = self.run.finish(input)?;
        self.session.check_cancelled()?;
        Ok(match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(complaint(&output)),
        })
    }
}

/// Turns bitcode into text.
pub(super) struct Disassembler<'a>(Clang<'a>);

impl<'a> Disassembler<'a> {
    pub(super) fn start(session: &'a Session<'a>) -> Result<Self> {
        Clang::start(session, &["-emit-llvm", "-disable-llvm-passes"]).map(Self)
    }

    pub(super) fn read(self, bitcode: &Utf8Path) -> Result<Verdict> {
        self.0.finish(&fs::read(bitcode).map_err(|error| Diagnostic::io("read", bitcode, error))?)
    }
}

/// Turns IR into PTX.
pub(super) struct Backend<'a> {
    clang: Clang<'a>,
    pub(super) arch: Arch,
}

impl<'a> Backend<'a> {
    pub(super) fn start(
        compiler: &Compiler<'a>,
        arch: Arch,
        version: Option<Version>,
    ) -> Result<Self> {
        // There is no library to convert between floats and wider integers, so LLVM writes that out.
        let flags = [
            "-S",
            "-fno-verbose-asm",
            "-fno-dwarf-directory-asm",
            "-mllvm",
            "-expand-fp-convert-bits=64",
        ];
        Ok(Self { clang: Clang::start_optimising(compiler, arch, version, &flags)?, arch })
    }

    pub(super) fn emit(self, ir: &str) -> Result<Verdict> {
        let target = |name: String| format!("\n.target {name}\n");
        let (said, meant) = (target(cpu(self.arch)), target(self.arch.to_string()));
        Ok(self.clang.finish(ir.as_bytes())?.map(|ptx| ptx.replacen(&said, &meant, 1)))
    }
}

pub(super) fn optimise(compiler: &Compiler<'_>, ir: &str, arch: Arch) -> Result<Module> {
    let clang = Clang::start_optimising(compiler, arch, None, &["-emit-llvm"])?;
    Module::parse(&clang.finish(ir.as_bytes())?.map_err(Diagnostic::bug)?)
}

/// clang knows no family such as `sm_100f`. Its first GPU has every instruction of the family, so
/// that stands in, with the version of PTX that brought families.
fn cpu(arch: Arch) -> String {
    arch.to_string().replace('f', "a")
}
