//! Keeps a large value in registers from its load to its store.
//!
//! LLVM turns the two into a copy at the place of the store, even if the source has been overwritten by
//! then, as in a swap.
//!
//! ```text
//! %row = load <32 x float>, ptr %from
//! store <32 x float> %row, ptr %to
//!     ↓
//! %row = load <32 x float>, ptr %from
//! %held = freeze <32 x float> %row
//! store <32 x float> %held, ptr %to
//! ```

use zigkernel_llvm_ir::{Module, Operation, Value};

use crate::nvptx::{self, SHORTEST_COPY_LOOP};
use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    module.edit(|instruction, builder, module| {
        if let Operation::Store { value, .. } = &mut instruction.operation
            && matches!(value.value, Value::Local(_))
            && nvptx::layout(module).size(&value.ty) >= Some(SHORTEST_COPY_LOOP)
        {
            *value = builder.freeze(value.clone());
        }
        Ok(())
    })
}
