//! One row of the table of passes.

use zigkernel_llvm_ir::Module;
use zigkernel_ptx::{Edits, Listing};

use super::context::Context;
use super::error::{PassError, Result};
use crate::settings::Float;

/// A pass, or a run of Zig or LLVM between passes.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub name: &'static str,
    /// Why the step is needed.
    pub reason: &'static str,
}

pub(crate) struct Pass<Run> {
    pub(crate) name: &'static str,
    pub(super) reason: &'static str,
    /// The values of `float` under which it runs.
    pub(super) floats: &'static [Float],
    pub(super) run: Run,
}

pub(crate) type IrPass = Pass<fn(&mut Module, &Context<'_>) -> Result>;
pub(crate) type PtxPass = Pass<fn(&Listing<'_>, &mut Edits, &Context<'_>) -> Result>;

impl<Run> Pass<Run> {
    pub(super) fn step(&self) -> Step {
        Step { name: self.name, reason: self.reason }
    }
}

impl IrPass {
    pub(crate) fn apply(&self, module: &mut Module, context: &Context<'_>) -> Result {
        if self.floats.contains(&context.float) { (self.run)(module, context) } else { Ok(()) }
    }
}

impl PtxPass {
    /// Gives the new text, if it differs.
    pub(crate) fn apply(&self, ptx: &Listing<'_>, context: &Context<'_>) -> Result<Option<String>> {
        let mut edits = Edits::default();
        if self.floats.contains(&context.float) {
            (self.run)(ptx, &mut edits, context)?;
        }
        if edits.is_empty() {
            return Ok(None);
        }
        let overlap = || PassError::unexpected(format_args!("edits of `{}` to overlap", self.name));
        edits.apply(ptx.text()).map(Some).ok_or_else(overlap)
    }
}
