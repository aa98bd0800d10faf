//! The declarations of the PTX, for the passes that need them.

use zigkernel_ptx::{Listing, Module, Variable};

use crate::passes::context::Context;
use crate::passes::error::{Problem, Result};

/// LLVM's own PTX is valid, so an error here comes from inline PTX.
pub(super) fn outline<'l, 'a>(
    ptx: &'l Listing<'a>,
    context: &Context<'_>,
) -> Result<&'l Module<'a>> {
    ptx.outline().map_err(|error| {
        let cause = format!("this compiles to PTX that is not valid: {}", error.message);
        let origin = context.origin_of_line(ptx, error.line);
        Problem::new(origin, cause, "check the braces of any inline PTX").into()
    })
}

/// The size of variables that are placed one after another.
pub(super) fn total_size<'a>(variables: impl IntoIterator<Item = &'a Variable<'a>>) -> u64 {
    variables.into_iter().fold(0, |end: u64, variable| {
        end.next_multiple_of(variable.alignment().into()) + variable.size().unwrap_or(0)
    })
}
