//! The header, variables and signatures.

use super::names::{Names, Symbol};
use super::operands::Checked;
use crate::availability::{first_version_for, is_version};
use crate::syntax::KNOWN_VERSION;
use crate::syntax::{Function, Linkage, Module, Operand, Variable};
use crate::types::{Space, Type};

/// Where a variable is declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Module,
    Signature,
    Body,
}

pub(super) fn header(module: &Module<'_>) -> Checked {
    let (arch, (major, minor)) = (module.arch, module.version);
    let options = ["debug", "texmode_unified", "texmode_independent"];
    if let Some(option) = module.target_options.iter().find(|option| !options.contains(option)) {
        return Err(format!("`{option}` is not an option of .target"));
    }
    match first_version_for(arch) {
        _ if module.version > KNOWN_VERSION => Ok(()),
        _ if !is_version(module.version) => Err(format!("PTX has no .version {major}.{minor}")),
        None => Err(format!("there is no .target {arch}")),
        Some(first) if first > module.version => {
            Err(format!(".target {arch} needs .version {}.{} or later", first.0, first.1))
        }
        Some(_) => Ok(()),
    }
}

pub(super) fn variable(variable: &Variable<'_>, level: Level, names: &Names<'_, '_>) -> Checked {
    let Variable { space, ty, linkage, dimensions, initializer, .. } = variable;
    let is_in_memory = matches!(space, Space::Global | Space::Const | Space::Shared);
    let may_be_open =
        *linkage == Linkage::Extern || initializer.is_some() || level == Level::Signature;
    let problem = match (level, space) {
        (Level::Module, _) if !is_in_memory => "cannot be declared outside a function",
        (Level::Signature, _) if !matches!(space, Space::Reg | Space::Param) => {
            "must be `.param` or `.reg`"
        }
        _ if *ty == Type::Pred && (*space != Space::Reg || variable.vector_len > 1) => {
            "is a predicate, which only a plain register can be"
        }
        _ if matches!(ty, Type::Bf16 | Type::Bf16x2 | Type::F32x2 | Type::U16x2 | Type::S16x2) => {
            "has a type that is valid only in instructions"
        }
        _ if ty.bits() * variable.vector_len > 128 => "is a vector of more than 128 bits",
        (_, Space::Reg) if !dimensions.is_empty() => "is an array, which a register cannot be",
        _ if variable.count.is_some() && (!dimensions.is_empty() || initializer.is_some()) => {
            "stands for several variables, so it cannot be an array or have an initial value"
        }
        _ if !may_be_open && dimensions.iter().any(|len| matches!(len, None | Some(0))) => {
            "has no size"
        }
        _ if dimensions.iter().skip(1).any(Option::is_none) => "has no size",
        _ => match initializer {
            None => return Ok(()),
            Some(_)
                if !matches!(space, Space::Global | Space::Const)
                    || *linkage == Linkage::Extern =>
            {
                "cannot have an initial value"
            }
            Some(value) if fits(value, variable, 0, names) => return Ok(()),
            Some(_) => "has an initial value that does not fit it",
        },
    };
    Err(format!("`{}` {problem}", variable.name))
}

/// `depth` counts the braces around `value`.
fn fits(value: &Operand<'_>, variable: &Variable<'_>, depth: usize, names: &Names<'_, '_>) -> bool {
    let vector = (variable.vector_len > 1).then_some(Some(variable.vector_len.into()));
    let len = variable.dimensions.iter().copied().chain(vector).nth(depth);
    let ty = variable.ty;
    match (value, len) {
        (Operand::Vector(parts), Some(len)) => {
            len.is_none_or(|len| parts.len() as u64 <= len)
                && parts.iter().all(|part| fits(part, variable, depth + 1, names))
        }
        (_, Some(_)) => false,
        (Operand::Int(_), _) => !ty.is_float(),
        (Operand::F32(_) | Operand::F64(_), _) => {
            matches!(ty, Type::F32 | Type::F64 | Type::B32 | Type::B64)
        }
        (Operand::Mask(_, inner), _) => {
            matches!(**inner, Operand::Int(_)) || is_address(inner, names)
        }
        _ => !ty.is_float() && ty.bits() >= 32 && is_address(value, names),
    }
}

fn is_address(value: &Operand<'_>, names: &Names<'_, '_>) -> bool {
    match value {
        Operand::Offset(base, _) => is_address(base, names),
        Operand::Name(name) | Operand::Generic(name) => matches!(
            names.find(name),
            Some(
                Symbol::Function(_)
                    | Symbol::Variable(Variable { space: Space::Global | Space::Const, .. })
            )
        ),
        _ => false,
    }
}

pub(super) fn signature(function: &Function<'_>) -> Checked {
    let has = |wanted| function.directives.iter().any(|&(name, _)| name == wanted);
    for (name, numbers) in &function.directives {
        let counts = match (*name, function.is_kernel) {
            ("maxntid" | "reqntid" | "reqnctapercluster", true) => 1..=3,
            ("maxnreg" | "minnctapersm" | "maxclusterrank", true) => 1..=1,
            ("explicitcluster" | "blocksareclusters", true) | ("noreturn", false) => 0..=0,
            ("abi_preserve" | "abi_preserve_control", false) => 1..=1,
            _ => return Err(format!("`{}` cannot have `.{name}`", function.name)),
        };
        if !counts.contains(&numbers.len()) || function.is_kernel && numbers.contains(&0) {
            return Err(format!("`.{name}` cannot have these numbers"));
        }
    }
    let problem = if has("maxntid") && has("reqntid") {
        "has both `.maxntid` and `.reqntid`"
    } else if !function.returns.is_empty() && (function.is_kernel || has("noreturn")) {
        "cannot return a value"
    } else if function.is_kernel && function.params.iter().any(|param| param.space != Space::Param)
    {
        "is a kernel, whose parameters must be `.param`"
    } else if function.linkage == Linkage::Extern && function.body.is_some() {
        "is `.extern`, and cannot have a body"
    } else {
        return Ok(());
    };
    Err(format!("`{}` {problem}", function.name))
}

/// Whether a function's two declarations say the same.
pub(super) fn agree(first: &Function<'_>, second: &Function<'_>) -> bool {
    let shapes = |variables: &[Variable<'_>]| {
        Vec::from_iter(
            variables.iter().map(|each| (each.space, each.ty, each.size(), each.alignment())),
        )
    };
    first.is_kernel == second.is_kernel
        && shapes(&first.params) == shapes(&second.params)
        && shapes(&first.returns) == shapes(&second.returns)
}
