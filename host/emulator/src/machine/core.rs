//! The state of one host thread (a "core"), shared by the thread blocks that take turns on it.

use super::commons::Commons;
use super::events::Volume;
use super::launch::Launch;
use super::meter::Meter;
use super::observer::{Attention, Observer};
use super::view::Memory;
use crate::simd::is_tuned;

/// The initial length of a warp's turn, in instructions.
const FIRST_TURN: u64 = 1 << 19;

pub(super) struct Core<'a, 'l> {
    pub(super) memory: Memory<'l>,
    /// The synchronisation state of the running cluster.
    pub(super) commons: Commons<'l>,
    pub(super) observer: &'a mut dyn Observer<'l>,
    pub(super) attention: Attention,
    pub(super) meter: Option<&'a mut dyn Meter<'l>>,
    pub(super) allows_sprints: bool,
    pub(super) tally: Tally,
}

/// A core's counters, used for scheduling, hang detection and profiling.
pub(super) struct Tally {
    /// The number of instructions that warps have executed.
    pub(super) executed: u64,
    /// The total `cost` of the basic blocks that warps have run.
    pub(super) spent: u64,
    /// The value of `spent` at the last sign that the launch is making progress towards its end.
    pub(super) spent_at_progress: u64,
    /// The number of iterations of possible spin-wait loops. `idle_polls` counts those since the
    /// last event that could end a wait.
    pub(super) polls: u64,
    pub(super) idle_polls: u32,
    /// The value of `polls` at that event. Unlike `idle_polls`, it survives a switch of blocks.
    pub(super) polls_at_change: u64,
    /// How many instructions a warp may run in one turn.
    pub(super) turn: u64,
    /// Whether a thread has made a strong (atomic or volatile) read of global memory, as it would
    /// when waiting for another cluster.
    pub(super) has_looked_outside: bool,
    /// The traffic of the running instruction, for the meter if there is one.
    pub(super) moved: Volume,
}

/// A warp's time slice: what it may still run before other warps get a turn.
pub(super) struct Turn {
    pub(super) instructions: u64,
    /// The number of iterations of possible spin-wait loops in this turn.
    pub(super) polls: u32,
}

impl Turn {
    /// The spin-wait iterations allowed per turn. Without a limit, a spinning thread would starve
    /// the thread that it waits for.
    pub(super) const MOST_POLLS: u32 = 16;
}

impl<'a, 'l> Core<'a, 'l> {
    pub(super) fn new(
        launch: &'l Launch<'l>,
        observer: &'a mut dyn Observer<'l>,
        meter: Option<&'a mut dyn Meter<'l>>,
    ) -> Self {
        let tally = Tally {
            executed: 0,
            spent: 0,
            spent_at_progress: 0,
            polls: 0,
            idle_polls: 0,
            polls_at_change: 0,
            turn: FIRST_TURN,
            has_looked_outside: false,
            moved: Volume::default(),
        };
        Self {
            memory: Memory::new(launch),
            commons: Commons::default(),
            attention: observer.attention(),
            observer,
            allows_sprints: meter.is_none() && is_tuned(),
            meter,
            tally,
        }
    }

    pub(super) fn start_block(&mut self) {
        self.tally.turn = FIRST_TURN;
        self.memory.forget_furthest();
    }
}

impl Tally {
    #[inline(always)]
    pub(super) fn note_polls(&mut self, polls: u32) {
        self.polls += u64::from(polls);
        self.idle_polls += polls;
    }

    pub(super) fn note_progress(&mut self) {
        self.spent_at_progress = self.spent;
        self.note_change();
    }

    /// Records that memory has changed in a way that could end a wait.
    pub(super) fn note_change(&mut self) {
        (self.polls_at_change, self.idle_polls) = (self.polls, 0);
    }
}
