//! The rules under which PTX gives the same floats on every GPU.
//!
//! ```
//! use zigkernel_ptx::float_rules::{Reason, check};
//!
//! let findings = check("mul.rn.ftz.f32 a, b, c;\n@p add.f32 a, a, d;")?;
//! assert_eq!((findings[0].line, findings[0].reason), (2, Reason::NoRounding));
//! # Ok::<(), zigkernel_ptx::ParseError>(())
//! ```

use std::fmt;

use crate::error::ParseError;
use crate::lex::tokenize;
use crate::opcode;
use crate::statements::{self, ListedInstruction, Statements};
use crate::types::Type;

/// Why an instruction is refused. Its text is the same in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// Arithmetic without `.rn`.
    NoRounding,
    /// Arithmetic or a comparison that keeps `f32` subnormals.
    NoFlush,
    /// A conversion that keeps `f32` subnormals.
    ConversionWithoutFlush,
    /// `fma` or `mad`.
    Fused,
    /// `div.full`.
    FullDivision,
    /// An `.approx` instruction.
    Approximate,
    /// A float of fewer than 32 bits.
    NarrowFloat,
    /// Any other instruction on floats, such as an atomic or a matrix product.
    NoRule,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoRounding => "no .rn (ptxas may fuse it, per arch)",
            Self::NoFlush => "f32 without .ftz",
            Self::ConversionWithoutFlush => "f32 convert without .ftz",
            Self::Fused => "fused multiply-add",
            Self::FullDivision => "div.full",
            Self::Approximate => ".approx",
            Self::NarrowFloat => "16-bit / 8-bit float",
            Self::NoRule => "float instruction with no rule (approximate or not covered)",
        })
    }
}

/// An instruction that breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The line of its opcode, from 1.
    pub line: u32,
    /// Its opcode and modifiers, such as `add.f32`.
    pub instruction: String,
    /// The first rule that it breaks.
    pub reason: Reason,
}

/// Checks the statements in `text`, and returns the findings in order.
pub fn check(text: &str) -> Result<Vec<Finding>, ParseError> {
    Ok(findings(&split(text)?))
}

/// Like [`check`], for a text that may be truncated or not PTX at all. The text must either have a
/// `.version`, or have instructions that are all known PTX opcodes.
pub fn check_file(text: &str) -> Result<Vec<Finding>, ParseError> {
    let statements = split(text)?;
    let error = |line, message: &str| Err(ParseError { line, message: message.to_owned() });
    // A newer PTX may have opcodes that we do not know.
    let may_be_new =
        |each: &ListedInstruction<'_>| statements.has_version && !each.modifiers.is_empty();
    let unknown = statements
        .instructions
        .iter()
        .find(|each| !opcode::is_opcode(each.opcode) && !may_be_new(each));
    match (statements.has_version, statements.unfinished, unknown) {
        (_, Some(line), _) => {
            error(line, "the text ends before this declaration or block is complete")
        }
        (.., Some(unknown)) => {
            error(unknown.line, &format!("`{}` is not an instruction", unknown.opcode))
        }
        (false, ..) if statements.instructions.is_empty() => {
            error(1, "it has no `.version` and no instruction")
        }
        _ => Ok(findings(&statements)),
    }
}

fn split(text: &str) -> Result<Statements<'_>, ParseError> {
    let mut statements = statements::split(&tokenize(text));
    statements.problem.take().map_or(Ok(statements), Err)
}

fn findings(statements: &Statements<'_>) -> Vec<Finding> {
    let finding = |each: &ListedInstruction<'_>| {
        let reason = broken_rule(each)?;
        Some(Finding { line: each.line, instruction: each.to_string(), reason })
    };
    statements.instructions.iter().filter_map(finding).collect()
}

fn is_narrow(modifier: &str) -> bool {
    let format = modifier.trim_end_matches("x2").trim_end_matches("x4");
    matches!(
        format,
        "f16" | "bf16" | "e4m3" | "e5m2" | "e2m1" | "e2m3" | "e3m2" | "ue8m0" | "ue4m3"
    )
}

fn is_single(modifier: &str) -> bool {
    matches!(modifier, "f32" | "f32x2")
}

fn is_float(modifier: &str) -> bool {
    // The newest tensor cores name a kind of product, and no type.
    let is_float_kind = modifier.strip_prefix("kind::").is_some_and(|kind| kind != "i8");
    is_single(modifier)
        || is_narrow(modifier)
        || matches!(modifier, "f64" | "tf32")
        || is_float_kind
}

/// The first rule that an instruction breaks.
pub fn broken_rule(instruction: &ListedInstruction<'_>) -> Option<Reason> {
    let (opcode, modifiers) = (instruction.opcode, &instruction.modifiers);
    let has = |wanted| modifiers.contains(&wanted);
    let any = |test: fn(&str) -> bool| modifiers.iter().any(|modifier| test(modifier));
    // The last type is that of the source, and other modifiers may follow it.
    let source = modifiers.iter().rfind(|each| is_float(each) || Type::from_name(each).is_some());
    let reads_single = source.is_some_and(|source| is_single(source));
    let unflushed = |applies: bool, reason| (applies && !has("ftz")).then_some(reason);
    match opcode {
        _ if !any(is_float) => None,
        "atom" | "red" | "redux" | "multimem" | "cp" | "mma" | "wmma" | "wgmma" | "tcgen05" => {
            Some(Reason::NoRule)
        }
        _ if any(is_narrow) => Some(Reason::NarrowFloat),
        "mov" | "ld" | "ldu" | "st" | "selp" => None,
        _ if has("approx") => Some(Reason::Approximate),
        "fma" | "mad" => Some(Reason::Fused),
        "div" if has("full") => Some(Reason::FullDivision),
        "add" | "sub" | "mul" | "div" | "sqrt" | "rcp" if !has("rn") => Some(Reason::NoRounding),
        "add" | "sub" | "mul" | "div" | "sqrt" | "rcp" => {
            unflushed(any(is_single), Reason::NoFlush)
        }
        "abs" | "neg" | "min" | "max" => unflushed(any(is_single), Reason::NoFlush),
        "setp" | "set" | "slct" => unflushed(reads_single, Reason::NoFlush),
        // No integer becomes a subnormal.
        "cvt" if !has("tf32") => {
            unflushed(reads_single || has("f32") && has("f64"), Reason::ConversionWithoutFlush)
        }
        _ => Some(Reason::NoRule),
    }
}
