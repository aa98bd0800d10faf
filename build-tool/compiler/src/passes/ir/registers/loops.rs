//! The loops of optimised IR whose number of rounds is a constant.

use std::collections::BTreeSet;

use zigkernel_llvm_ir::{BinaryOp, Definitions, Function, Local, Operation, Value, Walk};

/// Blocks are given by their positions.
pub(super) struct CountedLoop {
    /// The block that it starts with.
    pub(super) header: usize,
    /// The block that goes back to the header, or leaves.
    pub(super) latch: usize,
    pub(super) blocks: BTreeSet<usize>,
    /// Within one of the true number.
    pub(super) rounds: u64,
}

pub(super) fn counted_loops(
    function: &Function,
    definitions: &Definitions<'_>,
) -> Vec<CountedLoop> {
    let positions = function.block_positions();
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (position, block) in function.blocks.iter().enumerate() {
        for label in
            block.instructions.last().map(|last| last.operation.locals()).unwrap_or_default()
        {
            if let Some(&next) = positions.get(&label) {
                predecessors[next].push(position);
            }
        }
    }
    let counted = |latch: usize| {
        let last = function.blocks[latch].instructions.last()?;
        let Operation::Branch { condition, if_true, if_false } = &last.operation else {
            return None;
        };
        let Counter { name, rounds } = counter(&condition.value, definitions)?;
        let defines_counter = |&block: &usize| {
            function.blocks[block]
                .instructions
                .iter()
                .any(|each| each.result.as_ref() == Some(name))
        };
        let next =
            [if_true, if_false].into_iter().filter_map(|label| positions.get(label).copied());
        let header = next.into_iter().find(defines_counter)?;
        Some(CountedLoop { header, latch, blocks: body(header, latch, &predecessors), rounds })
    };
    (0..function.blocks.len()).filter_map(counted).collect()
}

/// A `phi` that goes from one constant to another, by a constant step.
struct Counter<'f> {
    name: &'f Local,
    rounds: u64,
}

fn counter<'f>(condition: &'f Value, definitions: &Definitions<'f>) -> Option<Counter<'f>> {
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
    Some(Counter { name, rounds: end.abs_diff(*start).checked_div(step.unsigned_abs())? + 1 })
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

fn body(header: usize, latch: usize, predecessors: &[Vec<usize>]) -> BTreeSet<usize> {
    let (mut blocks, mut pending) = (BTreeSet::from([header]), vec![latch]);
    while let Some(block) = pending.pop() {
        if blocks.insert(block) {
            pending.extend(&predecessors[block]);
        }
    }
    blocks
}
