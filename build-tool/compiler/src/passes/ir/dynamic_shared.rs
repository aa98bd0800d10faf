//! Makes every `extern` shared variable the launch's dynamic shared memory.
//!
//! With a length, it would be static memory of that length. And they must become one variable, or
//! LLVM takes a write to one to leave the others as they were.
//!
//! ```text
//! @keys = external addrspace(3) global [4 x i32], align 4
//! @values = external addrspace(3) global [0 x i64], align 8
//!     ↓
//! @values = external addrspace(3) global [0 x i8], align 16
//! ```

use zigkernel_llvm_ir::{Global, Module, Type};

use crate::nvptx::SHARED;
use crate::passes::context::Context;
use crate::passes::error::Result;

/// A GPU aligns dynamic shared memory to at least this many bytes.
const LEAST_ALIGNMENT: u64 = 16;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let is_dynamic = |global: &mut Global| global.space == SHARED && global.initializer.is_none();
    let mut dynamic: Vec<_> = module.globals.extract_if(.., is_dynamic).collect();
    let align = dynamic.iter().filter_map(|global| global.align).fold(LEAST_ALIGNMENT, u64::max);
    let Some(kept) = dynamic.pop() else { return Ok(()) };
    for other in dynamic {
        module.replace_symbol(&other.symbol, &kept.symbol);
    }
    let bytes = Type::Array { len: 0, element: Box::new(Type::Integer(8)) };
    module
        .globals
        .push(Global { align: Some(align), ..Global::external(kept.symbol, SHARED, bytes) });
    Ok(())
}
