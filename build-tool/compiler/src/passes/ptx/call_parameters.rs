//! Keeps the parameters of a call from hiding a variable or a function of the same name.
//!
//! LLVM calls them `param0`, `retval0` and so on, whatever the file exports.
//!
//! ```text
//! { .param .b64 param0; mov.b64 %rd1, param0; st.param.b64 [param0], %rd1; call f, (param0); }
//!     ↓
//! { .param .b64 $param0; mov.b64 %rd1, param0; st.param.b64 [$param0], %rd1; call f, ($param0); }
//! ```

use std::collections::HashSet;

use zigkernel_ptx::{Edits, ListedInstruction, Listing, Span};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(ptx: &Listing<'_>, edits: &mut Edits, _: &Context<'_>) -> Result {
    // A later pass reports what is wrong with the PTX.
    let Ok(module) = ptx.outline() else { return Ok(()) };
    let hidden = HashSet::<_>::from_iter(module.names().filter(|name| is_also_llvms(name)));
    if hidden.is_empty() {
        return Ok(());
    }

    let instructions = ptx.instructions().iter();
    let mut exports =
        HashSet::<_>::from_iter(instructions.flat_map(|each| module_names(ptx, each)));
    for (function, span) in ptx.functions() {
        let own_name = ptx.names_in(&span).find(|(name, _)| *name == function.name);
        exports.extend(own_name.map(|(_, place)| place));
        for (name, place) in ptx.names_in(&span) {
            if hidden.contains(name) && !exports.contains(&place) && !ptx.is_inline(&place) {
                edits.insert(place.start, "$");
            }
        }
    }
    Ok(())
}

fn is_also_llvms(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem != name && matches!(stem, "param" | "retval" | "prototype_")
}

/// Where `instruction` can name a variable or a function of the module.
fn module_names(ptx: &Listing<'_>, instruction: &ListedInstruction<'_>) -> Vec<Span> {
    // The first name is the opcode.
    let mut names = ptx.names_in(&instruction.span).skip(1).map(|(_, place)| place);
    match instruction.opcode {
        "call" => {
            let has_result =
                ptx.operands(instruction).first().is_some_and(|it| it.starts_with('('));
            names.nth(has_result.into()).into_iter().collect()
        }
        _ if instruction.modifiers.contains(&"param") => Vec::new(),
        _ => names.collect(),
    }
}
