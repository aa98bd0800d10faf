//! How much a GPU takes of parameters, constant memory and static shared memory.

use std::collections::BTreeSet;

use zigkernel_ptx::{Arch, Function, Module, Operand, Space, Statement, Variable, Version};

use super::objection::{Culprit, Objection, object};
use super::ptx_text::{declarations_alone, shared_declarations};

const MOST_SHARED: u64 = 48 << 10;
const MOST_CONSTANT: u64 = 64 << 10;
/// Before PTX 8.1, and with it on sm_70 or later.
const MOST_PARAMS: [u64; 2] = [4096, 32_764];

/// The size of variables that are placed one after another.
fn total_size<'a>(variables: impl IntoIterator<Item = &'a Variable<'a>>) -> u64 {
    variables.into_iter().fold(0, |end: u64, variable| {
        end.next_multiple_of(variable.alignment().into()) + variable.size().unwrap_or(0)
    })
}

pub(super) fn parameter_version(
    kernel: &Function<'_>,
    arch: Arch,
) -> Result<Version, Box<Objection>> {
    let (size, most) =
        (total_size(&kernel.params), MOST_PARAMS[usize::from(arch.capability().0 >= 7)]);
    if size <= most {
        return Ok(if size > MOST_PARAMS[0] { (8, 1) } else { (1, 0) });
    }
    let cause =
        format!("the parameters of `{}` take {size} bytes, and the limit is {most}", kernel.name);
    Err(Box::new(object(
        Culprit::Function(kernel.name.to_owned()),
        cause,
        "pass the large ones by pointer",
    )))
}

pub(super) fn too_much_constant(module: &Module<'_>) -> Option<Objection> {
    let constants = || module.variables.iter().filter(|variable| variable.space == Space::Const);
    let (size, largest) =
        (total_size(constants()), constants().max_by_key(|variable| variable.size())?);
    (size > MOST_CONSTANT).then(|| {
        let cause = format!(
            "this file has {size} bytes of constant memory, and the limit is {MOST_CONSTANT}"
        );
        object(
            Culprit::Global(largest.name.replace("_$_", ".")),
            cause,
            "take `addrspace(.constant)` off the large ones",
        )
    })
}

pub(super) fn too_much_shared(ptx: &str) -> Vec<Objection> {
    // Only a file with that much in all needs its bodies parsed.
    let declarations = declarations_alone(shared_declarations(ptx));
    let is_large = zigkernel_ptx::parse_outline(&declarations)
        .is_ok_and(|all| total_size(&all.variables) > MOST_SHARED);
    let Some(Ok(module)) = is_large.then(|| zigkernel_ptx::parse(ptx)) else { return Vec::new() };

    let objection = |kernel: &Function<'_>| {
        let shared = shared_variables(&module, kernel);
        let (size, largest) = (
            total_size(shared.iter().copied()),
            shared.iter().max_by_key(|variable| variable.size())?,
        );
        (size > MOST_SHARED).then(|| {
            let cause = format!("`{}` has {size} bytes of static shared memory, and the limit is {MOST_SHARED}", kernel.name);
            let fix = "for more, declare an `extern var` in shared memory and launch with `.shared_bytes(n)`";
            object(Culprit::Global(largest.name.replace("_$_", ".")), cause, fix)
        })
    };
    module.functions.iter().filter(|function| function.is_kernel).filter_map(objection).collect()
}

/// Those that a kernel and the functions that it calls declare or name.
fn shared_variables<'m, 'a>(
    module: &'m Module<'a>,
    kernel: &'m Function<'a>,
) -> Vec<&'m Variable<'a>> {
    let (mut variables, mut names) = (Vec::new(), BTreeSet::new());
    let mut pending = Vec::from_iter(kernel.body.iter().flatten());
    while let Some(statement) = pending.pop() {
        match statement {
            Statement::Variable(variable) => variables.push(variable),
            Statement::Scope(statements) => pending.extend(statements),
            Statement::Instruction(instruction) => {
                for name in instruction
                    .operands
                    .iter()
                    .filter_map(base_name)
                    .filter(|name| names.insert(*name))
                {
                    variables
                        .extend(module.variables.iter().filter(|variable| variable.name == name));
                    pending.extend(
                        module
                            .functions
                            .iter()
                            .filter(|f| f.name == name)
                            .flat_map(|f| f.body.iter().flatten()),
                    );
                }
            }
            _ => {}
        }
    }
    variables.retain(|variable| variable.space == Space::Shared);
    variables
}

fn base_name<'a>(operand: &Operand<'a>) -> Option<&'a str> {
    match operand {
        Operand::Name(name) => Some(name),
        Operand::Offset(base, _) => base_name(base),
        Operand::Address(parts) => base_name(parts.first()?),
        _ => None,
    }
}
