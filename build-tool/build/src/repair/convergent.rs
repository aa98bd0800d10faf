//! Keeps barriers and shuffles where the author put them.
//!
//! Unless a call is `convergent`, LLVM may copy it into both arms of a branch, or sink it into one.
//! A barrier that some threads reach in one copy and some in the other never opens. Zig marks
//! nothing, so every function and every call of assembly is marked here, as clang does for CUDA.
//! LLVM takes the mark off again wherever it finds no such operation.

use crate::ir::Module;

pub(super) fn run(module: &mut Module) {
    for function in module.functions.iter_mut().filter(|function| !function.is_intrinsic()) {
        function.add_attribute("convergent");
        for call in
            function.instructions_mut().filter(|instruction| instruction.is_anonymous_call())
        {
            call.add_call_attribute("convergent");
        }
    }
}
