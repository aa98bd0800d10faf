//! Makes every `extern` shared array the launch's dynamic shared memory.
//!
//! With a length, it would be static memory of that length.

use crate::ir::Module;

pub(super) fn run(module: &mut Module) {
    for global in &mut module.globals {
        if global.definition.starts_with("external ") && global.is_shared() {
            // They all start at one address, which a GPU aligns to 16 bytes at least.
            let align =
                global.definition.rsplit("align ").next().and_then(|align| align.parse().ok());
            global.definition = format!(
                "external addrspace(3) global [0 x i8], align {}",
                align.unwrap_or(1u32).max(16)
            );
        }
    }
}
