//! The routines of the device library that passes call, as IR. Those that a pass asks for are compiled
//! together, and kept in the cache.

use std::collections::BTreeSet;

use zigkernel_llvm_ir::{
    Attribute, Attributes, Function, Linkage, Module, Name, Part, Symbol, TypeName, Walk,
};

use crate::diagnostic::{Diagnostic, Result};
use crate::environment::Environment;
use crate::files::{read, write_atomically};
use crate::key::Key;
use crate::llvm::{self, Disassembler};
use crate::process::error_output;
use crate::reserved::ROUTINES;
use crate::settings::Float;
use crate::{nvptx, zig};

/// A module that defines `symbols`, and can be merged into any other.
pub(crate) fn definitions(
    environment: &dyn Environment,
    float: Float,
    symbols: &BTreeSet<Symbol>,
) -> Result<Module> {
    let names: Vec<_> = symbols.iter().map(|symbol| symbol.0.to_text()).collect();
    let root = format!(
        "pub const zigkernel_deterministic = {};\n\
         comptime {{ @import(\"routines\").provide(&.{{ \"{}\" }}); }}\n",
        float == Float::Deterministic,
        names.join("\", \"")
    );
    let make = || {
        let library = into_library(llvm::parse(&compile(environment, &root)?)?);
        if symbols.iter().any(|symbol| library.function(symbol).is_none()) {
            return Err(zig::did_nothing(environment).into());
        }
        Ok(library.to_string())
    };
    llvm::parse(&environment.cached(Key::of(&root), &make)?)
}

fn compile(environment: &dyn Environment, root: &str) -> Result<String> {
    const BITCODE: &str = "routines.bc";
    let (_guard, folder) = environment.scratch()?;
    write_atomically(&folder.join("root.zig"), root.as_bytes())?;
    let routines = environment.device_library()?.with_file_name(zigkernel_device::ROUTINES);

    let flags = ["-target", "nvptx64-cuda", "-mcpu", "sm_75", "-OReleaseFast", "-fstrip"];
    let mut command = environment.zig_command()?;
    command.current_dir(&folder).arg("build-obj");
    command.args(flags).args(["--dep", "routines", "-Mroot=root.zig"]);
    command.args(flags).arg(format!("-Mroutines={routines}"));
    command.args(["-j1", "-fno-emit-bin", &format!("--verbose-llvm-bc={BITCODE}")]);
    command.args(environment.zig_cache_flags());
    if let Some(library) = environment.small_std() {
        command.args(["--zig-lib-dir", library.as_str()]);
    }

    let disassembler = Disassembler::start(environment)?;
    let output = environment.start(command)?.finish(&[])?;
    if !output.status.success() {
        let error = Diagnostic::error("Zig failed on zigkernel's own routines");
        return Err(error.note(error_output(&output)).into());
    }
    Ok(disassembler.read(&read(&folder.join(BITCODE))?)?.map_err(|error| {
        Diagnostic::bug(format_args!("LLVM cannot read zigkernel's own routines: {error}"))
    })?)
}

/// Renames the module's symbols so that they collide with no kernel file's, and drops the items
/// that are numbered per module.
fn into_library(mut module: Module) -> Module {
    let mut functions = std::mem::take(&mut module.functions);
    for function in &mut functions {
        make_standalone(function, &module);
    }
    let mut library =
        Module { types: module.types, globals: module.globals, functions, ..Module::default() };
    nvptx::renumber_constant_space(&mut library);
    library.walk(&mut |part| match part {
        Part::Symbol(symbol) if !ROUTINES.contains(symbol) && symbol.intrinsic().is_none() => {
            *symbol = ROUTINES.symbol(&symbol.0.to_text());
        }
        Part::TypeName(TypeName(name)) => *name = Name::new(&ROUTINES.name(&name.to_text())),
        _ => {}
    });
    library
}

/// Makes it private, and free of the module's attribute groups and metadata.
fn make_standalone(function: &mut Function, module: &Module) {
    if ROUTINES.contains(&function.symbol) {
        function.linkage = Some(Linkage::Internal);
    }
    let is_noinline = module.has_attribute(&function.attributes, "noinline");
    function.attributes = Attributes(vec![Attribute::keyword("nounwind")]);
    if is_noinline {
        function.attributes.push(Attribute::keyword("noinline"));
    }
    for instruction in function.instructions_mut() {
        instruction.attachments = Default::default();
        if let Some(call) = instruction.as_call_mut() {
            call.attributes.0.retain(|attribute| !matches!(attribute, Attribute::Group(_)));
        }
    }
}
