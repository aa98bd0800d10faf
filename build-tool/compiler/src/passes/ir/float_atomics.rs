//! `float = "deterministic"`: refuses an atomic addition of floats.
//!
//! LLVM may turn one into a loop of compare-and-swap, which the rules for the PTX would pass.

use zigkernel_llvm_ir::{Instruction, Module, Operation, UpdateOp};

use crate::locate::Origin;
use crate::passes::context::Context;
use crate::passes::error::{Problem, Result};
use crate::passes::nondeterminism::{FIXED_ORDER, not_allowed};

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    if !module.instructions().any(adds_floats) {
        return Ok(());
    }
    let cause = not_allowed("an atomic addition of floats", "its order changes from run to run");
    Err(Problem::new(Origin::Instruction(adds_floats), cause, FIXED_ORDER).into())
}

fn adds_floats(instruction: &Instruction) -> bool {
    matches!(
        instruction.operation,
        Operation::AtomicUpdate { op: UpdateOp::FAdd | UpdateOp::FSub, .. }
    )
}
