//! The loops of optimised IR.

use std::collections::BTreeSet;

use zigkernel_llvm_ir::{BinaryOp, Definitions, Function, Local, Operation, Value, Walk};

/// Blocks are given by their positions.
pub(super) struct Loop<'f> {
    /// The block that it starts with.
    pub(super) header: usize,
    /// The block that goes back to the header, or leaves.
    pub(super) latch: usize,
    pub(super) blocks: BTreeSet<usize>,
    /// Decides at the latch whether the loop goes on.
    pub(super) condition: &'f Value,
    /// Within one of the true number, if the loop counts from one constant to another.
    pub(super) rounds: Option<u64>,
}

pub(super) fn loops<'f>(function: &'f Function, definitions: &Definitions<'f>) -> Vec<Loop<'f>> {
    let positions = function.block_positions();
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (position, block) in function.blocks.iter().enumerate() {
        let labels = block.instructions.last().map(|last| last.operation.locals());
        for &next in labels.iter().flatten().filter_map(|label| positions.get(label)) {
            predecessors[next].push(position);
        }
    }
    let ending_at = |latch: usize| {
        let last = function.blocks[latch].instructions.last()?;
        let Operation::Branch { condition, if_true, if_false } = &last.operation else {
            return None;
        };
        let rounds = rounds(&condition.value, definitions);
        [if_true, if_false].into_iter().find_map(|label| {
            let header = *positions.get(label).filter(|&&header| predecessors[header].len() > 1)?;
            let blocks = body(header, latch, &predecessors)?;
            Some(Loop { header, latch, blocks, condition: &condition.value, rounds })
        })
    };
    (0..function.blocks.len()).filter_map(ending_at).collect()
}

fn rounds<'f>(condition: &'f Value, definitions: &Definitions<'f>) -> Option<u64> {
    let Operation::Compare { left, right: Value::Integer(end), .. } =
        definitions.get(condition.as_local()?)?
    else {
        return None;
    };
    let (name, _) = without_constants(&left.value, definitions)?;
    let Operation::Phi { incoming, .. } = definitions.get(name)? else { return None };
    let ([(Value::Integer(start), _), (next, _)] | [(next, _), (Value::Integer(start), _)]) =
        &incoming[..]
    else {
        return None;
    };
    let (_, step) = without_constants(next, definitions).filter(|(own, _)| *own == name)?;
    Some(end.abs_diff(*start).checked_div(step.unsigned_abs())?.saturating_add(1))
}

/// `value` as another value plus a constant.
fn without_constants<'f>(
    value: &'f Value,
    definitions: &Definitions<'f>,
) -> Option<(&'f Local, i64)> {
    let (mut name, mut sum) = (value.as_local()?, 0i64);
    while let Some(Operation::Binary {
        op: BinaryOp::Add | BinaryOp::Or,
        left,
        right: Value::Integer(constant),
        ..
    }) = definitions.get(name)
    {
        (name, sum) = (left.value.as_local()?, sum.wrapping_add(*constant));
    }
    Some((name, sum))
}

/// The blocks on the ways from `header` to `latch`. `None` if the entry can reach `latch` without `header`: that is no loop.
fn body(header: usize, latch: usize, predecessors: &[Vec<usize>]) -> Option<BTreeSet<usize>> {
    let (mut blocks, mut pending) = (BTreeSet::from([header]), vec![latch]);
    while let Some(block) = pending.pop() {
        if block == 0 {
            return None;
        }
        if blocks.insert(block) {
            pending.extend(&predecessors[block]);
        }
    }
    Some(blocks)
}
