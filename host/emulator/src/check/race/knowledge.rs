//! The vector clocks of a warp's threads: what they have acquired, and what they would release.

use super::clock::Clock;
use crate::lanes::{ALL, Mask};

/// A vector clock for each scope: block, cluster and device.
#[derive(Clone, Default)]
pub(super) struct Scoped {
    pub(super) block: Clock,
    /// Stays empty in a launch without clusters.
    pub(super) cluster: Clock,
    pub(super) device: Clock,
}

impl Scoped {
    pub(super) fn join(&mut self, other: &Self) {
        let are_alike = self.block.is(&self.device) && other.block.is(&other.device);
        self.block.join(&other.block);
        self.cluster.join(&other.cluster);
        if are_alike {
            self.device.clone_from(&self.block)
        } else {
            self.device.join(&other.device)
        }
    }

    /// Sets the block's clock to `past`, and also that of each wider scope in `audience`.
    pub(super) fn set(&mut self, past: Clock, audience: Audience) {
        if audience.cluster {
            self.cluster.clone_from(&past);
        }
        if audience.device {
            self.device.clone_from(&past);
        }
        self.block = past;
    }
}

/// The scopes beyond the block that a release or an acquire reaches.
#[derive(Clone, Copy)]
pub(super) struct Audience {
    pub(super) cluster: bool,
    pub(super) device: bool,
}

/// A thread's vector clocks.
#[derive(Clone, Default)]
pub(super) struct Knowledge {
    /// The events that happen before the thread's current point.
    pub(super) acquired: Clock,
    /// The releases that strong reads have seen. A fence acquires them.
    pub(super) observed: Scoped,
    /// The events that happened before the thread's last fence. A strong write releases them.
    pub(super) fenced: Scoped,
}

impl Knowledge {
    pub(super) fn join(&mut self, other: &Self) {
        self.acquired.join(&other.acquired);
        self.observed.join(&other.observed);
        self.fenced.join(&other.fenced);
    }

    pub(super) fn acquire(&mut self, released: &Scoped, audience: Audience) {
        if audience.device {
            self.acquired.join(&released.device);
        }
        if audience.cluster {
            self.acquired.join(&released.cluster);
        }
        self.acquired.join(&released.block);
    }
}

/// A warp's lanes, partitioned into groups with the same clocks. Usually there is only one group.
pub(super) struct Groups(Vec<(Mask, Knowledge)>);

impl Groups {
    pub(super) fn new() -> Self {
        Self(vec![(ALL, Knowledge::default())])
    }

    /// Yields each group that overlaps `lanes`, with the mask of the overlap.
    pub(super) fn of(&self, lanes: Mask) -> impl Iterator<Item = (Mask, &Knowledge)> {
        self.0
            .iter()
            .map(move |(own, knowledge)| (own & lanes, knowledge))
            .filter(|&(own, _)| own != 0)
    }

    /// Like `of`, but first splits the groups that also have other lanes, so those stay unchanged.
    pub(super) fn of_mut(&mut self, lanes: Mask) -> impl Iterator<Item = (Mask, &mut Knowledge)> {
        for index in 0..self.0.len() {
            let (own, knowledge) = &mut self.0[index];
            if *own & lanes != 0 && *own & !lanes != 0 {
                let others = (*own & !lanes, knowledge.clone());
                *own &= lanes;
                self.0.push(others);
            }
        }
        self.0
            .iter_mut()
            .filter(move |(own, _)| own & lanes != 0)
            .map(|(own, knowledge)| (*own, knowledge))
    }

    /// Joins the clocks of `lanes` into `pool`.
    pub(super) fn contribute(&self, lanes: Mask, pool: &mut Knowledge) {
        self.of(lanes).for_each(|(_, knowledge)| pool.join(knowledge));
    }

    pub(super) fn assign(&mut self, lanes: Mask, knowledge: &Knowledge) {
        self.0.retain_mut(|(own, _)| {
            *own &= !lanes;
            *own != 0
        });
        self.0.push((lanes, knowledge.clone()));
    }
}
