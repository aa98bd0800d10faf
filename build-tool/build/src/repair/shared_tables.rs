//! Keeps LLVM from turning a `switch` that chooses among shared arrays into a table of addresses.
//!
//! PTX cannot have a shared address in an initial value.

use crate::ir::{Global, Module};

pub(super) fn run(module: &mut Module) {
    if module.globals.iter().any(Global::is_shared) {
        for function in module.functions.iter_mut().filter(|function| function.body.is_some()) {
            function.add_attribute(r#""no-jump-tables"="true""#);
        }
    }
}
