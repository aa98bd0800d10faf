//! Keeps LLVM from turning a `switch` that chooses among shared arrays into a table of addresses.
//!
//! PTX cannot have a shared address in an initial value.

use zigkernel_llvm_ir::{Attribute, Module};

use crate::nvptx::SHARED;
use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    if module.globals.iter().any(|global| global.space == SHARED) {
        for function in module.definitions_mut() {
            function.attributes.push(Attribute::text("no-jump-tables", "true"));
        }
    }
    Ok(())
}
