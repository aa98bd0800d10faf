//! Makes `addrspace(.constant)` work.
//!
//! Zig gives it the number 2, on which LLVM aborts; NVPTX has it at 4. An `extern const` there
//! becomes a definition, since nothing else would be linked in, and LLVM is told that the host may
//! change it.

use crate::interface::Interface;
use crate::ir::{Global, Module, replace_token};

/// Where staging leaves the value of an `export const`.
pub(crate) fn initial_value_symbol(global: &str) -> String {
    format!("zigkernel.initial.{global}")
}

pub(super) fn run(module: &mut Module, interface: &Interface) {
    module.texts_mut().for_each(|text| replace_token(text, "addrspace(2)", "addrspace(4)"));

    for shared in interface.globals.iter().filter(|global| global.is_constant_memory) {
        module.globals.retain(|global| global.name() != shared.symbol);
        let symbol = initial_value_symbol(&shared.symbol);
        let initial = module.globals.extract_if(.., |global| global.name() == symbol).next();
        let value =
            match initial.as_ref().and_then(|initial| initial.definition.split_once("constant ")) {
                Some((_, value)) => value.to_owned(),
                None => format!(
                    "[{} x i8] zeroinitializer, align {}",
                    interface.types.size(&shared.data),
                    shared.align
                ),
            };
        let definition = format!("addrspace(4) externally_initialized constant {value}");
        module.globals.push(Global { symbol: shared.symbol.clone(), definition, debug: None });
    }
}
