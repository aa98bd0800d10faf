//! The conditions that rule out `@safe`.

use super::names::Names;
use crate::diagnostic::Diagnostic;
use crate::interface::{Buffer, Contract, Extent, Global, Passing, Term};

pub(super) fn obstacles(
    contract: &Contract,
    names: Names<'_>,
    globals: &[Global],
) -> Vec<Diagnostic> {
    let refuse =
        |cause: String| Diagnostic::error(format!("this kernel cannot be `@safe`: {cause}"));
    let params = names.params.iter().enumerate().filter_map(|(index, param)| {
        // The kernel cannot use a parameter that has no name.
        let name = param.name.as_ref()?;
        match param.passing {
            ref passing if names.types.hides_pointer(passing.data()) => Some(
                refuse(format!("`{name}` hides a pointer, which no launch can check"))
                    .help("pass the pointer as a parameter of its own, or remove `@safe`"),
            ),
            Passing::Buffer(Buffer { has_sentinel: true, .. }) => Some(
                refuse(format!("no launch can check the sentinel of `{name}`"))
                    .help("use a plain slice, or remove `@safe`"),
            ),
            Passing::Buffer(Buffer { extent: Extent::Unknown, .. })
                if !contract.mentions(&Term::Len(index)) =>
            {
                Some(refuse(format!("nothing says how long `{name}` must be")).help(format!(
                    "add a line such as `@requires {name}.len >= n`, or make it a slice"
                )))
            }
            _ => None,
        }
    });
    let globals =
        globals.iter().filter(|global| names.types.hides_pointer(&global.data)).map(|global| {
            refuse(format!(
                "the global `{}` hides a pointer, which safe code could set",
                global.symbol
            ))
            .help("move the kernel to another file, or remove `@safe`")
        });
    params.chain(globals).collect()
}
