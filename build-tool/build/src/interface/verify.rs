//! Checks the interface against the PTX's own declarations.
//!
//! The driver copies as many bytes as the PTX declares from each argument, unchecked, so a launcher
//! that disagreed with it would read past its arguments.

use camino::Utf8Path;
use zigkernel_ptx::{Function, Variable};

use super::{Data, Interface, Kernel, Passing, Types};
use crate::diagnostic::{Diagnostic, Error, Result};

pub(crate) fn verify(interface: &Interface, ptx: &str, file: &Utf8Path) -> Result<()> {
    let module = zigkernel_ptx::parse_outline(ptx).map_err(|error| {
        Diagnostic::bug(format_args!("the PTX of {file} is not valid: {error}"))
    })?;
    let kernels = interface.kernels.iter().map(|kernel| {
        let entry = module.functions.iter().find(|f| f.is_kernel && f.name == kernel.symbol);
        mismatch(kernel, entry, &interface.types).map_or(Ok(()), |problem| {
            Err(Diagnostic::bug(format_args!(
                "the PTX of `{}` in {file} does not match its signature: {problem}",
                kernel.symbol
            )))
        })
    });
    let globals = interface.globals.iter().map(|global| {
        let variable = module.variables.iter().find(|variable| variable.name == global.symbol);
        if variable.and_then(Variable::size) == Some(interface.types.size(&global.data)) {
            return Ok(());
        }
        Err(Diagnostic::bug(format_args!(
            "the PTX of {file} has no `{}` of the right size",
            global.symbol
        )))
    });
    Error::gather(kernels.chain(globals).map(|result| result.map_err(Error::from))).map(drop)
}

fn mismatch(kernel: &Kernel, entry: Option<&Function<'_>>, types: &Types) -> Option<String> {
    let Some(entry) = entry else { return Some("it has no entry".to_owned()) };
    if entry.params.len() != kernel.params.len() {
        return Some(format!(
            "it has {} parameters, not {}",
            entry.params.len(),
            kernel.params.len()
        ));
    }
    let (param, _) = kernel
        .params
        .iter()
        .zip(&entry.params)
        .find(|(ours, theirs)| !agree(&ours.passing, theirs, types))?;
    Some(format!("`{}` has another size or kind there", param.label()))
}

fn agree(ours: &Passing, theirs: &Variable<'_>, types: &Types) -> bool {
    let is_float = matches!(ours, Passing::Value(Data::Float { .. }));
    // An array of bytes stands for any type that PTX has no name for.
    theirs.size() == Some(ours.size(types))
        && (!theirs.dimensions.is_empty() || theirs.ty.is_float() == is_float)
}

#[cfg(test)]
mod tests {
    use super::super::{Buffer, Extent, Param};
    use super::*;

    #[test]
    fn any_difference_from_the_param_list_is_an_error() {
        let param = |name: &str, passing| Param {
            name: Some(name.into()),
            doc: String::new(),
            zig_type: String::new(),
            passing,
        };
        let slice = Passing::Buffer(Buffer {
            element: Data::Bool,
            extent: Extent::Counted,
            align: 1,
            writable: true,
            optional: false,
            has_sentinel: false,
        });
        let params = vec![param("a", Passing::Value(Data::Float { bits: 32 })), param("x", slice)];
        let interface = Interface {
            kernels: vec![Kernel { symbol: "k".into(), params, ..Kernel::default() }],
            ..Interface::default()
        };
        let check = |entry: &str| {
            let ptx = format!(
                ".version 7.0 .target sm_80 .address_size 64 .visible .entry {entry} {{ ret; }}"
            );
            verify(&interface, &ptx, "k.zig".into()).map_err(|error| error.to_string())
        };

        assert_eq!(check("k(.param .f32 a, .param .align 8 .b8 x[16])"), Ok(()));
        for (entry, expected) in [
            ("other(.param .f32 a, .param .align 8 .b8 x[16])", "it has no entry"),
            ("k(.param .f32 a)", "it has 1 parameters, not 2"),
            ("k(.param .u32 a, .param .align 8 .b8 x[16])", "`a` has another size or kind"),
            ("k(.param .f32 a, .param .u64 x)", "`x` has another size or kind"),
        ] {
            assert!(check(entry).unwrap_err().contains(expected), "{entry}");
        }
    }
}
