//! The user's cache folder, which the CLI, build scripts and all profiles share.
//!
//! Entries are addressed by a hash of everything that went into them. Each is written atomically
//! and has a checksum, so a damaged entry counts as absent.

mod folder;
mod listing;
mod stamp;
mod tool;
mod trigger;
mod trim;

pub use folder::Cache;
pub use stamp::Stamp;
pub(crate) use tool::tool_key;
