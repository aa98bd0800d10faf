//! `float = "deterministic"` overrides `@setFloatMode(.optimized)`.

use zigkernel_llvm_ir::Module;

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for flags in module.instructions_mut().filter_map(|each| each.operation.flags_mut()) {
        flags.remove_fast_math();
    }
    Ok(())
}
