//! A Zig `bool` in device memory.

use std::fmt;

use cudarc::driver::{DeviceRepr, ValidAsZeroBits};

/// A `bool` in a buffer.
///
/// A kernel can leave any byte there, and a Rust `bool` that is not 0 or 1 is undefined behaviour.
/// Here every byte is valid, and all but 0 are true.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Bool(u8);

impl Bool {
    /// `true`
    pub const TRUE: Self = Self(1);
    /// `false`
    pub const FALSE: Self = Self(0);

    /// The value as a Rust `bool`.
    pub const fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Bool {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl From<Bool> for bool {
    fn from(value: Bool) -> Self {
        value.get()
    }
}

impl PartialEq for Bool {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl Eq for Bool {}

impl std::hash::Hash for Bool {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}

impl fmt::Debug for Bool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

// SAFETY: it is one byte, and every value of that byte is valid.
unsafe impl DeviceRepr for Bool {}
// SAFETY: as above.
unsafe impl ValidAsZeroBits for Bool {}
