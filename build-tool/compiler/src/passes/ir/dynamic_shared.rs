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

use zigkernel_llvm_ir::{Global, Module, Symbol, Type};

use crate::nvptx::SHARED;
use crate::passes::context::Context;
use crate::passes::error::Result;
use crate::reserved::DYNAMIC_SHARED;
use crate::symbol_rules::check_symbol;

/// A GPU aligns dynamic shared memory to at least this many bytes.
const LEAST_ALIGNMENT: u64 = 16;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let is_dynamic = |global: &mut Global| global.space == SHARED && global.initializer.is_none();
    let dynamic: Vec<_> = module.globals.extract_if(.., is_dynamic).collect();
    let align = dynamic.iter().filter_map(|global| global.align).fold(LEAST_ALIGNMENT, u64::max);
    let Some(Global { symbol: last, .. }) = dynamic.last() else { return Ok(()) };
    // The user's own name makes a fault's message clearer.
    let is_allowed = check_symbol("global", &last.0.to_text()).is_ok();
    let symbol = if is_allowed { last.clone() } else { Symbol::new(DYNAMIC_SHARED) };
    for each in &dynamic {
        module.replace_symbol(&each.symbol, &symbol);
    }
    let bytes = Type::bytes(0);
    module.globals.push(Global { align: Some(align), ..Global::external(symbol, SHARED, bytes) });
    Ok(())
}
