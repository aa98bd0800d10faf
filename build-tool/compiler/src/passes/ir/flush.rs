//! Makes `f32` subnormals count as zero.

use zigkernel_llvm_ir::{Attribute, Module};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let flushed = Attribute::text("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    for function in module.definitions_mut() {
        function.attributes.push(flushed.clone());
    }
    Ok(())
}
