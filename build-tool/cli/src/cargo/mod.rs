//! The Cargo commands that we wrap, and how Cargo is run.

mod invocation;
mod process;
mod verb;

pub(crate) use invocation::Invocation;
pub(crate) use process::{
    CUDARC_RELEASE, CUDARC_VARIABLE, cannot_run, host, metadata, output, with_arguments,
};
pub(crate) use verb::{Verb, selection_flags};
