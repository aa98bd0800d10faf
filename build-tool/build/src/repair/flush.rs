//! Makes `f32` subnormals count as zero.

use crate::ir::Module;

pub(super) fn run(module: &mut Module) {
    for function in module.functions.iter_mut().filter(|function| function.body.is_some()) {
        function.add_attribute(r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#);
    }
}
