//! Refuses more parameters, constant memory or static shared memory than a GPU takes.

use std::collections::HashMap;

use zigkernel_ptx::{Arch, Edits, Function, Listing, Module, Space, Span, Variable};

use super::calls::{function_spans, names_reached};
use super::outline::{outline, total_size};
use crate::locate::Origin;
use crate::passes::context::Context;
use crate::passes::error::{Problem, Result, refuse};

const MOST_SHARED: u64 = 48 << 10;
const MOST_CONSTANT: u64 = 64 << 10;

/// The limit before sm_70, and before PTX 8.1.
pub(super) const MOST_PARAMS_AT_FIRST: u64 = 4096;
const MOST_PARAMS: u64 = 32_764;

pub(crate) fn run(ptx: &Listing<'_>, _: &mut Edits, context: &Context<'_>) -> Result {
    let module = outline(ptx, context)?;
    let kernels = module.functions.iter().filter(|function| function.is_kernel);
    let params = kernels.filter_map(|kernel| too_many_params(kernel, context.arch));
    refuse(params.chain(too_much_constant(module)).chain(too_much_shared(ptx, module)))
}

fn too_many_params(kernel: &Function<'_>, arch: Arch) -> Option<Problem> {
    let most = if arch.capability() < (7, 0) { MOST_PARAMS_AT_FIRST } else { MOST_PARAMS };
    let size = total_size(&kernel.params);
    if size <= most {
        return None;
    }
    Some(Problem::new(
        Origin::Declaration(kernel.name.to_owned()),
        format!("the parameters of `{}` take {size} bytes, and the limit is {most}", kernel.name),
        "pass the large parameters by pointer",
    ))
}

fn too_much_constant(module: &Module<'_>) -> Option<Problem> {
    let constants: Vec<_> =
        module.variables.iter().filter(|each| each.space == Space::Const).collect();
    let (size, largest) = beyond(MOST_CONSTANT, &constants)?;
    Some(Problem::new(
        largest,
        format!("this file has {size} bytes of constant memory, and the limit is {MOST_CONSTANT}"),
        "take `addrspace(.constant)` off the large variables",
    ))
}

fn too_much_shared<'a>(ptx: &Listing<'a>, module: &Module<'a>) -> Vec<Problem> {
    let spans = function_spans(ptx);
    let inner: Vec<_> = spans.values().flat_map(|span| ptx.variables_in(span)).collect();
    let all = module.variables.iter().chain(&inner).filter(|each| each.space == Space::Shared);
    // Follow the calls only if the file as a whole exceeds the limit.
    if total_size(all) <= MOST_SHARED {
        return Vec::new();
    }

    let problem = |kernel: &Function<'a>| {
        let used = variables_used(kernel.name, ptx, module, &spans);
        let shared: Vec<_> = used.iter().filter(|each| each.space == Space::Shared).collect();
        let (size, largest) = beyond(MOST_SHARED, &shared)?;
        let name = kernel.name;
        Some(Problem::new(
            largest,
            format!(
                "`{name}` has {size} bytes of static shared memory, and the limit is {MOST_SHARED}"
            ),
            "for more, use `shared_mem.dynamicShared` or an `extern var` in shared memory, with `@shared_bytes` or `.shared_bytes(n)`",
        ))
    };
    module.functions.iter().filter(|function| function.is_kernel).filter_map(problem).collect()
}

/// The variables that a kernel and the functions that it calls declare or name.
fn variables_used<'a>(
    kernel: &'a str,
    ptx: &Listing<'a>,
    module: &Module<'a>,
    function_spans: &HashMap<&str, Span>,
) -> Vec<Variable<'a>> {
    let names = names_reached(kernel, ptx, function_spans);
    let spans = names.iter().filter_map(|name| function_spans.get(name));
    let mut variables = Vec::from_iter(spans.flat_map(|span| ptx.variables_in(span)));
    variables.extend(module.variables.iter().filter(|each| names.contains(each.name)).cloned());
    variables
}

/// The size of `variables` and the largest of them, if they take more than `limit`.
fn beyond(limit: u64, variables: &[&Variable<'_>]) -> Option<(u64, Origin)> {
    let size = total_size(variables.iter().copied());
    let largest = variables.iter().max_by_key(|variable| variable.size())?;
    (size > limit).then(|| (size, Origin::Declaration(largest.name.to_owned())))
}
