//! `float = "deterministic"`: brings LLVM's PTX within the float rules, and then proves that it is.

use camino::Utf8Path;
use zigkernel_ptx::float_rules::{self, Finding, Reason};

use super::blame::Blame;
use super::ptx_text::source_of;
use crate::diagnostic::{Diagnostic, Error, Result};

const FIXED_ORDER: &str = "use `cuda.block.sum` or `cuda.grid.sum`, or add integers";

fn refusal(what: &str, why: impl std::fmt::Display, fix: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} is not allowed with `float = \"deterministic\"`: {why}"))
        .help(fix)
}

/// LLVM may turn such an addition into a loop of compare-and-swap, which the rules would pass.
pub(super) fn check_atomics(blame: Blame<'_>) -> Result<()> {
    let adds_floats = |each: &crate::ir::Instruction| {
        each.opcode == "atomicrmw" && each.words.iter().any(|word| word == "fadd" || word == "fsub")
    };
    if !blame.module.functions.iter().flat_map(|function| function.instructions()).any(adds_floats)
    {
        return Ok(());
    }
    let error =
        refusal("an atomic addition of floats", "its order changes from run to run", FIXED_ORDER);
    Err(blame.place(error, blame.instruction(adds_floats)).into())
}

/// LLVM leaves `.ftz` off its intrinsics, and has a `copysign` for which there is no rule. Inline PTX
/// stays as it was written.
pub(super) fn conform(ptx: &str) -> String {
    let mut is_inline = false;
    let lines = ptx.split_inclusive('\n').map(|line| {
        match line.trim() {
            "// begin inline asm" => is_inline = true,
            "// end inline asm" => is_inline = false,
            _ => {}
        }
        (!is_inline).then(|| conforming(line)).flatten().unwrap_or_else(|| line.to_owned())
    });
    lines.collect()
}

fn conforming(line: &str) -> Option<String> {
    let Finding { instruction, reason, .. } = float_rules::check(line).ok()?.pop()?;
    if let Some(bits) = instruction.strip_prefix("copysign.f") {
        let operands: Vec<_> =
            line.split_once(&instruction)?.1.trim().trim_end_matches(';').split(", ").collect();
        let [result, sign, size] = operands[..] else { return None };
        let top = 1u64 << (bits.parse::<u32>().ok()? - 1);
        return Some(format!(
            "\t{{ .reg .b{bits} %sign, %size; mov.b{bits} %sign, {sign}; mov.b{bits} %size, {size}; \
             and.b{bits} %sign, %sign, {top:#x}; and.b{bits} %size, %size, {:#x}; or.b{bits} {result}, %sign, %size; }}\n",
            top - 1
        ));
    }
    matches!(reason, Reason::NoFlush | Reason::ConversionWithoutFlush).then(|| {
        let later = [".sat", ".NaN", ".f3", ".f6", ".s", ".u"]
            .iter()
            .filter_map(|start| instruction.find(start))
            .min();
        let (before, after) = instruction.split_at(later.unwrap_or(instruction.len()));
        line.replacen(&instruction, &format!("{before}.ftz{after}"), 1)
    })
}

/// An error for each place in the Zig that has a finding.
pub(super) fn prove(ptx: &str, root: &Utf8Path) -> Result<()> {
    let findings = float_rules::check(ptx).map_err(Diagnostic::bug)?;
    let mut errors: Vec<Diagnostic> = Vec::new();
    // Finding a place reads the PTX, and an unrolled loop can have thousands.
    for finding in findings.iter().take(200) {
        let location = source_of(ptx, finding.line as usize, root).map(Box::new);
        if errors.iter().all(|error| error.location != location) {
            let what = format!("`{}`", finding.instruction);
            errors.push(Diagnostic {
                location,
                ..refusal(&what, finding.reason, alternative(finding))
            });
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(Error(errors)) }
}

fn alternative(finding: &Finding) -> &'static str {
    match (finding.reason, finding.instruction.split('.').next().unwrap_or_default()) {
        (Reason::NarrowFloat, _) => "use `f32`",
        (Reason::Fused, _) => "write `a * b + c`, which rounds twice",
        (Reason::NoRounding | Reason::NoFlush | Reason::ConversionWithoutFlush, _) => {
            "write `.rn` on arithmetic, and `.ftz` on `f32`"
        }
        (_, "sin" | "cos") => "use `@sin`, `@cos` or `@tan`",
        (_, "ex2") => "use `@exp` or `@exp2`",
        (_, "lg2") => "use `@log`, `@log2`, `@log10` or `std.math.pow`",
        (_, "sqrt" | "rsqrt") => "use `@sqrt`, or `1 / @sqrt(x)`",
        (_, "div" | "rcp") => "use `/`",
        (_, "atom" | "red" | "redux") => FIXED_ORDER,
        _ => "write it with Zig's operators and builtins",
    }
}
