//! Hoists into a kernel's prologue the values that a warp would otherwise recompute for every
//! thread block: parameters, thread indices, and the addresses and predicates derived only from
//! them.

use crate::program::{Action, Function, Use};

pub(super) fn hoist(kernel: &mut Function) {
    let mut writes = vec![0u32; kernel.registers];
    kernel.visit_code(&mut |register, usage| {
        writes[register.index()] += u32::from(usage == Use::Write)
    });

    let mut is_fixed = vec![false; kernel.registers];
    for constant in &mut kernel.prologue {
        constant.visit(&mut |register, _| is_fixed[register.index()] = true);
    }
    for block in &mut kernel.blocks {
        for op in std::mem::take(&mut block.ops) {
            match &op.action {
                Action::Compute(compute)
                    if op.guard.is_none()
                        && compute.is_repeatable()
                        && writes[compute.to.index()] == 1
                        && compute.operands().iter().all(|operand| is_fixed[operand.index()]) =>
                {
                    is_fixed[compute.to.index()] = true;
                    kernel.prologue.push(op);
                }
                _ => block.ops.push(op),
            }
        }
    }
}
