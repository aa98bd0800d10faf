//! Makes `@memcpy`, `@memmove` and `@memset` move whole words, where LLVM would loop over bytes.
//!
//! It runs after optimisation, when lengths and alignments are known, and when the copies that
//! only moved a value between variables have gone. The loops are in the device library's `words.zig`.
//!
//! ```text
//! call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) align 4 %to, ptr addrspace(3) align 8 %from, i64 %len, i1 false)
//!     ↓
//! call void @zigkernel.memcpy.4.global.shared(ptr addrspace(1) align 4 %to, ptr addrspace(3) align 8 %from, i64 %len)
//! ```

use std::collections::BTreeSet;

use zigkernel_llvm_ir::{Argument, Attribute, Call, CastOp, Module, Symbol, Type, Value};

use crate::nvptx::{CONSTANT, GENERIC, GLOBAL, LOCAL, SHARED, SHORTEST_COPY_LOOP};
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};
use crate::reserved::ROUTINES;

/// The most bytes that one instruction moves.
const WIDEST_WORD: u64 = 16;

pub(crate) fn run(module: &mut Module, context: &Context<'_>) -> Result {
    let mut symbols = BTreeSet::new();
    module.edit(|instruction, builder, _| -> Result {
        let Some(call) = instruction.as_call_mut() else { return Ok(()) };
        let Some(operation) = looping_operation(call).map(str::to_owned) else { return Ok(()) };
        // The last argument is the volatile flag.
        call.arguments.pop();
        // Zig cannot declare a pointer into constant memory. The optimiser finds the space again.
        for Argument { operand, .. } in &mut call.arguments {
            if operand.ty == Type::Pointer(CONSTANT) {
                *operand = builder.cast(CastOp::AddrSpaceCast, operand.clone(), Type::POINTER);
            }
        }
        let symbol = routine(&operation, &call.arguments)?;
        call.set_symbol(symbol.clone());
        symbols.insert(symbol);
        Ok(())
    })?;
    if !symbols.is_empty() {
        let mut routines = (context.routines)(&symbols)?;
        for function in routines.definitions_mut() {
            function.attributes.push(Attribute::keyword("alwaysinline"));
        }
        module.merge(routines);
    }
    Ok(())
}

/// The name of the intrinsic, if LLVM would make a loop of the call. A volatile call must keep its
/// byte accesses.
fn looping_operation(call: &Call) -> Option<&str> {
    let operation @ ("memcpy" | "memmove" | "memset") = call.intrinsic()? else {
        return None;
    };
    let [_, _, len, is_volatile] = &call.arguments[..] else { return None };
    let is_short = matches!(len.operand.value, Value::Integer(len) if len.cast_unsigned() < SHORTEST_COPY_LOOP);
    (!is_short && is_volatile.operand.value == Value::Bool(false)).then_some(operation)
}

/// Its name has the operation, the alignment, and the address space of each pointer.
fn routine(operation: &str, arguments: &[Argument]) -> Result<Symbol> {
    let (mut align, mut spaces) = (WIDEST_WORD, Vec::new());
    for Argument { operand, attributes } in arguments {
        spaces.push(match operand.ty {
            Type::Integer(8 | 64) => continue,
            Type::Pointer(GENERIC) => "generic",
            Type::Pointer(GLOBAL) => "global",
            Type::Pointer(SHARED) => "shared",
            Type::Pointer(LOCAL) => "local",
            ref ty => {
                return Err(PassError::unexpected(format_args!("a `{operation}` with a {ty}")));
            }
        });
        align = align.min(attributes.align().unwrap_or(1));
    }
    Ok(ROUTINES.symbol(&format!("{operation}.{align}.{}", spaces.join("."))))
}
