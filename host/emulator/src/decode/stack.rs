//! Estimates the stack that a function needs on a GPU, beyond its variables. Only ptxas knows the
//! exact size.

use super::names::Kind;
use crate::program::{Block, Exit, ExitKind};

/// The bytes for the return address and the frame pointer.
const LINKAGE: u32 = 12;

/// Returns the bytes that a function saves for its calls: the linkage, and the most registers that
/// are live across one call. `blocks` must be sorted, and `kinds` is indexed by register.
pub(super) fn saved_bytes(blocks: &[Block], kinds: &[Kind]) -> u32 {
    let sizes = Vec::from_iter(kinds.iter().map(|kind| match kind {
        Kind::Declared(ty) => ty.size().max(4),
        _ => 0,
    }));
    let is_call = |block: &Block| matches!(block.exit, Some(Exit { kind: ExitKind::Call(_), .. }));
    if !blocks.iter().any(is_call) {
        return 0;
    }
    let (mut first_write, mut last_read) = (vec![None; sizes.len()], vec![0; sizes.len()]);
    for (index, block) in blocks.iter().enumerate() {
        let steps = block.steps.iter().map(|step| &step.flow);
        for flow in steps.chain(block.exit.iter().map(|exit| &exit.step.flow)) {
            for read in flow.reads.iter().chain(&flow.addresses) {
                last_read[read.index()] = index;
            }
            for written in &flow.writes {
                first_write[written.index()].get_or_insert(index);
            }
        }
    }

    // A value that is defined before a loop and read inside it is live for the whole loop.
    for (latch, block) in blocks.iter().enumerate() {
        for head in block.successors().into_iter().filter(|&head| head <= latch) {
            for (first, last) in first_write.iter().zip(&mut last_read) {
                if first.unwrap_or(0) < head && (head..=latch).contains(last) {
                    *last = latch + 1;
                }
            }
        }
    }

    // For each block: the bytes that become live there, minus those that die there.
    let mut changes = vec![0i64; blocks.len() + 1];
    for ((first, last), size) in first_write.into_iter().zip(last_read).zip(sizes) {
        let first = first.unwrap_or(0);
        if first < last {
            changes[first] += i64::from(size);
            changes[last] -= i64::from(size);
        }
    }
    let (mut live, mut most) = (0, 0);
    for (block, change) in blocks.iter().zip(changes) {
        live += change;
        if is_call(block) {
            most = most.max(live);
        }
    }
    (LINKAGE + most as u32).next_multiple_of(8)
}
