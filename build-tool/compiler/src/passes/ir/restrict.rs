//! Drops `noalias` where threads communicate.
//!
//! To LLVM it says that nothing else touches the memory during the call, so a load after a barrier
//! may reuse one from before it. But other threads write through the very same pointer. A kernel's
//! `const` pointers keep it, since no thread writes through those, and they gain the read-only cache.

use std::collections::HashSet;

use zigkernel_llvm_ir::{Function, Instruction, Module, Operation, Symbol};

use crate::nvptx::is_kernel;
use crate::passes::context::Context;
use crate::passes::error::Result;

const NOALIAS: &str = "noalias";

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let definitions = module.functions.iter().filter(|function| function.is_definition());
    if !definitions.flat_map(|function| &function.params).any(|param| param.attributes.has(NOALIAS))
    {
        return Ok(());
    }
    let communicating = communicating_functions(module);
    for function in module.definitions_mut().filter(|each| communicating.contains(&each.symbol)) {
        let is_kernel = is_kernel(function);
        for param in &mut function.params {
            if !(is_kernel && param.attributes.has("readonly")) {
                param.attributes.remove(NOALIAS);
            }
        }
    }
    for call in module.instructions_mut().filter_map(Instruction::as_call_mut) {
        if call.symbol().is_none_or(|callee| communicating.contains(callee)) {
            for argument in &mut call.arguments {
                argument.attributes.remove(NOALIAS);
            }
        }
    }
    Ok(())
}

/// The functions that can synchronise with another thread, directly or through a call.
fn communicating_functions(module: &Module) -> HashSet<Symbol> {
    let mut found = HashSet::new();
    loop {
        let known = found.len();
        for function in &module.functions {
            if is_synchronising_intrinsic(function, module)
                || function.instructions().any(|instruction| may_synchronise(instruction, &found))
            {
                found.insert(function.symbol.clone());
            }
        }
        if found.len() == known {
            return found;
        }
    }
}

/// LLVM marks barriers as `convergent`, and puts no limit on the `memory` that fences and waits affect.
fn is_synchronising_intrinsic(function: &Function, module: &Module) -> bool {
    let has = |name| module.has_attribute(&function.attributes, name);
    function.symbol.intrinsic().is_some_and(|intrinsic| intrinsic.namespace() == "nvvm")
        && (has("convergent") || !has("memory"))
}

fn may_synchronise(instruction: &Instruction, communicating: &HashSet<Symbol>) -> bool {
    match &instruction.operation {
        Operation::AtomicUpdate { .. } | Operation::CompareExchange(_) | Operation::Fence(_) => {
            true
        }
        Operation::Load { access, .. } | Operation::Store { access, .. } => {
            access.is_volatile || access.atomic.is_some()
        }
        // Inline PTX, or a call through a pointer, may do anything.
        Operation::Call(call) => call.symbol().is_none_or(|callee| communicating.contains(callee)),
        _ => false,
    }
}
