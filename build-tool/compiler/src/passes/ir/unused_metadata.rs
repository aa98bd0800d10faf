//! Drops the metadata that `line_info` has left unused. That is most of a small kernel's IR.

use zigkernel_llvm_ir::Module;

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    module.remove_unused_nodes();
    Ok(())
}
