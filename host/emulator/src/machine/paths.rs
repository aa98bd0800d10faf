//! The lanes of a warp, grouped by where they are in the program.

use std::cmp::Ordering;
use std::ops::{Deref, DerefMut};

use super::Frame;
use crate::lanes::Mask;
use crate::program::{Block, Exit, Program, Step};

/// Lanes that are at the same place through the same calls, and so run together.
///
/// It is boxed because it changes queues at every barrier, and copying what was just written stalls.
pub(super) struct Path(Box<State>);

pub(super) struct State {
    pub(super) mask: Mask,
    pub(super) frame: Frame,
    pub(super) callers: Vec<Frame>,
    /// The most instructions that any of the lanes has executed.
    pub(super) steps: u64,
}

impl Deref for Path {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl DerefMut for Path {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.0
    }
}

impl Path {
    pub(super) fn new(mask: Mask, frame: Frame) -> Self {
        Self(Box::new(State { mask, frame, callers: Vec::new(), steps: 0 }))
    }
    /// Moves the lanes in `mask` to a path of their own.
    pub(super) fn split_off(&mut self, mask: Mask) -> Self {
        self.mask &= !mask;
        Self(Box::new(State { mask, callers: self.callers.clone(), ..**self }))
    }

    pub(super) fn at(mut self, block: usize) -> Self {
        self.frame.block = block;
        self
    }

    pub(super) fn block<'p>(&self, program: &'p Program) -> &'p Block {
        &program.functions[self.frame.function].blocks[self.frame.block]
    }

    /// The instruction that a waiting path is at.
    pub(super) fn exit<'p>(&self, program: &'p Program) -> &'p Step<Exit> {
        self.block(program).exit.as_ref().expect("a path waits only at an exit")
    }

    /// Goes on after the instruction that it has waited at.
    pub(super) fn resumed(self, program: &Program) -> Self {
        let next = self.block(program).next;
        self.at(next)
    }

    #[inline(always)]
    pub(super) fn place_cmp(&self, other: &Self) -> Ordering {
        if self.callers.is_empty() && other.callers.is_empty() {
            return self.frame.block.cmp(&other.frame.block);
        }
        let (ours, theirs) = (self.callers.iter(), other.callers.iter());
        ours.chain([&self.frame]).cmp(theirs.chain([&other.frame]))
    }
}

/// Paths with the earliest first. Two that reach the same place become one.
#[derive(Default)]
pub(super) struct Paths(Vec<Path>);

impl Paths {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().rev()
    }

    pub(super) fn pop(&mut self) -> Option<Path> {
        self.0.pop()
    }

    pub(super) fn push(&mut self, path: Path) {
        if path.mask == 0 {
            return;
        }
        if self.0.is_empty() {
            return self.0.push(path);
        }
        match self.0.binary_search_by(|other| path.place_cmp(other)) {
            Ok(index) => {
                self.0[index].mask |= path.mask;
                self.0[index].steps = self.0[index].steps.max(path.steps);
            }
            Err(index) => self.0.insert(index, path),
        }
    }

    /// Takes out the lanes in `mask`, wherever they are.
    pub(super) fn extract(&mut self, mask: Mask) -> Vec<Path> {
        let hit = self.0.iter_mut().filter(|path| path.mask & mask != 0);
        let extracted = hit.map(|path| path.split_off(path.mask & mask)).collect();
        self.0.retain(|path| path.mask != 0);
        extracted
    }
}
