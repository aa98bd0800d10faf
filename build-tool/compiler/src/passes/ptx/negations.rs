//! Writes in another way the negations that ptxas 13.0 assembles wrongly.
//!
//! It computes `neg.s16` and `abs.s16` in 32 bits and does not wrap the result, so -32768 becomes 32768.
//! The same goes for `sub.s16` from zero. And for sm_90 to sm_103 it can lose a negation when it joins
//! two `min` or `max` into one instruction.
//!
//! ```text
//! neg.s16 %rs2, %rs1;
//!     ↓
//! { not.b16 %rs2, %rs1; add.s16 %rs2, %rs2, 1; }
//! ```

use zigkernel_ptx::{Edits, ListedInstruction, Listing};

use super::readers::Readers;
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(ptx: &Listing<'_>, edits: &mut Edits, _: &Context<'_>) -> Result {
    let readers = Readers::new(ptx);
    let may_compare =
        |reader: &ListedInstruction<'_>| matches!(reader.opcode, "min" | "max" | "mov");
    for instruction in ptx.generated_instructions() {
        let bits = match (instruction.opcode, &instruction.modifiers[..]) {
            ("neg" | "abs", ["s16"]) => 16,
            ("neg", ["s32"]) if readers.of_result(instruction).any(may_compare) => 32,
            _ => continue,
        };
        let (false, [result, value]) = (instruction.is_guarded, &ptx.operands(instruction)[..])
        else {
            return Err(PassError::unexpected(format_args!("this form of `{instruction}`")));
        };
        let safe = match instruction.opcode {
            "neg" => {
                format!("{{ not.b{bits} {result}, {value}; add.s{bits} {result}, {result}, 1; }}")
            }
            _ => format!(
                "{{ .reg .b32 %wide; cvt.s32.s16 %wide, {value}; abs.s32 %wide, %wide; \
                 cvt.u16.u32 {result}, %wide; }}"
            ),
        };
        edits.replace(instruction.span.clone(), safe);
    }
    Ok(())
}
