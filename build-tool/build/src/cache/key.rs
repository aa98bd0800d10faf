//! Hashes of content.

use std::fmt;
use std::hash::Hash;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

/// 128 bits, so two inputs never meet by chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(u128);

impl Key {
    /// `Hash` may change between versions of Rust, which costs only a miss.
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = Xxh3Default::new();
        value.hash(&mut hasher);
        Self(hasher.digest128())
    }

    /// Stands for this very tool: its version, its sources and its device library.
    pub(crate) fn of_tool() -> Self {
        static KEY: LazyLock<Key> = LazyLock::new(|| {
            Key::of((
                env!("CARGO_PKG_VERSION"),
                env!("ZIGKERNEL_BUILD_FINGERPRINT"),
                zigkernel_device::FILES,
            ))
        });
        *KEY
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}
