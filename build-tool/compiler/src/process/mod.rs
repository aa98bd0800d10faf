//! Runs other programs, with a timeout and support for cancelling a build.

mod children;
mod run;

pub use children::Children;
pub use run::Run;
pub(crate) use run::error_output;
