//! Why a pass fails.

use std::fmt::Display;

use crate::diagnostic::{Diagnostic, Error};
use crate::locate::Origin;

pub(super) type Result<T = ()> = std::result::Result<T, PassError>;

/// There is at least one problem.
pub(crate) struct PassError(pub(crate) Vec<Problem>);

/// An error, and what it is about. The pipeline finds its line, in the IR from before the passes.
pub(crate) struct Problem {
    pub(crate) error: Diagnostic,
    pub(crate) origin: Origin,
}

impl Problem {
    pub(super) fn new(origin: Origin, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { error: Diagnostic::error(cause).help(fix), origin }
    }
}

impl PassError {
    /// The error for code that a pass should handle but does not. Leaving it unchanged could give
    /// wrong code.
    pub(super) fn unexpected(what: impl Display) -> Self {
        Error::from(Diagnostic::bug(format_args!("the compiler did not expect {what}"))).into()
    }
}

/// Fails if there are any problems.
pub(super) fn refuse(problems: impl IntoIterator<Item = Problem>) -> Result {
    let problems = Vec::from_iter(problems);
    if problems.is_empty() { Ok(()) } else { Err(PassError(problems)) }
}

impl From<Problem> for PassError {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl From<Error> for PassError {
    fn from(Error(errors): Error) -> Self {
        Self(errors.into_iter().map(|error| Problem { error, origin: Origin::Unknown }).collect())
    }
}
