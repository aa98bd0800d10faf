//! Inlines a function that is given the address of a small variable.
//!
//! Zig passes and returns each struct by its address. LLVM does not inline a long function that has several callers,
//! and all that they pass to it then stays on the stack.
//!
//! ```text
//! %state = alloca %State
//! call void @step(ptr %state)
//!     ↓
//! call void @step(ptr %state) alwaysinline
//! ```

use std::collections::HashMap;

use zigkernel_llvm_ir::{Attribute, Function, Instruction, Module, Symbol};

use super::pointers::Pointers;
use crate::passes::context::Context;
use crate::passes::error::Result;

/// The instructions by which one function may grow.
const MOST_GROWTH: usize = 8192;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let can_be_inlined = |function: &&Function| {
        let is_marked = |name| module.has_attribute(&function.attributes, name);
        function.is_definition()
            && is_marked("norecurse")
            && !["noinline", "optsize", "noreturn"].into_iter().any(is_marked)
    };
    let sizes: HashMap<Symbol, usize> = (module.functions.iter().filter(can_be_inlined))
        .map(|function| (function.symbol.clone(), function.instructions().count()))
        .collect();
    if sizes.is_empty() {
        return Ok(());
    }
    module.edit_functions(|function, module| {
        let pointers = Pointers::of(function, module);
        let growth = |instruction: &Instruction| {
            let call = instruction.as_call()?;
            let is_given = call.arguments.iter().any(|each| pointers.has(&each.operand.value));
            let is_free = !module.has_attribute(&call.attributes, "noinline");
            sizes.get(call.symbol()?).filter(|_| is_given && is_free)
        };
        if function.instructions().filter_map(growth).sum::<usize>() > MOST_GROWTH {
            return Ok(());
        }
        for instruction in function.instructions_mut() {
            if growth(instruction).is_some()
                && let Some(call) = instruction.as_call_mut()
            {
                call.attributes.push(Attribute::keyword("alwaysinline"));
            }
        }
        Ok(())
    })
}
