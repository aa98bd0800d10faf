//! Runs a launch: a grid over the cores, a block as warps that take turns, a warp as paths.

mod barrier;
mod block;
mod bypass;
mod call;
mod collective;
mod copies;
mod execute;
mod frame;
mod grid;
mod paths;
mod warp;

pub(crate) use copies::{AsyncCopies, AsyncCopy};
pub(crate) use frame::{Area, Frame};
pub use grid::instructions_executed;
pub(crate) use grid::{Launch, Shape};

use std::sync::atomic::AtomicUsize;

use crate::lanes::{Mask, Row, blend, mask_where};
use crate::memory::View;
use crate::program::{Predicate, Register, Source};

/// Everything that an instruction can touch.
pub(crate) struct Machine<'a, 'l> {
    pub(crate) registers: Registers<'a>,
    pub(crate) memory: View<'a, 'l>,
    pub(crate) copies: &'a mut AsyncCopies,
    pub(crate) position: &'a Position,
    /// The bytes that the launch has printed.
    pub(crate) printed: &'a AtomicUsize,
    /// The instructions that these lanes have executed.
    pub(crate) clock: u64,
}

/// Where a warp stands in its launch.
pub(crate) struct Position {
    pub(crate) shape: Shape,
    pub(crate) block: [u32; 3],
    pub(crate) warp: u32,
    /// Each lane's thread index, by axis.
    pub(crate) thread: [Row; 3],
}

impl Position {
    fn thread_in(&self, lane: usize) -> [u32; 3] {
        self.thread.each_ref().map(|row| row[lane] as u32)
    }
}

/// The registers of one call.
pub(crate) struct Registers<'a>(&'a mut [AlignedRow]);

/// No vector load or store of it straddles two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct AlignedRow(Row);

impl Registers<'_> {
    #[inline(always)]
    pub(crate) fn read<'r>(&'r self, source: &'r Source) -> &'r Row {
        match source {
            Source::Register(register) => &self.0[register.0].0,
            Source::Constant(row) => row,
        }
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, register: Register) -> &mut Row {
        &mut self.0[register.0].0
    }

    #[inline(always)]
    pub(crate) fn write(&mut self, register: Register, values: &Row, mask: Mask) {
        blend(self.row_mut(register), values, mask);
    }

    /// The lanes of `mask` that `guard` lets through.
    #[inline(always)]
    fn passing(&self, guard: Option<Predicate>, mask: Mask) -> Mask {
        let Some(Predicate { register, negated }) = guard else { return mask };
        let set = mask_where(
            &self.0[register.0].0,
            #[inline(always)]
            |value| value & 1 != 0,
        );
        mask & if negated { !set } else { set }
    }
}
