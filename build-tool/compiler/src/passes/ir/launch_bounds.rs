//! Passes `@launch_bounds` on to ptxas, which then fits a kernel's registers to them, and a constant `@block` and `@cluster` too.

use zigkernel_llvm_ir::{Attribute, Module};

use crate::interface::Term;
use crate::nvptx::is_kernel;
use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, context: &Context<'_>) -> Result {
    for function in module.definitions_mut().filter(|function| is_kernel(function)) {
        let Some(contract) = context.contract_of(function) else { continue };
        // An older GPU has no clusters, and so a kernel for it cannot count on them.
        if let Some(cluster) =
            contract.cluster.as_ref().filter(|_| context.arch.capability() >= (9, 0))
        {
            let sizes = Vec::from_iter(
                cluster.terms.iter().filter_map(Term::constant).map(|size| size.to_string()),
            );
            function.attributes.push(Attribute::text("nvvm.cluster_dim", &sizes.join(",")));
        }
        let Some(bounds) = contract.bounds else { continue };
        function.attributes.push(match contract.constant_block() {
            Some([x, y, z]) => Attribute::text("nvvm.reqntid", &format!("{x},{y},{z}")),
            None => Attribute::text("nvvm.maxntid", &bounds.threads.to_string()),
        });
        if let Some(blocks) = bounds.blocks {
            function.attributes.push(Attribute::text("nvvm.minctasm", &blocks.to_string()));
        }
    }
    Ok(())
}
