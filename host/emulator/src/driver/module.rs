//! Loading modules, and finding what is in them.

use std::sync::Arc;

use zigkernel_ptx::Arch;

use super::abi::{Pointer, Text, write_text};
use super::handles::Handles;
use super::{Result, Status, context};
use crate::device;
use crate::program::{Function, LoadError, Program};

#[derive(Clone)]
pub(super) struct Kernel {
    pub(super) program: Arc<Program>,
    pub(super) index: usize,
    pub(super) max_dynamic_shared: u32,
    /// The one in which it was loaded, and its device.
    pub(super) context: usize,
    pub(super) device: Arch,
}

impl Kernel {
    fn new(program: &Arc<Program>, index: usize, device: Arch) -> Self {
        let max_dynamic_shared =
            device::DEFAULT_SHARED - program.static_shared(&program.functions[index]);
        Self {
            program: Arc::clone(program),
            index,
            max_dynamic_shared,
            context: context::current(),
            device,
        }
    }

    pub(super) fn static_shared(&self) -> u32 {
        self.program.static_shared(self.function())
    }

    /// A driver knows a kernel only in its own context.
    pub(super) fn require_context(&self) -> Result {
        context::require()?;
        if context::current() == self.context { Ok(()) } else { Err(Status::InvalidHandle) }
    }

    pub(super) fn function(&self) -> &Function {
        &self.program.functions[self.index]
    }
}

struct Module {
    program: Arc<Program>,
    /// The index and the handle of each kernel.
    kernels: Vec<(usize, usize)>,
}

static MODULES: Handles<Arc<Module>> = Handles::new();
pub(super) static KERNELS: Handles<Kernel> = Handles::new();

const JIT_ERROR_LOG_BUFFER: u32 = 5;
const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: u32 = 6;

pub(super) fn load(out: Pointer<usize>, image: Text) -> Result {
    load_logging(out, &image.get()?, |_| {})
}

pub(super) fn load_file(out: Pointer<usize>, path: Text) -> Result {
    let bytes = std::fs::read(&*path.get()?).or(Err(Status::FileNotFound))?;
    load_logging(out, &String::from_utf8_lossy(&bytes), |_| {})
}

pub(super) fn load_with_options(
    out: Pointer<usize>,
    image: Text,
    count: u32,
    options: Pointer<u32>,
    values: Pointer<usize>,
) -> Result {
    load_logging(out, &image.get()?, |log| {
        let (Ok(options), Ok(values)) = (options.get(), values.get()) else { return };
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
        }
    })
}

fn load_logging(out: Pointer<usize>, text: &str, log: impl FnOnce(&str)) -> Result {
    let device = context::current_device()?;
    let program = Arc::new(Program::load(text, device).map_err(|error| {
        log(&error.to_string());
        match error {
            LoadError::Invalid { .. } => Status::InvalidPtx,
            LoadError::TooNew(_) => Status::UnsupportedPtxVersion,
            LoadError::OutOfMemory => Status::OutOfMemory,
        }
    })?);
    let kernels = (0..program.functions.len())
        .filter(|&index| program.functions[index].is_kernel)
        .map(|index| (index, KERNELS.insert(Kernel::new(&program, index, device))))
        .collect();
    out.set(MODULES.insert(Arc::new(Module { program, kernels })))
}

pub(super) fn unload(module: usize) -> Result {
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
    let module = MODULES.get(module)?;
    let variable = module.program.globals.0.get(&*name.get()?).ok_or(Status::NotFound)?;
    address.offer(variable.address);
    len.offer(variable.bytes.len());
    Ok(())
}
