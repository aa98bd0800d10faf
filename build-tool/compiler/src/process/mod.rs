//! Runs other programs, within a limit on their time, and so that a build can be cancelled.

mod children;
mod run;

pub use children::Children;
pub use run::Run;
pub(crate) use run::error_output;
