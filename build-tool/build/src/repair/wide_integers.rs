//! Makes `@floatFromInt` give infinity for an integer beyond the float's range.
//!
//! LLVM's code for integers of more than 128 bits lets the exponent run into the sign. So the
//! integer is first clamped to the smallest power of two that is infinite as a float.

use crate::ir::{Instruction, Module};

pub(super) fn run(module: &mut Module) {
    for function in &mut module.functions {
        for opcode in ["sitofp", "uitofp"] {
            function.expand(opcode, |conversion| clamped(&conversion).unwrap_or(vec![conversion]));
        }
    }
}

fn clamped(conversion: &Instruction) -> Option<Vec<Instruction>> {
    let [.., ty, value, _to, float] = &conversion.words[..] else { return None };
    let lane = ty.trim_end_matches('>').rsplit(' ').next()?;
    let exponent = if float.contains("double") { 1024 } else { 128 };
    let is_signed = conversion.opcode == "sitofp";
    if lane.strip_prefix('i')?.parse::<u32>().ok()? <= exponent + u32::from(is_signed) {
        return None;
    }

    let name = format!("%clamp.{}", conversion.result.as_ref()?.trim_matches(['%', '"']));
    let constant = |number: i64| {
        if ty == lane { number.to_string() } else { format!("splat ({lane} {number})") }
    };
    let limit = |step: &str, sign: i64, pick: &str, value: &str| {
        let (unit, shift) = (constant(sign), constant(exponent.into()));
        [
            format!("{name}.{step}.limit = shl {ty} {unit}, {shift}"),
            format!(
                "{name}.{step} = call {ty} @llvm.{pick}({ty} {value}, {ty} {name}.{step}.limit)"
            ),
        ]
    };
    let mut lines = Vec::new();
    if is_signed {
        lines.extend(limit("low", -1, "smax", value));
        lines.extend(limit("both", 1, "smin", &format!("{name}.low")));
    } else {
        lines.extend(limit("both", 1, "umin", value));
    }
    let mut last = conversion.clone();
    let operand = last.words.len() - 3;
    last.words[operand] = format!("{name}.both");
    Some(lines.iter().map(|line| Instruction::new(line)).chain([last]).collect())
}
