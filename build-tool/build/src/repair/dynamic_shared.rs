//! Makes every `extern` shared variable the launch's dynamic shared memory.
//!
//! With a length, it would be static memory of that length. And they must become one variable, or
//! LLVM takes a write to one to leave the others as they were.

use crate::ir::{Global, Module, replace_token};

pub(super) fn run(module: &mut Module) {
    let is_dynamic =
        |global: &mut Global| global.definition.starts_with("external ") && global.is_shared();
    let mut dynamic: Vec<_> = module.globals.extract_if(.., is_dynamic).collect();
    // A GPU aligns it to 16 bytes at least.
    let align = (dynamic.iter())
        .filter_map(|global| global.definition.rsplit("align ").next()?.parse().ok())
        .fold(16, u32::max);
    let Some(mut kept) = dynamic.pop() else { return };
    for other in dynamic {
        module.texts_mut().for_each(|text| replace_token(text, &other.symbol, &kept.symbol));
    }
    kept.definition = format!("external addrspace(3) global [0 x i8], align {align}");
    module.globals.push(kept);
}
