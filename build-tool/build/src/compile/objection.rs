//! A fault that shows in the PTX, with a way back to the Zig line that caused it.

use super::blame::Blame;
use crate::diagnostic::{Diagnostic, Location};

/// An error, and how to find its place once the IR is at hand.
pub(super) struct Objection {
    error: Diagnostic,
    culprit: Culprit,
}

pub(super) enum Culprit {
    Place(Option<Location>),
    Use(String),
    Function(String),
    Global(String),
}

impl Objection {
    pub(super) fn locate(self, blame: Blame<'_>) -> Diagnostic {
        let module = blame.module;
        let location = match self.culprit {
            Culprit::Place(location) => location,
            Culprit::Use(name) => blame.use_of(&name),
            Culprit::Function(name) => {
                module.functions.iter().find(|f| f.name() == name).and_then(|f| blame.function(f))
            }
            Culprit::Global(name) => {
                module.globals.iter().find(|g| g.name() == name).and_then(|g| blame.global(g))
            }
        };
        blame.place(self.error, location)
    }
}

pub(super) fn object(culprit: Culprit, cause: String, fix: impl Into<String>) -> Objection {
    Objection { error: Diagnostic::error(cause).help(fix), culprit }
}
