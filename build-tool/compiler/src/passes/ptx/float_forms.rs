//! `float = "deterministic"`: brings LLVM's own instructions within the float rules.
//!
//! LLVM leaves `.ftz` off its intrinsics, and has a `copysign` for which there is no rule. Inline PTX
//! stays as it was written.
//!
//! ```text
//! sqrt.rn.f32 %r2, %r1;
//!     ↓
//! sqrt.rn.ftz.f32 %r2, %r1;
//! ```

use zigkernel_ptx::float_rules::{Reason, broken_rule};
use zigkernel_ptx::{Edits, ListedInstruction, Listing, Type};

use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(ptx: &Listing<'_>, edits: &mut Edits, _: &Context<'_>) -> Result {
    for instruction in ptx.generated_instructions() {
        if instruction.opcode == "copysign" {
            edits.replace(instruction.span.clone(), copysign_on_bits(instruction, ptx)?);
        } else if let Some(Reason::NoFlush | Reason::ConversionWithoutFlush) =
            broken_rule(instruction)
        {
            let earlier =
                instruction.modifiers.iter().take_while(|each| !follows_ftz(each)).count();
            edits.insert(ptx.modifier_offset(instruction, earlier), ".ftz");
        }
    }
    Ok(())
}

fn follows_ftz(modifier: &str) -> bool {
    matches!(modifier, "sat" | "NaN" | "f32x2") || Type::from_name(modifier).is_some()
}

fn copysign_on_bits(instruction: &ListedInstruction<'_>, ptx: &Listing<'_>) -> Result<String> {
    let unexpected = || PassError::unexpected(format_args!("this form of `{instruction}`"));
    let bits = match instruction.modifiers[..] {
        ["f32"] => 32,
        ["f64"] => 64,
        _ => return Err(unexpected()),
    };
    let (false, [result, sign, size]) = (instruction.is_guarded, &ptx.operands(instruction)[..])
    else {
        return Err(unexpected());
    };
    let sign_bit = 1u64 << (bits - 1);
    let other_bits = sign_bit - 1;
    Ok(format!(
        "{{ .reg .b{bits} %sign, %size; mov.b{bits} %sign, {sign}; mov.b{bits} %size, {size}; \
         and.b{bits} %sign, %sign, {sign_bit:#x}; and.b{bits} %size, %size, {other_bits:#x}; \
         or.b{bits} {result}, %sign, %size; }}"
    ))
}
