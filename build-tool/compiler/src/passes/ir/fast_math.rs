//! `float = "fast"`: the user's `f32` divisions and square roots are approximate, as with nvcc's
//! `--use_fast_math`.

use zigkernel_llvm_ir::{
    BinaryOp, Call, Flag, FloatType, Function, Module, Operation, Symbol, Type,
};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, context: &Context<'_>) -> Result {
    for instruction in module.functions.iter_mut().flat_map(Function::instructions_mut) {
        let (ty, flags) = match &mut instruction.operation {
            Operation::Binary { op: BinaryOp::FDiv, flags, left, .. } => (&left.ty, flags),
            Operation::Call(call) if is_square_root(call) => (&call.ty, &mut call.flags),
            _ => continue,
        };
        if *ty.lane() == Type::Float(FloatType::Float)
            && context.user_files.wrote(&module.nodes, &instruction.attachments)
        {
            flags.insert(Flag::Approximate);
        }
    }
    Ok(())
}

fn is_square_root(call: &Call) -> bool {
    call.symbol().and_then(Symbol::intrinsic).is_some_and(|intrinsic| intrinsic.name == "sqrt")
}
