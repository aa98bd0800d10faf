//! The user's files.

mod closure;
mod encoding;
mod file;
mod host_edits;
mod outline;
mod reader;
mod repeated_arrays;
mod scan;
mod token;
mod tokens;
mod warnings;

pub use closure::Sources;
pub use file::SourceFile;
pub(crate) use outline::Scope;
pub use reader::{Input, Reader};
pub use scan::Scan;
pub(crate) use scan::{Export, FunctionSite, LinkedVariable};
pub use token::unescape;
pub(crate) use tokens::Doc;
