//! Makes `addrspace(.constant)` work.
//!
//! Zig gives it the wrong number. And an `extern const` there becomes a definition, since nothing else
//! would be linked in, of which LLVM is told that the host may change it. Staging has turned each
//! `export const` into such a declaration and a separate initial value, which are joined again here.
//!
//! ```text
//! @gain = external addrspace(2) constant float
//! @zigkernel.initial.gain = addrspace(2) constant float 2.0
//!     ↓
//! @gain = addrspace(4) externally_initialized constant float 2.0
//! ```

use zigkernel_llvm_ir::{Global, Module, Symbol, Type, Value};

use crate::nvptx::{self, CONSTANT};
use crate::passes::context::Context;
use crate::passes::error::Result;
use crate::reserved::INITIAL_VALUES;

pub(crate) fn run(module: &mut Module, context: &Context<'_>) -> Result {
    nvptx::renumber_constant_space(module);

    let interface = context.interface;
    for constant in interface.globals.iter().filter(|global| global.is_constant_memory) {
        let symbol = Symbol::new(&constant.symbol);
        take_global(module, &symbol);
        let initial = take_global(module, &INITIAL_VALUES.symbol(&constant.symbol));
        let (ty, initializer, align) = match initial {
            Some(initial) => (initial.ty, initial.initializer, initial.align),
            None => {
                let bytes = Type::bytes(interface.types.size(&constant.data));
                (bytes, Some(Value::Zero), Some(constant.align))
            }
        };
        module.globals.push(Global {
            linkage: None,
            is_externally_initialized: true,
            is_constant: true,
            initializer,
            align,
            ..Global::external(symbol, CONSTANT, ty)
        });
    }
    Ok(())
}

fn take_global(module: &mut Module, symbol: &Symbol) -> Option<Global> {
    module.globals.extract_if(.., |global| global.symbol == *symbol).next()
}
