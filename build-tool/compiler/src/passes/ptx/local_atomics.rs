//! Replaces a compare-and-swap on the stack, for which LLVM writes an instruction that PTX lacks.
//! No other thread can access the stack, so a load and a store are enough.

use zigkernel_ptx::{Edits, Listing};

use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(ptx: &Listing<'_>, edits: &mut Edits, _: &Context<'_>) -> Result {
    for instruction in ptx.generated_instructions() {
        let ("atom", [.., "local", "cas", ty]) = (instruction.opcode, &instruction.modifiers[..])
        else {
            continue;
        };
        let (false, [old, address, expected, new]) =
            (instruction.is_guarded, &ptx.operands(instruction)[..])
        else {
            return Err(PassError::unexpected(format_args!("this form of `{instruction}`")));
        };
        let plain = format!(
            "{{ .reg .{ty} %found; .reg .pred %same; ld.local.{ty} %found, {address}; \
             setp.eq.{ty} %same, %found, {expected}; @%same st.local.{ty} {address}, {new}; \
             mov.{ty} {old}, %found; }}"
        );
        edits.replace(instruction.span.clone(), plain);
    }
    Ok(())
}
