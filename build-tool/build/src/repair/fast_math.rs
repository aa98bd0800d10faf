//! `float = "fast"`: the user's `f32` divisions and square roots are approximate, as with nvcc's
//! `--use_fast_math`.

use super::UserFiles;
use crate::ir::Module;

pub(super) fn run(module: &mut Module, user_files: &UserFiles) {
    for function in module.functions.iter_mut().filter(|function| function.body.is_some()) {
        for instruction in function.instructions_mut() {
            let is_slow = instruction.opcode == "fdiv"
                || instruction.callee().is_some_and(|callee| callee.starts_with("llvm.sqrt."));
            let is_f32 = || {
                instruction.words.iter().any(|word| word == "float" || word.ends_with(" x float>"))
            };
            if is_slow
                && is_f32()
                && instruction
                    .debug
                    .is_some_and(|location| user_files.hold(&module.metadata, location))
            {
                instruction.words.insert(0, "afn".to_owned());
            }
        }
    }
}
