//! Aggregates the per-instruction counts by source line.

use std::collections::BTreeMap;

use zigkernel_profile::{Counts, Place};

use super::instruction::Name;
use super::memo::BySpace;
use super::tally::{BlockTally, Caller, Tally};
use crate::program::{Action, Block, ExitKind, Function, Program, Step};

pub(super) fn of(tally: &Tally, program: &Program) -> BTreeMap<Place, Counts> {
    let blocks = program
        .functions
        .iter()
        .flat_map(|function| function.blocks.iter().map(move |block| (function, block)));
    let blocks = Vec::from_iter(blocks);
    let mut lines = BTreeMap::<_, Counts>::new();
    for ((number, caller), tally) in &tally.0 {
        let (function, block) = blocks[*number as usize];
        for (step, index) in block.all_steps().zip(0..).filter(|(step, _)| step.is_instruction) {
            *lines.entry(place(step, function, caller.as_ref())).or_default() +=
                counts(step, index, block, tally);
        }
    }
    lines.retain(|_, counts| counts.instructions > 0);
    lines
}

fn place(step: &Step, function: &Function, caller: Option<&Caller>) -> Place {
    let own = |step: &Step| {
        step.origin
            .source
            .as_ref()
            .map(|(file, line, _)| Place { file: file.to_string(), line: *line })
    };
    // Parameter loads have no line, because compilers emit them before the function's first line.
    let first = || function.blocks.iter().flat_map(Block::all_steps).find_map(own);
    let call = || caller.map(|Caller { file, line }| Place { file: file.to_string(), line: *line });
    own(step)
        .or_else(call)
        .or_else(first)
        .unwrap_or_else(|| Place { file: Place::PTX.to_owned(), line: step.origin.ptx_line })
}

/// `index` is the position of `step` in `block`. The index after the last step means the exit.
fn counts(step: &Step, index: u32, block: &Block, tally: &BlockTally) -> Counts {
    let (name, mut counts) = (Name(&step.origin.instruction), Counts::default());
    (counts.instructions, counts.active_lanes) = (tally.runs, tally.lanes);
    *name.kind(&mut counts) = tally.runs;

    if let Some(exit) = block.exit.as_ref().filter(|_| index as usize == block.steps.len()) {
        match exit.kind {
            ExitKind::Barrier(_) => counts.barriers = tally.exits,
            ExitKind::Jump(_) | ExitKind::Return | ExitKind::End if step.guard.is_none() => {}
            ExitKind::Jump(_) | ExitKind::Return | ExitKind::End | ExitKind::Switch { .. } => {
                (counts.branches, counts.divergent_branches) = (tally.runs, tally.partings);
            }
            ExitKind::Call(_) | ExitKind::Collective(_) | ExitKind::Rendezvous(_) => {}
        }
        return counts;
    }

    let own = tally.steps.get(&index).copied().unwrap_or_default();
    let first = block.ops.partition_point(|op| op.step < index);
    let ops = || block.ops[first..].iter().take_while(|op| op.step == index);
    let guarded = ops().filter(|op| op.guard.is_some()).count().max(1) as u64;
    let working_lanes = tally.lanes.saturating_sub(own.skipped_lanes / guarded);
    counts.float_operations = name.float_operations() * working_lanes;
    counts.double_operations = if name.has("f64") { counts.float_operations } else { 0 };
    counts.tensor_operations = name.tensor_operations() * (working_lanes / 32);
    // The emulator passes the arguments of a call on its stack, but a GPU has registers for them.
    if let Some(op) = ops().find(|op| op.action.touches_memory()).filter(|_| !name.has("param")) {
        let mut traffic = own.traffic;
        // The author cannot choose which lane moves which part of a `wmma` matrix, so count its
        // global accesses as ideal.
        if name.opcode() == "wmma" {
            traffic.global.ideal_units = traffic.global.units;
        }
        add_traffic(&mut counts, &op.action, traffic);
    }
    counts
}

fn add_traffic(counts: &mut Counts, action: &Action, BySpace { global, shared, local }: BySpace) {
    let conflicts = shared.units - shared.ideal_units;
    (counts.global_bytes, counts.local_bytes) = (global.bytes, local.bytes);
    if let Action::Atomic(_) = action {
        counts.atomic_requests = global.requests + shared.requests + local.requests;
        counts.atomic_collisions = global.repeats + shared.repeats;
        (counts.global_atomic_sectors, counts.ideal_global_atomic_sectors) =
            (global.units, global.ideal_units);
        counts.shared_atomic_bank_conflicts = conflicts;
        return;
    }
    let (loads_global, loads_shared) = match action {
        Action::Load(_) | Action::LoadMatrix(_) | Action::StartProduct(_) => (true, true),
        Action::StartCopy(_) => (true, false),
        Action::StartBulk(copy) => (copy.delivery.is_some(), copy.delivery.is_none()),
        _ => (false, false),
    };
    if loads_global {
        counts.global_load_requests = global.requests;
        (counts.global_load_sectors, counts.ideal_global_load_sectors) =
            (global.units, global.ideal_units);
    } else {
        counts.global_store_requests = global.requests;
        (counts.global_store_sectors, counts.ideal_global_store_sectors) =
            (global.units, global.ideal_units);
    }
    if loads_shared {
        (counts.shared_load_requests, counts.local_load_requests) =
            (shared.requests, local.requests);
        (counts.shared_load_wavefronts, counts.shared_load_bank_conflicts) =
            (shared.units, conflicts);
    } else {
        (counts.shared_store_requests, counts.local_store_requests) =
            (shared.requests, local.requests);
        (counts.shared_store_wavefronts, counts.shared_store_bank_conflicts) =
            (shared.units, conflicts);
    }
}
