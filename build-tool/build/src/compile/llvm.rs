//! The LLVM inside Zig, reached through `zig clang`.

use std::process::Command;

use camino::Utf8Path;
use zigkernel_ptx::{Arch, Version};

use super::Compiler;
use super::zig::complaint;
use crate::config::Optimize;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Module;
use crate::repair::word_copies;

/// What LLVM wrote, or else what it had against its input.
pub(super) type Verdict = std::result::Result<String, String>;

/// One module on its way through the back end.
pub(super) struct Backend<'a> {
    compiler: &'a Compiler<'a>,
    folder: &'a Utf8Path,
}

const INPUT: &str = "repaired.ll";

/// The size up to which a loop is unrolled, about as nvcc does. LLVM's own 75 leaves too few loads
/// in flight, and much more costs registers.
const UNROLLING: &str = "-unroll-partial-threshold=240";

/// `-cc1` skips clang's driver, which would look for a CUDA toolkit and raise `.version` to match.
fn clang(compiler: &Compiler<'_>, folder: &Utf8Path, arguments: &[&str]) -> Result<Verdict> {
    let mut command = Command::new(&compiler.session.zig()?.path);
    command.current_dir(folder).args([
        "clang",
        "-cc1",
        "-triple",
        "nvptx64-nvidia-cuda",
        "-w",
        "-o",
        "-",
        "-x",
        "ir",
    ]);
    command.args(arguments);
    let output = compiler.session.run(command)?;
    compiler.session.check_cancelled()?;
    Ok(match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(complaint(&output)),
    })
}

pub(super) fn disassemble(
    compiler: &Compiler<'_>,
    folder: &Utf8Path,
    bitcode: &str,
) -> Result<Verdict> {
    clang(compiler, folder, &[bitcode, "-emit-llvm", "-disable-llvm-passes"])
}

impl<'a> Backend<'a> {
    pub(super) fn new(
        compiler: &'a Compiler<'a>,
        folder: &'a Utf8Path,
        module: &Module,
    ) -> Result<Self> {
        let backend = Self { compiler, folder };
        backend.write(module).map(|()| backend)
    }

    /// Optimises the module, and then applies the one repair that has to come after that.
    pub(super) fn copy_in_words(&self, arch: Arch) -> Result<()> {
        let text = self.run(arch, None, &["-emit-llvm"])?.map_err(Diagnostic::bug)?;
        let mut optimised = Module::parse(&text)?;
        word_copies::run(&mut optimised)?;
        self.write(&optimised)
    }

    /// Without a `version`, it is the oldest that has `arch`.
    pub(super) fn emit(&self, arch: Arch, version: Option<Version>) -> Result<Verdict> {
        // There is no library to convert between floats and wider integers, so LLVM writes that out.
        let flags = [
            "-S",
            "-fno-verbose-asm",
            "-fno-dwarf-directory-asm",
            "-mllvm",
            "-expand-fp-convert-bits=64",
        ];
        let target = |name: String| format!("\n.target {name}\n");
        Ok(self
            .run(arch, version, &flags)?
            .map(|ptx| ptx.replacen(&target(cpu(arch)), &target(arch.to_string()), 1)))
    }

    fn write(&self, module: &Module) -> Result<()> {
        let input = self.folder.join(INPUT);
        Ok(std::fs::write(&input, module.to_string())
            .map_err(|error| Diagnostic::io("write", &input, error))?)
    }

    fn run(&self, arch: Arch, version: Option<Version>, flags: &[&str]) -> Result<Verdict> {
        let level = match self.compiler.settings.optimize {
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
        let arguments = [INPUT, "-target-cpu", &cpu]
            .into_iter()
            .chain(feature)
            .chain(level.iter().chain(flags).copied());
        clang(self.compiler, self.folder, &arguments.collect::<Vec<_>>())
    }
}

/// clang knows no family such as `sm_100f`. Its first GPU has every instruction of the family, so
/// that stands in, with the version of PTX that brought families.
fn cpu(arch: Arch) -> String {
    arch.to_string().replace('f', "a")
}
