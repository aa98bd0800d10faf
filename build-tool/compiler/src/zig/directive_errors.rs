//! Relocates an error about a directive's constant from the staged code that uses it to the
//! directive itself.

use crate::diagnostic::Diagnostic;
use crate::stage::{Stage, note_of_constants};

pub(super) fn relocated(error: &Diagnostic, stage: &Stage<'_>) -> Option<Diagnostic> {
    let place = error.location.as_deref()?;
    let file = stage.sources.files.get(&place.path)?;
    file.scan.functions.iter().filter(|function| !function.constants.is_empty()).find_map(
        |kernel| {
            let (opening, note) =
                (file.location(kernel.opening..kernel.opening), note_of_constants(kernel));
            let offset = place
                .column
                .checked_sub(opening.column)
                .filter(|&offset| place.line == opening.line && offset < note.len())?;
            let (name, span) = kernel.constants.get(note[..offset].matches(',').count())?;
            let error =
                Diagnostic::error(format!("a directive cannot use `{name}`: {}", error.message));
            Some(error.at(file.location(span.clone())).help(
                "name a parameter, or a constant that is in scope where the kernel is written",
            ))
        },
    )
}
