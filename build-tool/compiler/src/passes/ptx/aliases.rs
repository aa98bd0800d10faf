//! Gives a kernel that is exported under several names a copy for each. PTX has no alias for a kernel.

use zigkernel_ptx::{Edits, Function, Listing, Span};

use super::outline::outline;
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};
use crate::probe::Alias;

pub(crate) fn run(ptx: &Listing<'_>, edits: &mut Edits, context: &Context<'_>) -> Result {
    outline(ptx, context)?;
    for Alias { name, original } in context.aliases.iter().rev() {
        let is_original =
            |function: &Function<'_>| function.name == original && function.body.is_some();
        let lost = || PassError::unexpected(format_args!("PTX with no kernel `{original}`"));
        let (kernel, span) =
            ptx.functions().find(|(each, _)| is_original(each)).ok_or_else(lost)?;
        let copy = renamed(ptx, kernel, &span, name).ok_or_else(lost)?;
        edits.insert(span.end, format!("\n{copy}"));
    }
    Ok(())
}

/// The text of `kernel`, in which it and its parameters are named after `name`.
fn renamed(ptx: &Listing<'_>, kernel: &Function<'_>, span: &Span, name: &str) -> Option<String> {
    let within = |place: Span| place.start - span.start..place.end - span.start;
    let (mut edits, mut names) = (Edits::default(), ptx.names_in(span));
    edits.replace(within(names.next()?.1), name);
    for (found, place) in names {
        if let Some(index) = kernel.params.iter().position(|param| param.name == found) {
            edits.replace(within(place), format!("{name}_param_{index}"));
        }
    }
    edits.apply(&ptx.text()[span.clone()])
}
