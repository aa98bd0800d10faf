//! Names a family such as `sm_100f` as the target, in place of the GPU that stood in for it in LLVM.

use zigkernel_ptx::{Edits, Listing};

use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(ptx: &Listing<'_>, edits: &mut Edits, context: &Context<'_>) -> Result {
    let target =
        ptx.argument_of("target").ok_or_else(|| PassError::unexpected("PTX with no target"))?;
    let wanted = context.arch.to_string();
    if ptx.text()[target.clone()] != wanted {
        edits.replace(target, wanted);
    }
    Ok(())
}
