//! Drops `noalias` where threads communicate.
//!
//! To LLVM it says that nothing else touches the memory during the call, so a load after a barrier
//! may reuse one from before it. But other threads write through the very same pointer. A kernel's
//! `const` pointers keep it, since no thread writes through those, and they gain the read-only cache.

use std::collections::HashSet;

use crate::ir::{Instruction, Module};

pub(super) fn run(module: &mut Module) {
    let is_noalias = |param: &String| param.split(' ').any(|word| word == "noalias");
    if !module
        .functions
        .iter()
        .any(|function| function.body.is_some() && function.params.iter().any(is_noalias))
    {
        return;
    }
    let communicating = communicating_functions(module);
    for function in
        module.functions.iter_mut().filter(|function| communicating.contains(&function.symbol))
    {
        let is_kernel = function.is_kernel();
        for param in
            function.params.iter_mut().filter(|param| !(is_kernel && param.contains(" readonly ")))
        {
            *param = param.replace(" noalias ", " ");
        }
    }
    let calls = module.functions.iter_mut().flat_map(|function| function.instructions_mut());
    for call in calls.filter(|call| {
        call.callee().map_or(call.is_anonymous_call(), |callee| communicating.contains(callee))
    }) {
        call.words.iter_mut().for_each(|word| *word = word.replace(" noalias ", " "));
    }
}

fn communicating_functions(module: &Module) -> HashSet<String> {
    let mut found = HashSet::new();
    loop {
        let communicates = |instruction: &Instruction| {
            may_synchronise(instruction)
                || instruction.callee().is_some_and(|callee| found.contains(callee))
        };
        let functions =
            module.functions.iter().filter(|function| function.instructions().any(communicates));
        let more: HashSet<_> = functions.map(|function| function.symbol.clone()).collect();
        if more.len() == found.len() {
            return found;
        }
        found = more;
    }
}

fn may_synchronise(instruction: &Instruction) -> bool {
    let is_barrier = |intrinsic: &str| {
        ["bar", "fence", "wait", "sync"].iter().any(|part| intrinsic.contains(part))
    };
    matches!(&*instruction.opcode, "atomicrmw" | "cmpxchg" | "fence")
        || instruction.words.first().is_some_and(|word| word == "atomic" || word == "volatile")
        || instruction.is_anonymous_call()
        || instruction
            .callee()
            .and_then(|callee| callee.strip_prefix("llvm.nvvm."))
            .is_some_and(is_barrier)
}
