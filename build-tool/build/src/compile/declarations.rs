//! Refuses the declarations that a GPU cannot have, and that LLVM would get wrong or abort on.

use super::blame::Blame;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::interface::check_symbol;
use crate::ir::Global;

pub(super) fn check(blame: Blame<'_>) -> Result<()> {
    let refusal = |global: &Global| {
        let name = global.name();
        let name = name.rsplit('.').next().unwrap_or_default();
        let error = if global.is_shared() && global.has_value() {
            Diagnostic::error(format!(
                "`{name}` is in shared memory, which cannot have an initial value"
            ))
            .help("declare it as `undefined`, and have the block write it before a barrier")
        } else if global.definition.split(' ').any(|word| word.starts_with("thread_local")) {
            Diagnostic::error(format!("`{name}` is `threadlocal`, and a GPU has no such variables"))
                .help("make it a local variable of the kernel, and pass a pointer to it")
        } else if global.definition.split(' ').any(|word| word == "addrspace(5)") {
            Diagnostic::error(format!(
                "`{name}` is in local memory, which exists only within a function"
            ))
            .help("make it a local variable of the kernel, and pass a pointer to it")
        } else {
            return None;
        };
        Some(Err(blame.place(error, blame.global(global)).into()))
    };
    let exported = blame.module.functions.iter().filter(|function| {
        function.body.is_some()
            && !function.prefix.iter().any(|word| word == "internal" || word == "private")
    });
    let misnamed = exported.map(|function| {
        Ok(check_symbol("function", &function.name())
            .map_err(|error| blame.place(error, blame.function(function)))?)
    });
    Error::gather(blame.module.globals.iter().filter_map(refusal).chain(misnamed)).map(drop)
}
