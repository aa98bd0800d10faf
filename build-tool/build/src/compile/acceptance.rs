//! Finds, at their Zig lines, the things for which a driver would reject the PTX, and raises its
//! version to what it needs.

use std::collections::BTreeSet;

use camino::Utf8Path;
use zigkernel_ptx::{
    Arch, Function, Linkage, Module, Operand, Space, Statement, Type, Variable, Version,
};

use super::blame::Blame;
use super::ptx_text::{instructions, shared_names, source_of};
use crate::diagnostic::{Diagnostic, Location};

/// The functions that the driver links in.
const SUPPLIED: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

const MOST_SHARED: u64 = 48 << 10;
const MOST_CONSTANT: u64 = 64 << 10;
/// Before PTX 8.1, and with it on sm_70 or later.
const MOST_PARAMS: [u64; 2] = [4096, 32_764];

/// An error, and how to find its place once the IR is at hand.
pub(super) struct Objection {
    error: Diagnostic,
    culprit: Culprit,
}

enum Culprit {
    Place(Option<Location>),
    Use(String),
    Function(String),
    Global(String),
}

impl Objection {
    pub(super) fn locate(self, blame: Blame<'_>) -> Diagnostic {
        let module = blame.module;
        let location = match self.culprit {
            Culprit::Place(location) => location,
            Culprit::Use(name) => blame.use_of(&name),
            Culprit::Function(name) => {
                module.functions.iter().find(|f| f.name() == name).and_then(|f| blame.function(f))
            }
            Culprit::Global(name) => {
                module.globals.iter().find(|g| g.name() == name).and_then(|g| blame.global(g))
            }
        };
        blame.place(self.error, location)
    }
}

fn object(culprit: Culprit, cause: String, fix: impl Into<String>) -> Objection {
    Objection { error: Diagnostic::error(cause).help(fix), culprit }
}

pub(super) fn accept(ptx: &str, arch: Arch, root: &Utf8Path) -> Result<String, Vec<Objection>> {
    let undefined: Vec<_> = ptx.lines().filter_map(undefined_function).collect();
    if !undefined.is_empty() {
        return Err(undefined);
    }
    let module = zigkernel_ptx::parse_outline(ptx).map_err(|error| {
        let place = Culprit::Place(source_of(ptx, error.line as usize, root));
        let cause = format!("this compiles to PTX that is not valid: {}", error.message);
        vec![object(place, cause, "check the braces of any inline PTX")]
    })?;

    let (mut version, mut objections) = (module.version, Vec::new());
    for (line, opcode, modifiers) in instructions(ptx) {
        let (since, oldest) = zigkernel_ptx::introduction(opcode, &modifiers);
        version = version.max(since);
        if oldest.capability() > arch.capability() {
            let cause = format!(
                "`{opcode}.{}` needs {oldest}, but the file is built for {arch}",
                modifiers.join(".")
            );
            let fix = format!("set `arch` to [\"{oldest}\"] for the package or for this file");
            objections.push(object(Culprit::Place(source_of(ptx, line, root)), cause, fix));
        }
    }
    if module
        .functions
        .iter()
        .flat_map(|f| f.params.iter().chain(&f.returns))
        .any(|param| param.ty == Type::B128)
    {
        version = version.max((8, 3));
    }
    for kernel in module.functions.iter().filter(|function| function.is_kernel) {
        match parameter_version(kernel, arch) {
            Ok(needed) => version = version.max(needed),
            Err(objection) => objections.push(*objection),
        }
    }
    objections.extend(module.variables.iter().filter_map(undefined_variable));
    objections.extend(stored_shared_addresses(ptx));
    objections.extend(too_much_constant(&module));
    objections.extend(too_much_shared(ptx));
    if !objections.is_empty() {
        return Err(objections);
    }
    let directive = |(major, minor): Version| format!("\n.version {major}.{minor}\n");
    Ok(ptx.replacen(&directive(module.version), &directive(version), 1))
}

/// A misspelt intrinsic's name is not even PTX, so this looks at the text.
fn undefined_function(line: &str) -> Option<Objection> {
    let name = line
        .strip_prefix(".extern .func")?
        .trim_end_matches(['(', ')', ';'])
        .rsplit([' ', ')'])
        .next()?;
    let is_wide_float = name.starts_with("__")
        && (name.contains("tf") || name.contains("xf") || name.ends_with('x'))
        || name.ends_with("f128");
    let (cause, fix) = match name {
        _ if SUPPLIED.contains(&name) => return None,
        _ if name.starts_with("llvm.") => (
            format!("LLVM has no intrinsic `{name}`"),
            "check its spelling against LLVM's NVPTX guide",
        ),
        _ if is_wide_float => {
            ("a GPU has no arithmetic on `f80` or `f128`".to_owned(), "use `f64`")
        }
        _ => (
            format!("this calls `{name}`, which nothing defines"),
            "no C library is linked in; write the function in Zig, or check its spelling",
        ),
    };
    Some(object(Culprit::Use(name.to_owned()), cause, fix))
}

fn undefined_variable(variable: &Variable<'_>) -> Option<Objection> {
    (variable.linkage == Linkage::Extern && variable.space != Space::Shared).then(|| {
        let cause = format!("this uses the variable `{}`, which nothing defines", variable.name);
        let fix = "declare it as `export var`, or as `extern const` with `addrspace(.constant)`";
        object(Culprit::Use(variable.name.to_owned()), cause, fix)
    })
}

fn stored_shared_addresses(ptx: &str) -> impl Iterator<Item = Objection> {
    let shared: BTreeSet<_> = shared_names(ptx).collect();
    ptx.lines().filter_map(move |line| {
        let (declaration, value) = line.split_once(" = ")?;
        value.split(['{', '}', '(', ')', ' ', ',', '+', ';']).find(|word| shared.contains(word))?;
        let name = declaration.rsplit(' ').next()?.split('[').next()?;
        Some(object(
            Culprit::Use(name.replace("_$_", ".")),
            "this reads a constant that holds an address in shared memory, and only a running block has those".to_owned(),
            "choose the array with `if` or `switch`, or make them the rows of one array",
        ))
    })
}

/// The size of variables that are placed one after another.
fn total_size<'a>(variables: impl IntoIterator<Item = &'a Variable<'a>>) -> u64 {
    variables.into_iter().fold(0, |end: u64, variable| {
        end.next_multiple_of(variable.alignment().into()) + variable.size().unwrap_or(0)
    })
}

fn parameter_version(kernel: &Function<'_>, arch: Arch) -> Result<Version, Box<Objection>> {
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

fn too_much_constant(module: &Module<'_>) -> Option<Objection> {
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

fn too_much_shared(ptx: &str) -> Vec<Objection> {
    // Only a file with that much in all needs its bodies parsed.
    let declarations: String = ptx
        .lines()
        .filter(|line| line.trim_start().trim_start_matches(".visible ").starts_with(".shared "))
        .collect();
    let outline = format!(".version 1.0 .target sm_50 {declarations}");
    let is_large = zigkernel_ptx::parse_outline(&outline)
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
