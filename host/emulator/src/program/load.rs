//! From the text of a module to a [`Program`], refusing what a driver would refuse.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use zigkernel_ptx::{Arch, Module, ParseError};

use super::names::Symbol;
use super::{Program, SharedVariable, builder};
use crate::device;

#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    #[error("line {line}: {message}")]
    Invalid { line: u32, message: String },
    #[error(".version {}.{} is newer than {}.{}, the newest that this driver reads", .0.0, .0.1, device::PTX_VERSION.0, device::PTX_VERSION.1)]
    TooNew((u32, u32)),
    #[error("there is no room for the module's variables")]
    OutOfMemory,
}

impl LoadError {
    pub(super) fn invalid(line: u32, message: impl Into<String>) -> Self {
        Self::Invalid { line, message: message.into() }
    }
}

impl From<ParseError> for LoadError {
    fn from(ParseError { line, message }: ParseError) -> Self {
        Self::Invalid { line, message }
    }
}

/// A program in the making, with what its functions need to know of the module.
pub(super) struct Loader<'a> {
    pub(super) program: Program,
    pub(super) symbols: HashMap<&'a str, Symbol>,
    pub(super) files: HashMap<u32, Arc<str>>,
    pub(super) version: (u32, u32),
    pub(super) arch: Arch,
    pub(super) device: Arch,
}

impl Program {
    pub(crate) fn load(text: &str, device: Arch) -> Result<Self, LoadError> {
        let module = zigkernel_ptx::parse(text)?;
        check_header(&module, device)?;

        let mut loader = Loader {
            program: Self {
                shared: vec![SharedVariable::default()],
                capability: module.arch.capability(),
                ..Self::default()
            },
            symbols: HashMap::new(),
            version: module.version,
            arch: module.arch,
            device,
            files: module
                .files
                .iter()
                .map(|(&number, name)| (number, name.as_str().into()))
                .collect(),
        };
        let definitions: Vec<_> = module.functions.iter().filter(|f| f.body.is_some()).collect();
        for function in &module.functions {
            loader.symbols.insert(function.name, Symbol::Undefined);
        }
        for (index, function) in definitions.iter().enumerate() {
            if let Some(Symbol::Function(_)) =
                loader.symbols.insert(function.name, Symbol::Function(index))
            {
                return Err(LoadError::invalid(
                    function.line,
                    format!("`{}` is defined twice", function.name),
                ));
            }
        }
        for variable in &module.variables {
            let symbol = loader.place(variable)?;
            loader.symbols.insert(variable.name, symbol);
        }
        let mut in_tables = BTreeSet::new();
        for variable in &module.variables {
            loader.initialize(variable, &mut in_tables)?;
        }
        for function in &definitions {
            let mut built = builder::build(&mut loader, function)?;
            built.callees.extend(&in_tables);
            loader.program.functions.push(built);
        }

        let mut program = loader.program;
        for (index, kernel) in definitions.iter().enumerate().filter(|(_, f)| f.is_kernel) {
            program.functions[index].shared = program.reachable_shared(index);
            let size = program.static_shared(&program.functions[index]);
            if size > device::DEFAULT_SHARED {
                let message = format!(
                    "`{}` declares {size} bytes of shared memory; the limit is {}",
                    kernel.name,
                    device::DEFAULT_SHARED
                );
                return Err(LoadError::invalid(kernel.line, message));
            }
        }
        Ok(program)
    }

    fn reachable_shared(&self, kernel: usize) -> BTreeSet<usize> {
        let (mut seen, mut pending) = (BTreeSet::from([kernel]), vec![kernel]);
        while let Some(function) = pending.pop() {
            pending.extend(
                self.functions[function].callees.iter().filter(|&&callee| seen.insert(callee)),
            );
        }
        seen.iter().flat_map(|&function| &self.functions[function].shared).copied().collect()
    }
}

fn check_header(module: &Module<'_>, device: Arch) -> Result<(), LoadError> {
    if module.version > device::PTX_VERSION {
        Err(LoadError::TooNew(module.version))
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
