//! `float = "deterministic"` overrides `@setFloatMode(.optimized)`.

use crate::ir::Module;

pub(super) fn run(module: &mut Module) {
    for instruction in module.functions.iter_mut().flat_map(|function| function.instructions_mut())
    {
        instruction.words.retain(|word| word != "fast");
    }
}
