//! Keeps `cuda.fabsf` the instruction that it is in CUDA, which replaces a NaN.
//!
//! In the PTX it would look like `@abs`, which `sign_bits` makes exact. It becomes inline PTX only now,
//! since that would hinder the optimiser.
//!
//! ```text
//! %y = call float @llvm.nvvm.fabs.f32(float %x)
//!     ↓
//! %y = call float asm "abs.f32 $0, $1;", "=f,f"(float %x)
//! ```

use zigkernel_llvm_ir::{Callee, FloatType, Instruction, Module, Type};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for call in module.instructions_mut().filter_map(Instruction::as_call_mut) {
        if call.intrinsic() == Some("nvvm.fabs") && call.ty == Type::Float(FloatType::Float) {
            let (template, constraints) = ("abs.f32 $0, $1;".into(), "=f,f".into());
            call.callee = Callee::Assembly { keywords: Vec::new(), template, constraints };
        }
    }
    Ok(())
}
