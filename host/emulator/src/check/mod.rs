//! The checks that follow values and accesses: undefined values, and races.
//!
//! While they are on, each memory access leaves a [`Note`], and the warp hands the notes of every
//! instruction to this module.

mod clock;
mod race;
mod undefined;

pub(crate) use race::{Races, ThreadId};
pub(crate) use undefined::{Flow, Rule, Taint, Undefined, Verdict};

use crate::lanes::Mask;
use crate::memory::{Access, Region};

pub(crate) enum Note<'a> {
    Access(Touch<'a>),
    Fence(Mask),
}

/// One lane's access to one element.
pub(crate) struct Touch<'a> {
    pub(crate) lane: usize,
    /// Its position in a vector.
    pub(crate) element: usize,
    /// With the size of the element.
    pub(crate) access: Access,
    pub(crate) region: Region<'a>,
    pub(crate) host: *mut u8,
    /// What was written, if anything.
    pub(crate) value: u64,
}
