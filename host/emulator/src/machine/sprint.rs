//! The fast path through a kernel, for a fully converged warp that has no observer.

use super::core::{Core, Turn};
use super::observer::Attention;
use super::position::Surroundings;
use super::registers::Registers;
use super::stretch::{Lanes, Stretch};
use super::warp::Warp;
use crate::lanes::{ALL, LANES};
use crate::program::{Onward, Op};

/// Where the fast path has stopped.
pub(super) enum Stop<'l> {
    /// Inside the path's current basic block. These ops and the exit have not run yet.
    Within(&'l [Op]),
    /// The warp waits at a barrier, or has ended.
    TurnIsOver,
}

impl<'l> Warp<'l> {
    #[inline(always)]
    pub(super) fn can_sprint(&self, core: &Core<'_, 'l>) -> bool {
        self.path.mask == ALL
            && self.path.calls.is_empty()
            && self.attention == Attention::Blocks
            && core.allows_sprints
    }

    /// Runs basic blocks while their ops have shortcuts and the lanes stay converged. It charges
    /// the instructions to `turn`, and starts no block that would exceed `turn` or the step limit.
    #[inline(always)]
    pub(super) fn sprint(&mut self, turn: &mut Turn, core: &mut Core<'_, 'l>) -> Stop<'l> {
        let (launch, lanes) = (self.launch, Lanes { running: ALL, writable: ALL });
        let surroundings = Surroundings { launch, position: &self.position, depth: 0, clock: 0 };
        let stretch = Stretch { lanes, memory: Some(&core.memory), surroundings };
        let (blocks, mut registers) = (&launch.kernel.blocks[..], Registers(&mut self.registers));
        let allowed = launch.limits.steps.saturating_sub(self.path.steps).min(turn.instructions);
        let (mut index, mut left, mut spent) = (self.path.block, allowed, 0);

        let stop = 'blocks: loop {
            let block = &blocks[index];
            if u64::from(block.len) > left || block.polls && turn.polls == Turn::MOST_POLLS {
                break Stop::Within(&block.ops);
            }
            for (done, op) in block.ops.iter().enumerate() {
                if stretch.try_shortcut(op, lanes, &mut registers).is_none() {
                    break 'blocks Stop::Within(&block.ops[done..]);
                }
            }
            let next = match block.onward {
                Onward::To(next) => Some(next),
                Onward::Branch { predicate, if_true, if_false } => {
                    match registers[predicate].truth() {
                        ALL => Some(if_true),
                        0 => Some(if_false),
                        _ => break Stop::Within(&[]),
                    }
                }
                Onward::Barrier => {
                    self.held = block.barrier().map(|barrier| (barrier, block.next));
                    None
                }
                Onward::End => {
                    (self.alive, self.path.mask) = (0, 0);
                    None
                }
                Onward::Otherwise => break Stop::Within(&[]),
            };
            left -= u64::from(block.len);
            spent += u64::from(block.cost);
            if block.polls {
                std::hint::cold_path();
                turn.polls += 1;
            }
            if block.stores {
                self.last_store = [index as u32; LANES];
            }
            match next {
                Some(next) => index = next as usize,
                None => break Stop::TurnIsOver,
            }
        };

        let executed = allowed - left;
        turn.instructions -= executed;
        self.path.block = index;
        self.path.steps += executed;
        core.tally.executed += executed;
        core.tally.spent += spent;
        if self.alive == 0 {
            core.tally.note_progress();
        }
        stop
    }
}
