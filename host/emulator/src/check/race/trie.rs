//! A sparse vector clock.
//!
//! The clock is a persistent trie. A clock that is passed on through a lock shares all but a few
//! nodes with its predecessor, so the cost of a copy or a join does not grow with the number of
//! threads.

use std::rc::Rc;

use super::hash::hash;
use crate::lanes::{ALL, LANES, Mask, has_lane, mask_where};

/// A logical time, which advances whenever threads synchronise.
pub(super) type Time = u64;

/// A key in the clock: a block, a warp or an engine. It is hashed, to keep the trie shallow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Who(u64);

impl Who {
    fn new(block: u32, within: usize) -> Self {
        Self(hash(u64::from(block) << 17 | within as u64))
    }

    pub(super) fn block(block: u32) -> Self {
        Self::new(block, 0)
    }

    pub(super) fn warp(block: u32, warp: usize) -> Self {
        Self::new(block, 1 + warp)
    }

    fn digit(self, depth: u32) -> usize {
        (self.0 << (2 * depth) >> 62) as usize
    }
}

/// A clock entry. For each lane, the clock covers all that the lane did before this time.
#[derive(Clone)]
enum Times {
    Alike(Time),
    Each(Box<[Time; LANES]>),
}

impl Times {
    fn each(time: impl FnMut(usize) -> Time) -> Self {
        Self::Each(Box::new(std::array::from_fn(time)))
    }

    fn of(&self, lane: usize) -> Time {
        match self {
            Self::Alike(time) => *time,
            Self::Each(times) => times[lane],
        }
    }

    fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Alike(own), Self::Alike(theirs)) => own >= theirs,
            _ => (0..LANES).all(|lane| self.of(lane) >= other.of(lane)),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Trie(Option<Rc<Node>>);

#[derive(Clone)]
enum Node {
    Leaf(Who, Times),
    Branch([Trie; 4]),
}

impl Trie {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Returns the lanes of `who` whose events at `time` this clock covers.
    pub(super) fn known_lanes(&self, who: Who, time: Time) -> Mask {
        let (mut clock, mut depth) = (self, 0);
        loop {
            match clock.0.as_deref() {
                Some(Node::Branch(children)) => {
                    (clock, depth) = (&children[who.digit(depth)], depth + 1)
                }
                Some(Node::Leaf(own, times)) if *own == who => {
                    return match times {
                        Times::Alike(until) => ALL * Mask::from(time < *until),
                        Times::Each(until) => mask_where(|lane| time < until[lane]),
                    };
                }
                _ => return 0,
            }
        }
    }

    /// Advances the clock to cover all that `who` did before `time`.
    pub(super) fn learn(&mut self, who: Who, time: Time) {
        if time > 0 && self.known_lanes(who, time - 1) != ALL {
            self.add_leaf(who, Self::leaf(who, Times::Alike(time)), 0);
        }
    }

    /// Like `learn`, for some lanes of a warp.
    pub(super) fn learn_of_lanes(&mut self, warp: Who, lanes: Mask, time: Time) {
        let times = Times::each(|lane| if has_lane(lanes, lane) { time } else { 0 });
        self.add_leaf(warp, Self::leaf(warp, times), 0);
    }

    /// Inserts a leaf. Nodes on the path are copied only if another clock shares them.
    fn add_leaf(&mut self, who: Who, leaf: Self, depth: u32) {
        if let Some(node) = &mut self.0
            && let Node::Branch(_) = **node
            && let Node::Branch(children) = Rc::make_mut(node)
        {
            children[who.digit(depth)].add_leaf(who, leaf, depth + 1);
        } else {
            *self = self.joined(&leaf, depth);
        }
    }

    fn leaf(who: Who, times: Times) -> Self {
        Self(Some(Rc::new(Node::Leaf(who, times))))
    }

    #[inline]
    pub(super) fn join(&mut self, other: &Self) {
        if !other.is_empty() && !self.is(other) {
            // Fast path: `other` usually descends from this clock, and so already includes it.
            *self = if other.extends(self, 0) { other.clone() } else { self.joined(other, 0) };
        }
    }

    /// Pointer equality: a cheap test that may return `false` for equal clocks.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    /// Whether this clock covers all that `earlier` covers.
    fn extends(&self, earlier: &Self, depth: u32) -> bool {
        match (self.0.as_deref(), earlier.0.as_deref()) {
            (_, None) => true,
            (Some(Node::Branch(own)), Some(Node::Branch(theirs))) => {
                own.iter().zip(theirs).all(|(a, b)| a.is(b) || a.extends(b, depth + 1))
            }
            (Some(Node::Branch(own)), Some(Node::Leaf(who, _))) => {
                own[who.digit(depth)].extends(earlier, depth + 1)
            }
            (Some(Node::Leaf(first, own)), Some(Node::Leaf(second, theirs))) => {
                first == second && own.includes(theirs)
            }
            _ => false,
        }
    }

    /// Returns the join of two clocks. Reuses nodes where possible, preferring those of `other`.
    fn joined(&self, other: &Self, depth: u32) -> Self {
        match (self.0.as_deref(), other.0.as_deref()) {
            (_, None) => return self.clone(),
            (None, _) => return other.clone(),
            _ if self.is(other) => return other.clone(),
            (Some(Node::Leaf(first, own)), Some(Node::Leaf(second, theirs))) if first == second => {
                return if theirs.includes(own) {
                    other.clone()
                } else if own.includes(theirs) {
                    self.clone()
                } else {
                    Self::leaf(*first, Times::each(|lane| own.of(lane).max(theirs.of(lane))))
                };
            }
            _ => {}
        }
        let (own, theirs) = (self.children(depth), other.children(depth));
        let children: [Self; 4] = std::array::from_fn(|digit| match (own[digit], theirs[digit]) {
            (Some(own), Some(theirs)) => own.joined(theirs, depth + 1),
            (own, theirs) => own.or(theirs).cloned().unwrap_or_default(),
        });
        [other, self]
            .into_iter()
            .find(|clock| clock.has_children(&children))
            .cloned()
            .unwrap_or_else(|| Self(Some(Rc::new(Node::Branch(children)))))
    }

    /// Whether the root is a branch with these very children, so that it can be reused.
    fn has_children(&self, children: &[Self; 4]) -> bool {
        let Some(Node::Branch(own)) = self.0.as_deref() else { return false };
        own.iter().zip(children).all(|(a, b)| a.is(b))
    }

    /// Returns the root's children. A leaf is treated as a branch whose only child is that leaf.
    fn children(&self, depth: u32) -> [Option<&Self>; 4] {
        std::array::from_fn(|digit| match self.0.as_deref()? {
            Node::Branch(children) => Some(&children[digit]),
            Node::Leaf(who, _) => (who.digit(depth) == digit).then_some(self),
        })
    }
}
