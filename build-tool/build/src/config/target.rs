//! The values of `arch`.

use zigkernel_ptx::Arch;

use zigkernel_compiler::diagnostic::Diagnostic;
use zigkernel_compiler::settings::known_architectures;

/// An entry of `arch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// One architecture.
    Named(Arch),
    /// The architectures of the GPUs in the build machine.
    Native,
}

/// Reads `native`, `sm_80`, or one of the other ways to write that: `sm80`, `compute_80`, `80`, `8.0`.
pub fn parse_arch(text: &str) -> Result<Target, Diagnostic> {
    let lower = text.trim().to_ascii_lowercase();
    if lower == "native" {
        return Ok(Target::Native);
    }
    let number =
        lower.strip_prefix("sm").or_else(|| lower.strip_prefix("compute")).unwrap_or(&lower);
    let name = format!("sm_{}", number.trim_start_matches(['_', '-']).replacen('.', "", 1));
    known_architectures().find(|known| known.to_string() == name).map(Target::Named).ok_or_else(
        || {
            let known: Vec<_> = known_architectures().map(|arch| arch.to_string()).collect();
            Diagnostic::error(format!("`{text}` is not an architecture that Zig can build for"))
                .help(format!("use `native` or one of {}", known.join(", ")))
        },
    )
}

/// Parses a list of architectures, separated by commas or semicolons.
pub(super) fn parse_arch_list(text: &str) -> Result<Vec<Target>, Diagnostic> {
    text.split([',', ';']).map(parse_arch).collect()
}
