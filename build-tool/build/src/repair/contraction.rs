//! Lets `a * b + c` become one fused multiply-add, as nvcc does.
//!
//! Only in the user's files: the standard library's float code counts on every rounding.

use super::UserFiles;
use crate::ir::Module;

pub(super) fn run(module: &mut Module, user_files: &UserFiles) {
    for instruction in module.functions.iter_mut().flat_map(|function| function.instructions_mut())
    {
        let is_arithmetic = matches!(&*instruction.opcode, "fmul" | "fadd" | "fsub" | "fneg");
        if is_arithmetic
            && instruction.debug.is_some_and(|location| user_files.hold(&module.metadata, location))
        {
            instruction.words.insert(0, "contract".to_owned());
        }
    }
}
