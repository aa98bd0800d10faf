//! Finds, at their Zig lines, the instructions and variables for which a driver would reject the PTX.

use std::collections::HashSet;

use zigkernel_ptx::{
    Edits, Linkage, ListedInstruction, Listing, Module, Operand, Space, Variable, introduction,
};

use super::outline::outline;
use crate::locate::Origin;
use crate::passes::context::Context;
use crate::passes::error::{Problem, Result, refuse};

pub(crate) fn run(ptx: &Listing<'_>, _: &mut Edits, context: &Context<'_>) -> Result {
    let module = outline(ptx, context)?;
    let instructions = ptx.instructions().iter().filter_map(|each| too_new(each, ptx, context));
    let variables = module.variables.iter().filter_map(undefined_variable);
    refuse(instructions.chain(variables).chain(stored_shared_addresses(ptx, module)))
}

fn too_new(
    instruction: &ListedInstruction<'_>,
    ptx: &Listing<'_>,
    context: &Context<'_>,
) -> Option<Problem> {
    let (arch, (_, oldest)) =
        (context.arch, introduction(instruction.opcode, &instruction.modifiers));
    if oldest.capability() <= arch.capability() {
        return None;
    }
    Some(Problem::new(
        context.origin_of_line(ptx, instruction.line),
        format!("`{instruction}` needs {oldest}, but the file is built for {arch}"),
        format!("set `arch` to [\"{oldest}\"] for the package or for this file"),
    ))
}

fn undefined_variable(variable: &Variable<'_>) -> Option<Problem> {
    if variable.linkage != Linkage::Extern || variable.space == Space::Shared {
        return None;
    }
    Some(Problem::new(
        Origin::Use(variable.name.to_owned()),
        format!("this uses the variable `{}`, which nothing defines", variable.name),
        "declare it as `export var`, or as `extern const` with `addrspace(.constant)`",
    ))
}

fn stored_shared_addresses(ptx: &Listing<'_>, module: &Module<'_>) -> Vec<Problem> {
    // LLVM declares a variable inside the one function that uses it.
    let inner: Vec<_> = ptx.functions().flat_map(|(_, span)| ptx.variables_in(&span)).collect();
    let shared = module.variables.iter().chain(&inner).filter(|each| each.space == Space::Shared);
    let shared: HashSet<_> = shared.map(|variable| variable.name).collect();

    let holds_address = |variable: &&Variable<'_>| {
        variable.initializer.as_ref().is_some_and(|value| mentions_any(value, &shared))
    };
    let problem = |variable: &Variable<'_>| {
        Problem::new(
            Origin::Use(variable.name.to_owned()),
            "this reads a constant that holds an address in shared memory, but such addresses exist only at run time",
            "choose the array with `if` or `switch`, or make them the rows of one array",
        )
    };
    module.variables.iter().filter(holds_address).map(problem).collect()
}

fn mentions_any(value: &Operand<'_>, names: &HashSet<&str>) -> bool {
    match value {
        Operand::Name(name) | Operand::Generic(name) => names.contains(name),
        Operand::Offset(inner, _) | Operand::Mask(_, inner) => mentions_any(inner, names),
        Operand::Vector(parts) => parts.iter().any(|part| mentions_any(part, names)),
        _ => false,
    }
}
