//! The part of every cache key that identifies this build of zigkernel.

use std::sync::LazyLock;

use zigkernel_compiler::Key;

/// Covers its version, the sources of its crates, and its device library.
pub(crate) fn tool_key() -> Key {
    static KEY: LazyLock<Key> = LazyLock::new(|| {
        let sources = (env!("ZIGKERNEL_FINGERPRINT"), zigkernel_compiler::FINGERPRINTS);
        Key::of((env!("CARGO_PKG_VERSION"), sources, zigkernel_device::FILES))
    });
    *KEY
}
