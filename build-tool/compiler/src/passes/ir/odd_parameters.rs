//! Widens a kernel's integer parameters to the sizes that PTX has.
//!
//! A small enum or a packed struct is an integer of an odd width, for which LLVM writes
//! `.param .u2`.
//!
//! ```text
//! define ptx_kernel void @k(i24 %x)
//!     ↓
//! define ptx_kernel void @k(i32 %wide) {
//!   %x = trunc i32 %wide to i24
//! ```

use zigkernel_llvm_ir::{CastOp, Module, Type};

use crate::nvptx::is_kernel;
use crate::passes::context::Context;
use crate::passes::error::Result;
use crate::passes::parameters::retype;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for kernel in module.definitions_mut().filter(|function| is_kernel(function)) {
        for index in 0..kernel.params.len() {
            let Type::Integer(bits) = kernel.params[index].ty else { continue };
            let whole = bits.next_power_of_two().max(8);
            if whole != bits {
                retype(kernel, index, Type::Integer(whole), |builder, wide| {
                    builder.cast(CastOp::Trunc, wide, Type::Integer(bits))
                })?;
            }
        }
    }
    Ok(())
}
