//! Gaps in generated structs.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::MaybeUninit;

/// `N` bytes of padding, before a field that Zig aligns more strictly than its type requires.
///
/// All `Padding` values compare equal. A generated struct with padding has a `new` that fills it in.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Padding<const N: usize>([MaybeUninit<u8>; N]);

impl<const N: usize> Padding<N> {
    /// Zeroed padding.
    pub const fn new() -> Self {
        Self([MaybeUninit::new(0); N])
    }
}

impl<const N: usize> Default for Padding<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> PartialEq for Padding<N> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const N: usize> Eq for Padding<N> {}

impl<const N: usize> Hash for Padding<N> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<const N: usize> fmt::Debug for Padding<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("_")
    }
}
