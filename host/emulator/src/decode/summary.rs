//! Summarises a basic block once all its instructions are known.

use std::collections::BTreeSet;

use crate::program::{
    Action, Block, BlockFlow, Compute, ExitKind, Function, Operation, Rule, Step,
};

/// How many bytes on each side of a load to search for the rest of its struct.
const NEARBY: i64 = 255;

pub(super) fn summarise(function: &mut Function) {
    for block in &mut function.blocks {
        let exit = block.exit.as_ref().map(|exit| &exit.kind);
        let waits = matches!(
            exit,
            Some(
                ExitKind::Barrier(_)
                    | ExitKind::Collective(_)
                    | ExitKind::Rendezvous(_)
                    | ExitKind::Call(_)
            )
        );
        function.waits |= waits;
        let ops = block.ops.iter().map(|op| cost(&op.action));
        block.cost = ops.fold(if waits { 16 } else { 2 }, u32::saturating_add);
        note_neighbours(block);
    }
}

/// Computes each block's input and output registers. Call this after register allocation.
pub(super) fn combine_flows(function: &mut Function) {
    for block in &mut function.blocks {
        let (mut inputs, mut outputs) = (BTreeSet::new(), BTreeSet::new());
        for Step { guard, flow, .. } in &block.steps {
            // A predicated write keeps the old value in some lanes, so it also counts as a read.
            let kept = guard.iter().flat_map(|guard| flow.writes.iter().chain([&guard.register]));
            let read = flow.reads.iter().chain(&flow.addresses).chain(kept);
            inputs.extend(read.filter(|&register| !outputs.contains(register)));
            outputs.extend(flow.writes.iter().copied());
        }
        let is_plain = |step: &Step| !matches!(step.flow.rule, Rule::Divide(..) | Rule::Matrix);
        block.flow = BlockFlow {
            inputs: Vec::from_iter(inputs),
            outputs: Vec::from_iter(outputs),
            is_plain: block.steps.iter().all(is_plain),
        };
    }
}

fn cost(action: &Action) -> u32 {
    match action {
        Action::Compute(Compute { operation: Operation::Formula(_), .. }) => 8,
        Action::Compute(_) => 1,
        Action::Load(_) | Action::Store(_) => 4,
        Action::Atomic(_) | Action::Fence(_) => 48,
        Action::StartCopy(_) => 128,
        Action::Multiply(_) => 256,
        Action::StartProduct(product) => 16 * product.columns as u32,
        Action::StartBulk(_) => 2048,
        _ => 16,
    }
}

/// Records how far each load's neighbours extend, since a compiler copies a struct with loads from
/// one base at nearby offsets.
fn note_neighbours(block: &mut Block) {
    let loads = block.ops.iter().filter_map(|op| match &op.action {
        Action::Load(load) => Some((op.step, load.address.base.0, load.address.offset as i64)),
        _ => None,
    });
    let places = BTreeSet::from_iter(loads.clone().map(|(_, base, offset)| (base, offset)));
    for (step, base, offset) in loads {
        let mut nearby = places
            .range((base, offset.saturating_sub(NEARBY))..=(base, offset.saturating_add(NEARBY)));
        let distance =
            |place: Option<&(u32, i64)>| place.map_or(0, |(_, other)| other.abs_diff(offset) as u8);
        let (before, after) = (distance(nearby.next()), distance(nearby.next_back()));
        block.steps[step as usize].flow.rule = Rule::Load { before, after };
    }
}
