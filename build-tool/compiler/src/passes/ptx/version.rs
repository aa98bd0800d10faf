//! Raises the version of the PTX to what its instructions and parameters need.

use zigkernel_ptx::{Edits, Function, Listing, Type, Version};

use super::capacity::MOST_PARAMS_AT_FIRST;
use super::outline::{outline, total_size};
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(ptx: &Listing<'_>, edits: &mut Edits, context: &Context<'_>) -> Result {
    let module = outline(ptx, context)?;
    let instructions = ptx.instructions().iter().map(|each| ptx.version_for(each));
    let needed = instructions.chain(module.functions.iter().filter_map(for_parameters)).max();
    if let Some((major, minor)) = needed.filter(|&needed| needed > module.version) {
        let number =
            ptx.argument_of("version").ok_or_else(|| PassError::unexpected("no version"))?;
        edits.replace(number, format!("{major}.{minor}"));
    }
    Ok(())
}

fn for_parameters(function: &Function<'_>) -> Option<Version> {
    if function.params.iter().chain(&function.returns).any(|param| param.ty == Type::B128) {
        Some((8, 3))
    } else if function.is_kernel && total_size(&function.params) > MOST_PARAMS_AT_FIRST {
        Some((8, 1))
    } else {
        None
    }
}
