//! Keeps every variable away from address 0 of shared and constant memory, which is Zig's null.
//!
//! That costs a few bytes, so it is done only for a space in which the file has a null pointer.
//! ptxas chooses the order of shared variables, so each gets unused bytes at its start. Dynamic shared
//! memory follows the static, of which each kernel then gets some. Constants keep their order.
//!
//! ```text
//! @slots = addrspace(3) global [32 x i8] undef, align 4
//! store i32 1, ptr addrspace(3) @slots
//!     ↓
//! @slots = addrspace(3) global [36 x i8] undef, align 4
//! store i32 1, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @slots, i64 4)
//! ```

use std::collections::HashMap;

use zigkernel_llvm_ir::{
    Builder, Global, Module, Operand, Operation, Part, Symbol, Type, Value, Walk,
};

use super::nulls::spaces_with_null;
use crate::nvptx::{self, CONSTANT, SHARED, is_kernel};
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};
use crate::reserved::FIRST_CONSTANT;

/// ptxas allocates any variable that an instruction names, even if it later removes the
/// instruction.
const SOME_STATIC_SHARED: &str =
    "{ .shared .align 4 .b8 unused[4]; .reg .b64 %unused; mov.u64 %unused, unused; }";

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let spaces = spaces_with_null(module)?;
    if spaces.contains(&SHARED) {
        pad_static_shared(module)?;
        if module.globals.iter().any(|each| each.space == SHARED && each.initializer.is_none()) {
            for kernel in module.definitions_mut().filter(|function| is_kernel(function)) {
                let mut builder = Builder::new(kernel);
                builder.effect(Operation::assembly(SOME_STATIC_SHARED));
                builder.prepend_to(kernel);
            }
        }
    }
    if spaces.contains(&CONSTANT) {
        let first = Global::external(Symbol::new(FIRST_CONSTANT), CONSTANT, Type::bytes(1));
        module.globals.insert(0, Global { linkage: None, initializer: Some(Value::Zero), ..first });
    }
    Ok(())
}

fn pad_static_shared(module: &mut Module) -> Result {
    let mut padding = HashMap::new();
    for index in 0..module.globals.len() {
        let (global, layout) = (&module.globals[index], nvptx::layout(module));
        if global.space != SHARED || global.initializer.is_none() {
            continue;
        }
        let sizes = layout.size(&global.ty).zip(global.align.or(layout.align(&global.ty)));
        let (size, align) = sizes.ok_or_else(|| PassError::unexpected("a variable of no size"))?;
        // An atomic operation on a byte takes the whole word around it.
        let align = align.max(4);
        let global = &mut module.globals[index];
        (global.ty, global.align) = (Type::bytes(align + size), Some(align));
        padding.insert(global.symbol.clone(), align);
    }

    // The walk goes on into the new value, whose first part is the old one.
    let mut is_within_new = false;
    module.walk(&mut |part| {
        if let Part::Value(value) = part
            && let Value::Symbol(symbol) = value
            && let Some(&bytes) = padding.get(symbol)
        {
            if !is_within_new {
                *value = after(value.clone(), bytes);
            }
            is_within_new = !is_within_new;
        }
    });
    Ok(())
}

fn after(address: Value, bytes: u64) -> Value {
    Value::Expression(Box::new(Operation::ElementPointer {
        flags: Default::default(),
        ty: Type::Integer(8),
        base: Operand { ty: Type::Pointer(SHARED), value: address },
        indices: vec![Operand::integer(&Type::Integer(64), bytes.cast_signed())],
    }))
}
