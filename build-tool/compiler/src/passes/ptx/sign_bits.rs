//! Keeps a change of a float's sign bit from touching its other bits.
//!
//! LLVM turns `bits ^ 0x80000000` into a negation if the bits came from a float, and `&` into `abs`.
//! On a GPU those are arithmetic, which replaces a NaN and may flush a subnormal. They stay where only
//! more arithmetic uses the result, since they cost nothing there.
//!
//! ```text
//! neg.f32 %r2, %r1;
//! st.global.b32 [%rd1], %r2;
//!     ↓
//! xor.b32 %r2, %r1, 0x80000000;
//! st.global.b32 [%rd1], %r2;
//! ```

use zigkernel_ptx::{Edits, ListedInstruction, Listing};

use super::readers::Readers;
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(ptx: &Listing<'_>, edits: &mut Edits, _: &Context<'_>) -> Result {
    let readers = Readers::new(ptx);
    for instruction in ptx.generated_instructions() {
        let ("neg" | "abs", Some((bits, signs))) =
            (instruction.opcode, instruction.modifiers.last().and_then(|ty| sign_bits(ty)))
        else {
            continue;
        };
        if readers.of_result(instruction).all(is_float_arithmetic) {
            continue;
        }
        let (false, [result, value]) = (instruction.is_guarded, &ptx.operands(instruction)[..])
        else {
            return Err(PassError::unexpected(format_args!("this form of `{instruction}`")));
        };
        let (opcode, mask) = match instruction.opcode {
            "neg" => ("xor", signs),
            _ => ("and", !signs & u64::MAX >> (64 - bits)),
        };
        let exact = format!("{opcode}.b{bits} {result}, {value}, {mask:#x};");
        edits.replace(instruction.span.clone(), exact);
    }
    Ok(())
}

/// The width of a float type, and which of its bits are signs.
fn sign_bits(ty: &str) -> Option<(u32, u64)> {
    Some(match ty {
        "f16" | "bf16" => (16, 0x8000),
        "f16x2" | "bf16x2" => (32, 0x8000_8000),
        "f32" => (32, 0x8000_0000),
        "f64" => (64, 1 << 63),
        _ => return None,
    })
}

/// The last modifier is the type of the operands, in a conversion too.
fn is_float_arithmetic(instruction: &ListedInstruction<'_>) -> bool {
    let keeps_bits = ["abs", "atom", "copysign", "mov", "neg", "red", "selp", "slct", "st"];
    instruction.modifiers.last().is_some_and(|ty| sign_bits(ty).is_some())
        && !keeps_bits.contains(&instruction.opcode)
}
