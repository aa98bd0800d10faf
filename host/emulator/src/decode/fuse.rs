//! Fuses `mul.wide` and `add`, the pair that compilers use to turn an index into an address, into
//! one op.

use crate::program::{Action, Compute, Function, Op, Operation, Register, Use, Wide};

/// How many ops to search back from an addition for its multiplication.
const REACH: usize = 8;

pub(super) fn fuse(function: &mut Function) {
    let mut mentions = vec![0u32; function.registers];
    function.visit_code(&mut |register, _| mentions[register.index()] += 1);
    let is_zero = |register| {
        function.prologue.iter().any(|op| matches!(op.action, Action::Compute(Compute { operation: Operation::Constant(0), to, .. }) if to == register))
    };
    for block in &mut function.blocks {
        for index in (0..block.ops.len()).rev() {
            let Some((earlier, [sum, ..])) = block.ops.split_at_mut_checked(index) else {
                continue;
            };
            let Action::Compute(sum @ Compute { operation: Operation::Wide(Wide::Add), .. }) =
                &mut sum.action
            else {
                continue;
            };
            // Two mentions mean that the product is written once and read only here.
            let found = [0, 1]
                .into_iter()
                .filter(|&side| mentions[sum.from[side].index()] == 2)
                .find_map(|side| {
                    let (place, wide, [a, b, addend, _]) = product(earlier, sum.from[side])?;
                    is_zero(addend).then_some((place, wide, [a, b, sum.from[1 - side], a]))
                });
            if let Some((place, wide, from)) = found {
                *sum = Compute { operation: Operation::Wide(wide), to: sum.to, from, count: 3 };
                block.ops.remove(place);
            }
        }
    }
}

/// Finds the multiplication that wrote `wanted`, and returns its index, operation and operands.
/// Returns `None` if it is predicated, or if an operand has since been overwritten.
fn product(ops: &mut [Op], wanted: Register) -> Option<(usize, Wide, [Register; 4])> {
    let mut written = Vec::new();
    for (place, op) in ops.iter_mut().enumerate().rev().take(REACH) {
        op.visit(&mut |register, usage| written.extend((usage == Use::Write).then_some(*register)));
        if let Action::Compute(Compute {
            operation: Operation::Wide(wide @ Wide::WidenAndMultiplyAdd { .. }),
            to,
            from,
            ..
        }) = op.action
            && to == wanted
        {
            return (op.guard.is_none() && !from.iter().any(|operand| written.contains(operand)))
                .then_some((place, wide, from));
        }
    }
    None
}
