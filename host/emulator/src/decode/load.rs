//! Decodes a whole module.

use std::collections::{BTreeSet, HashMap};

use zigkernel_ptx::{Arch, Listing, Module, Space, Statement, first_driver_for};

use super::error::LoadError;
use super::names::Symbol;
use super::scope::{ModuleScope, Request};
use super::{function, headers};
use crate::device;
use crate::program::{Program, SharedVariable};

/// Parses and decodes a module. `driver` is the CUDA version to emulate. `allocate` assigns each
/// variable its address in global memory.
pub(crate) fn load(
    text: &str,
    device: Arch,
    driver: (u32, u32),
    allocate: &mut dyn FnMut(Request) -> Option<u64>,
) -> Result<Program, LoadError> {
    let module = zigkernel_ptx::parse(text)?;
    check_header(&module, device, driver)?;
    let mut program = build(&module, device, allocate)?;
    program.ptx = text.into();
    for block in program.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        block.number = program.block_count;
        program.block_count += 1;
    }
    headers::move_to_callers(&mut program, &module);
    if program.functions.iter().any(|function| !function.is_kernel) {
        let recursions = Listing::read(text).recursions();
        for function in &mut program.functions {
            function.is_recursive = recursions.iter().any(|found| found.kernel == function.name);
        }
    }
    Ok(program)
}

pub(super) fn build<'a>(
    module: &Module<'a>,
    device: Arch,
    allocate: &'a mut dyn FnMut(Request) -> Option<u64>,
) -> Result<Program, LoadError> {
    zigkernel_ptx::validate(module)?;
    let files = module.files.iter().map(|(&number, name)| (number, name.as_str().into()));
    let mut scope = ModuleScope {
        program: Program {
            shared: vec![SharedVariable::default()],
            capability: module.arch.capability(),
            ..Program::default()
        },
        symbols: HashMap::new(),
        signatures: HashMap::new(),
        files: files.collect(),
        version: module.version,
        target: module.arch,
        device,
        uses_async_proxy: module
            .functions
            .iter()
            .filter_map(|f| f.body.as_deref())
            .any(uses_async_proxy),
        allocate,
    };
    let definitions: Vec<_> = module.functions.iter().filter(|f| f.body.is_some()).collect();
    for function in &module.functions {
        scope.symbols.insert(function.name, Symbol::Undefined);
        scope
            .signatures
            .insert(function.name, function.params.iter().map(|param| param.ty).collect());
    }
    for (index, function) in definitions.iter().enumerate() {
        scope.symbols.insert(function.name, Symbol::Function(index));
    }
    for variable in &module.variables {
        let symbol = scope.place(variable, Some(variable.name))?;
        scope.symbols.insert(variable.name, symbol);
    }
    let mut in_tables = BTreeSet::new();
    for variable in &module.variables {
        scope.initialize(variable, &scope.symbols[variable.name].clone(), &mut in_tables)?;
    }
    for function in &definitions {
        let mut built = function::build(&mut scope, function)?;
        built.callees.extend(&in_tables);
        scope.program.functions.push(built);
    }

    let mut program = scope.program;
    if program.constant_size() > device::MAX_CONSTANTS {
        let last = module.variables.iter().rfind(|variable| variable.space == Space::Const);
        let message =
            format!("the module has more than {} bytes of constants", device::MAX_CONSTANTS);
        return Err(LoadError::invalid(last.map_or(1, |variable| variable.line), message));
    }
    for (index, kernel) in definitions.iter().enumerate().filter(|(_, f)| f.is_kernel) {
        include_callees(&mut program, index);
        let (size, limit) =
            (program.static_shared(&program.functions[index]), device::DEFAULT_SHARED);
        if size > limit {
            let message = format!(
                "`{}` declares {size} bytes of shared memory; the limit is {limit}",
                kernel.name
            );
            return Err(LoadError::invalid(kernel.line, message));
        }
    }
    Ok(program)
}

fn uses_async_proxy(statements: &[Statement<'_>]) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Instruction(each) => each.opcode == "wgmma" || each.modifiers.contains(&"bulk"),
        Statement::Scope(inner) => uses_async_proxy(inner),
        _ => false,
    })
}

fn include_callees(program: &mut Program, kernel: usize) {
    let functions = &mut program.functions;
    let (mut seen, mut pending) = (BTreeSet::from([kernel]), vec![kernel]);
    while let Some(function) = pending.pop() {
        pending.extend(functions[function].callees.iter().filter(|&&callee| seen.insert(callee)));
    }
    functions[kernel].shared =
        seen.iter().flat_map(|&each| &functions[each].shared).copied().collect();
    functions[kernel].uses_async_proxy = seen.iter().any(|&each| functions[each].uses_async_proxy);
    functions[kernel].has_group_product =
        seen.iter().any(|&each| functions[each].has_group_product);
    functions[kernel].callees = seen;
}

fn check_header(module: &Module<'_>, device: Arch, driver: (u32, u32)) -> Result<(), LoadError> {
    if first_driver_for(module.version) > driver {
        Err(LoadError::TooNew { ptx: module.version, driver })
    } else if !module.arch.runs_on(device) {
        Err(LoadError::invalid(
            1,
            format!(".target {} does not run on this {device} device", module.arch),
        ))
    } else if module.address_size != 64 {
        Err(LoadError::invalid(1, "only `.address_size 64` is supported"))
    } else {
        Ok(())
    }
}
