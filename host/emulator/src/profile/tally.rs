//! The raw execution counts of a program's basic blocks and instructions.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::memo::BySpace;

/// Counts keyed by basic block number and, for a block without source lines, by the calling line.
#[derive(Default)]
pub(crate) struct Tally(pub(super) BTreeMap<(u32, Option<Caller>), BlockTally>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Caller {
    pub(super) file: Arc<str>,
    pub(super) line: u32,
}

#[derive(Clone, Default)]
pub(super) struct BlockTally {
    pub(super) runs: u64,
    /// The active lanes, summed over all runs.
    pub(super) lanes: u64,
    /// The runs in which the lanes diverged at the block's exit.
    pub(super) partings: u64,
    /// The runs in which any lane took the block's exit.
    pub(super) exits: u64,
    /// Keyed by step index. Only steps that touch memory or have a guard are present.
    pub(super) steps: BTreeMap<u32, StepTally>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct StepTally {
    /// The lanes that the step's guard predicate disabled, summed over the step's ops.
    pub(super) skipped_lanes: u64,
    pub(super) traffic: BySpace,
}

impl Tally {
    pub(super) fn add_block(&mut self, key: (u32, Option<Caller>), block: &BlockTally) {
        let sum = self.0.entry(key).or_default();
        sum.runs += block.runs;
        sum.lanes += block.lanes;
        sum.partings += block.partings;
        sum.exits += block.exits;
        for (&index, step) in &block.steps {
            let sum = sum.steps.entry(index).or_default();
            sum.skipped_lanes += step.skipped_lanes;
            sum.traffic.global += step.traffic.global;
            sum.traffic.shared += step.traffic.shared;
            sum.traffic.local += step.traffic.local;
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        for (key, block) in &other.0 {
            self.add_block(key.clone(), block);
        }
    }
}
