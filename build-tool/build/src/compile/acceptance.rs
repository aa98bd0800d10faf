//! Finds, at their Zig lines, the things for which a driver would reject the PTX, and raises its
//! version to what it needs.

use std::collections::BTreeSet;

use camino::Utf8Path;
use zigkernel_ptx::{Arch, DRIVER_FUNCTIONS, Linkage, Space, Type, Variable, Version};

use super::capacity::{parameter_version, too_much_constant, too_much_shared};
use super::objection::{Culprit, Objection, object};
use super::ptx_text::{instructions, shared_names, source_of};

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
        _ if DRIVER_FUNCTIONS.contains(&name) => return None,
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
