//! Passes `@launch_bounds` on to ptxas, which then fits a kernel's registers to them.

use crate::interface::Interface;
use crate::ir::Module;

pub(super) fn run(module: &mut Module, interface: &Interface) {
    for function in module.functions.iter_mut().filter(|function| function.is_kernel()) {
        let name = function.name();
        let kernel = interface.kernels.iter().find(|kernel| kernel.symbol == name);
        let Some(bounds) = kernel.and_then(|kernel| kernel.contract.bounds) else { continue };
        function.add_attribute(&format!("\"nvvm.maxntid\"=\"{}\"", bounds.threads));
        if let Some(blocks) = bounds.blocks {
            function.add_attribute(&format!("\"nvvm.minctasm\"=\"{blocks}\""));
        }
    }
}
