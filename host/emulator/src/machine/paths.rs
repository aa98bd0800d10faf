//! The lanes of a warp, grouped by where they are in the program.

use std::cmp::Ordering;

use super::frame::Frame;
use crate::lanes::Mask;
use crate::program::{Block, Exit, Function};

/// Converged lanes: they are at the same place with the same call stack, and so run together.
#[derive(Clone, Default)]
pub(super) struct Path<'l> {
    pub(super) mask: Mask,
    /// The basic block to run next, or the one at whose exit the path waits.
    pub(super) block: usize,
    /// The frames above the kernel's.
    pub(super) calls: Vec<Frame<'l>>,
    /// The largest number of instructions that any of the lanes has executed.
    pub(super) steps: u64,
}

impl<'l> Path<'l> {
    /// Moves the lanes in `mask` to a path of their own.
    pub(super) fn split_off(&mut self, mask: Mask) -> Self {
        self.mask &= !mask;
        Self { mask, ..self.clone() }
    }

    pub(super) fn at(self, block: usize) -> Self {
        Self { block, ..self }
    }

    #[inline(always)]
    pub(super) fn frame(&self, kernel: &'l Function) -> Frame<'l> {
        self.calls.last().copied().unwrap_or_else(|| Frame::outermost(kernel))
    }

    #[inline(always)]
    pub(super) fn first_register(&self) -> usize {
        self.calls.last().map_or(0, |frame| frame.first_register)
    }

    #[inline(always)]
    pub(super) fn code(&self, kernel: &'l Function) -> &'l Block {
        &self.frame(kernel).function.blocks[self.block]
    }

    /// The instruction that a waiting path is at.
    #[inline(always)]
    pub(super) fn exit(&self, kernel: &'l Function) -> &'l Exit {
        self.code(kernel).exit.as_ref().expect("a path waits only at an exit")
    }

    /// Returns the path advanced past the instruction at which it waited.
    pub(super) fn resumed(self, kernel: &'l Function) -> Self {
        let next = self.code(kernel).next;
        self.at(next)
    }

    /// Returns the kernel's basic block that the path is in, or that made its outermost call.
    pub(super) fn kernel_block(&self) -> usize {
        self.calls.first().map_or(self.block, |frame| frame.call)
    }

    #[inline(always)]
    pub(super) fn place_cmp(&self, other: &Self) -> Ordering {
        if self.calls.is_empty() && other.calls.is_empty() {
            self.block.cmp(&other.block)
        } else {
            self.cmp_through_calls(other)
        }
    }

    #[inline(never)]
    fn cmp_through_calls(&self, other: &Self) -> Ordering {
        self.place().cmp(other.place())
    }

    fn place(&self) -> impl Iterator<Item = (usize, Option<*const Function>)> {
        let calls = self.calls.iter().map(|frame| (frame.call, Some(&raw const *frame.function)));
        calls.chain([(self.block, None)])
    }
}

/// A queue of paths, earliest in the program first. Paths that reach the same place are merged,
/// which is how lanes reconverge.
#[derive(Default)]
pub(super) struct Paths<'l>(Vec<Path<'l>>);

impl<'l> Paths<'l> {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub(super) fn first(&self) -> Option<&Path<'l>> {
        self.0.last()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Path<'l>> {
        self.0.iter().rev()
    }

    pub(super) fn lanes(&self) -> Mask {
        self.iter().fold(0, |lanes, path| lanes | path.mask)
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Path<'l>> {
        self.0.pop()
    }

    pub(super) fn push(&mut self, path: Path<'l>) {
        if path.mask == 0 {
            return;
        }
        match self.0.binary_search_by(|other| path.place_cmp(other)) {
            Ok(index) => {
                self.0[index].mask |= path.mask;
                self.0[index].steps = self.0[index].steps.max(path.steps);
            }
            Err(index) => self.0.insert(index, path),
        }
    }

    /// Removes the lanes in `mask` from every path, and returns them as paths of their own.
    pub(super) fn extract(&mut self, mask: Mask) -> Vec<Path<'l>> {
        let hit = self.0.iter_mut().filter(|path| path.mask & mask != 0);
        let extracted = hit.map(|path| path.split_off(path.mask & mask)).collect();
        self.0.retain(|path| path.mask != 0);
        extracted
    }
}
