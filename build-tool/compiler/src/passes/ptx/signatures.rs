//! Checks the interface against the PTX's own declarations.
//!
//! The driver copies as many bytes as the PTX declares from each argument, unchecked, so a launcher
//! that disagreed with it would read past its arguments.

use zigkernel_ptx::{Edits, Function, Listing, Module, Variable};

use super::outline::outline;
use crate::diagnostic::Diagnostic;
use crate::interface::{Data, Interface, Kernel, Passing, Types};
use crate::locate::Origin;
use crate::passes::context::Context;
use crate::passes::error::{Problem, Result, refuse};

pub(crate) fn run(ptx: &Listing<'_>, _: &mut Edits, context: &Context<'_>) -> Result {
    refuse(differences(context.interface, outline(ptx, context)?))
}

fn differences(interface: &Interface, module: &Module<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut report = |symbol: &str, difference: &str| {
        let message = format!("the PTX of `{symbol}` does not match its declaration: {difference}");
        let origin = Origin::Declaration(symbol.to_owned());
        problems.push(Problem { error: Diagnostic::bug(message), origin });
    };
    for kernel in &interface.kernels {
        let entry = module.functions.iter().find(|f| f.is_kernel && f.name == kernel.symbol);
        if let Some(difference) = mismatch(kernel, entry, &interface.types) {
            report(&kernel.symbol, &difference);
        }
    }
    for global in &interface.globals {
        let variable = module.variables.iter().find(|variable| variable.name == global.symbol);
        if variable.and_then(Variable::size) != Some(interface.types.size(&global.data)) {
            report(&global.symbol, "it has no variable of the right size");
        }
    }
    problems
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
    use super::*;
    use crate::interface::{Buffer, Extent, Param};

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
            let problems = differences(&interface, &zigkernel_ptx::parse_outline(&ptx).unwrap());
            problems.into_iter().next().map_or(Ok(()), |problem| Err(problem.error.message))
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
