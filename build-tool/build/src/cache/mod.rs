//! The user's cache folder, which the CLI, build scripts and all profiles share.
//!
//! Entries are addressed by a hash of everything that went into them. Each is written in one step
//! and carries a checksum, so whatever happens to one, it is either right or counts as absent.

mod folder;
mod listing;
mod stamp;
mod tool;
mod trigger;
mod trim;

pub use folder::Cache;
pub use stamp::Stamp;
pub(crate) use tool::tool_key;
