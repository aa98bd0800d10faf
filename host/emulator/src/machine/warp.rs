//! Thirty-two threads that diverge and reconverge, as on sm_70 and later.

use super::contents::Contents;
use super::copies::Copies;
use super::launch::Launch;
use super::observer::{Attention, Site};
use super::paths::{Path, Paths};
use super::position::Position;
use super::registers::Registers;
use crate::fault::{Cause, Fault, Trap};
use crate::lanes::{ALL, LANES, Mask, Words, first_lane};
use crate::memory::Bytes;
use crate::program::{Barrier, Step};

pub(super) type Outcome<T = ()> = Result<T, Box<Fault>>;

pub(super) struct Warp<'l> {
    pub(super) launch: &'l Launch<'l>,
    /// The running path, or an empty mask if there is none. Usually it has all the lanes, and the
    /// queues below are not touched.
    pub(super) path: Path<'l>,
    /// The lanes that have not exited.
    pub(super) alive: Mask,
    /// `Some` if `path` has all live lanes and waits at this barrier. The index is the basic block
    /// at which it resumes.
    pub(super) held: Option<(&'l Barrier, usize)>,
    pub(super) attention: Attention,
    pub(super) registers: Vec<Contents>,
    pub(super) ready: Paths<'l>,
    /// Paths that have used up a turn. They resume when no other path is ready.
    pub(super) yielded: Paths<'l>,
    pub(super) at_barrier: Paths<'l>,
    pub(super) at_collective: Paths<'l>,
    /// The paths that wait at a [`Rendezvous`](crate::program::Rendezvous).
    pub(super) waiting: Paths<'l>,
    pub(super) position: Position,
    /// The stacks of all lanes, one after another.
    pub(super) stacks: Bytes,
    pub(super) exchange: Exchange,
    pub(super) copies: Copies<'l>,
    /// For each lane, the last basic block of the kernel in which it stored, or 0 if none. Used to
    /// detect skipped barriers.
    pub(super) last_store: Words,
}

/// The member mask and the operands of each lane that waits at a collective.
#[derive(Default)]
pub(super) struct Exchange {
    pub(super) members: Words,
    pub(super) operands: [Words; 3],
}

impl<'l> Warp<'l> {
    pub(super) fn new(launch: &'l Launch<'l>, seat: usize, rank: usize, warp: usize) -> Self {
        let indices: [_; LANES] = std::array::from_fn(|lane| launch.shape.thread_index(warp, lane));
        let threads = [0, 1, 2].map(|axis| Contents::from_fn(|lane| indices[lane][axis].into()));
        Self {
            launch,
            path: Path::default(),
            alive: 0,
            held: None,
            attention: Attention::Blocks,
            registers: Vec::new(),
            ready: Paths::default(),
            yielded: Paths::default(),
            at_barrier: Paths::default(),
            at_collective: Paths::default(),
            waiting: Paths::default(),
            position: Position { block: 0, block_index: [0; 3], seat, rank, warp, threads },
            stacks: Bytes::new(0, 0),
            exchange: Exchange::default(),
            copies: Copies::default(),
            last_store: [0; LANES],
        }
    }

    /// Returns the lanes that have a thread. Only a block's last warp can have fewer than 32.
    pub(super) fn launched(&self) -> Mask {
        ALL >> ((self.position.warp + 1) * LANES)
            .saturating_sub(self.launch.shape.threads() as usize)
    }

    #[inline(always)]
    pub(super) fn can_run(&self) -> bool {
        self.held.is_none()
            && (self.path.mask != 0 || !self.ready.is_empty() || !self.yielded.is_empty())
    }

    /// Returns the paths that wait at a barrier.
    pub(super) fn held_paths(&self) -> impl Iterator<Item = &Path<'l>> {
        self.held.map(|_| &self.path).into_iter().chain(self.at_barrier.iter())
    }

    pub(super) fn registers_of(&mut self, path: &Path<'_>) -> Registers<'_> {
        Registers(&mut self.registers[path.first_register()..])
    }

    pub(super) fn site<'a>(&'a self, path: &'a Path<'l>) -> Site<'a, 'l> {
        Site { launch: self.launch, position: &self.position, path }
    }

    /// Builds a fault for the first lane of `path`, at the exit that the path has reached.
    #[cold]
    pub(super) fn path_fault(&self, cause: Cause, path: &Path<'l>) -> Box<Fault> {
        self.fault(*cause.in_lane(first_lane(path.mask)), &path.exit(self.launch.kernel).step, path)
    }

    #[cold]
    pub(super) fn fault(&self, trap: Trap, step: &'l Step, path: &Path<'l>) -> Box<Fault> {
        let blame = trap.blame.unwrap_or_else(|| self.site(path).blame(step));
        Box::new(Fault {
            kernel: self.launch.kernel.name.clone(),
            cause: trap.cause,
            origin: blame.origin,
            thread: self.launch.shape.thread_index(blame.warp, trap.lane),
            block: self.position.block_index,
        })
    }
}
