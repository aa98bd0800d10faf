//! Loading modules, and finding what is in them.

use std::sync::Arc;

use super::abi::{Pointer, Text, write_text};
use super::capture::forbid_unsafe_call;
use super::context::{self, Context};
use super::handles::Handles;
use super::status::{Result, Status};
use super::variables::Variables;
use crate::decode::{self, LoadError};
use crate::program::{Function, Program};
use crate::{device, settings};

#[derive(Clone)]
pub(super) struct Kernel {
    pub(super) program: Arc<Program>,
    pub(super) variables: Arc<Variables>,
    index: usize,
    pub(super) max_dynamic_shared: u32,
    pub(super) allows_large_clusters: bool,
    /// The context in which the kernel's module was loaded.
    pub(super) context: Arc<Context>,
}

impl Kernel {
    fn new(
        program: &Arc<Program>,
        variables: &Arc<Variables>,
        index: usize,
        context: &Arc<Context>,
    ) -> Self {
        let max_dynamic_shared =
            device::DEFAULT_SHARED - program.static_shared(&program.functions[index]);
        Self {
            program: Arc::clone(program),
            variables: Arc::clone(variables),
            index,
            max_dynamic_shared,
            allows_large_clusters: false,
            context: Arc::clone(context),
        }
    }

    pub(super) fn static_shared(&self) -> u32 {
        self.program.static_shared(self.function())
    }

    /// Fails unless the kernel's context is current: its handle is valid only there.
    pub(super) fn require_context(&self) -> Result {
        if Arc::ptr_eq(&Context::current()?, &self.context) {
            Ok(())
        } else {
            Err(Status::InvalidHandle)
        }
    }

    pub(super) fn function(&self) -> &Function {
        &self.program.functions[self.index]
    }
}

struct Module {
    program: Arc<Program>,
    _variables: Arc<Variables>,
    /// The index and the handle of each kernel.
    kernels: Vec<(usize, usize)>,
}

static MODULES: Handles<Arc<Module>> = Handles::new();
pub(super) static KERNELS: Handles<Kernel> = Handles::new();

const JIT_ERROR_LOG_BUFFER: u32 = 5;
const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: u32 = 6;

pub(super) fn load(out: Pointer<usize>, image: Text) -> Result {
    load_logging(out, &image.get()?, print_log)
}

pub(super) fn load_file(out: Pointer<usize>, path: Text) -> Result {
    let bytes = std::fs::read(&*path.get()?).or(Err(Status::FileNotFound))?;
    load_logging(out, &String::from_utf8_lossy(&bytes), print_log)
}

/// Prints the error log, for callers that passed no log buffer.
fn print_log(log: &str) {
    eprintln!("zigkernel emulator: the PTX does not load: {log}");
}

pub(super) fn load_with_options(
    out: Pointer<usize>,
    image: Text,
    count: u32,
    options: Pointer<u32>,
    values: Pointer<usize>,
) -> Result {
    load_logging(out, &image.get()?, |log| {
        let (Ok(options), Ok(values)) = (options.get(), values.get()) else {
            return print_log(log);
        };
        // SAFETY: the caller passes `count` of each.
        let (options, values) = unsafe {
            (
                std::slice::from_raw_parts(options, count as usize),
                std::slice::from_raw_parts_mut(values, count as usize),
            )
        };
        let position = |wanted| options.iter().position(|&option| option == wanted);
        if let Some((buffer, size)) =
            position(JIT_ERROR_LOG_BUFFER).zip(position(JIT_ERROR_LOG_BUFFER_SIZE_BYTES))
        {
            let buffer = std::ptr::with_exposed_provenance_mut(values[buffer]);
            // SAFETY: the caller says that the buffer has this size.
            values[size] = unsafe { write_text(log, buffer, values[size] as u32 as usize) };
        } else {
            print_log(log);
        }
    })
}

fn load_logging(out: Pointer<usize>, text: &str, log: impl FnOnce(&str)) -> Result {
    let context = Context::current()?;
    let mut variables = Variables::default();
    let loaded = decode::load(text, context.device, settings::get().driver, &mut |request| {
        variables.allocate(request)
    });
    let program = Arc::new(loaded.map_err(|error| {
        log(&error.to_string());
        match error {
            LoadError::Invalid { .. } => Status::InvalidPtx,
            LoadError::TooNew { .. } => Status::UnsupportedPtxVersion,
            LoadError::OutOfMemory => Status::OutOfMemory,
        }
    })?);
    variables.initialise(&program);
    let variables = Arc::new(variables);
    let kernels = (0..program.functions.len())
        .filter(|&index| program.functions[index].is_kernel)
        .map(|index| (index, KERNELS.insert(Kernel::new(&program, &variables, index, &context))))
        .collect();
    out.set(MODULES.insert(Arc::new(Module { program, _variables: variables, kernels })))
}

pub(super) fn unload(module: usize) -> Result {
    forbid_unsafe_call()?;
    MODULES
        .remove(module)?
        .kernels
        .iter()
        .try_for_each(|&(_, handle)| KERNELS.remove(handle).map(drop))
}

pub(super) fn kernel(out: Pointer<usize>, module: usize, name: Text) -> Result {
    context::require()?;
    let (module, name) = (MODULES.get(module)?, name.get()?);
    let found =
        module.kernels.iter().find(|&&(index, _)| module.program.functions[index].name == name);
    out.set(found.ok_or(Status::NotFound)?.1)
}

pub(super) fn global(
    address: Pointer<u64>,
    len: Pointer<usize>,
    module: usize,
    name: Text,
) -> Result {
    context::require()?;
    let (module, name) = (MODULES.get(module)?, name.get()?);
    let found =
        module.program.variables.iter().find(|variable| variable.symbol.as_deref() == Some(&name));
    let variable = found.ok_or(Status::NotFound)?;
    address.offer(variable.address);
    len.offer(variable.size);
    Ok(())
}
