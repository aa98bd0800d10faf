//! Gives `@atomicRmw` its ordering.
//!
//! LLVM writes the same `atom` for every ordering, though it honours those of loads, stores and
//! compare-and-swap. So the operation becomes relaxed, with fences on the sides that need them.

use crate::ir::{Instruction, Module};

pub(super) fn run(module: &mut Module) {
    for function in &mut module.functions {
        function.expand("atomicrmw", |mut operation| {
            let fences = |word: &String| match &**word {
                "acquire," => Some((None, Some("acq_rel"))),
                "release," => Some((Some("acq_rel"), None)),
                "acq_rel," => Some((Some("acq_rel"), Some("acq_rel"))),
                "seq_cst," => Some((Some("seq_cst"), Some("acq_rel"))),
                _ => None,
            };
            let found = operation
                .words
                .iter()
                .enumerate()
                .find_map(|(index, word)| Some((index, fences(word)?)));
            let Some((index, (before, after))) = found else { return vec![operation] };
            operation.words[index] = "monotonic,".to_owned();

            // No thread outside the block can take part in an operation on shared memory.
            let is_shared = operation.words.iter().any(|word| word == "addrspace(3)");
            let (scope, debug) =
                (if is_shared { "syncscope(\"block\")" } else { "" }, operation.debug);
            let fence = |ordering| Instruction {
                debug,
                ..Instruction::new(&format!("fence {scope} {ordering}"))
            };
            before.map(fence).into_iter().chain([operation]).chain(after.map(fence)).collect()
        });
    }
}
