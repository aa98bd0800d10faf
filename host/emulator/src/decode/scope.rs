//! A program that is still being decoded, with what its functions need to know of the module.

use std::collections::HashMap;
use std::sync::Arc;

use zigkernel_ptx::{Arch, Type, Version};

use super::names::Symbol;
use crate::program::Program;

pub(super) struct ModuleScope<'a> {
    pub(super) program: Program,
    pub(super) symbols: HashMap<&'a str, Symbol>,
    /// The types of each function's parameters.
    pub(super) signatures: HashMap<&'a str, Vec<Type>>,
    pub(super) files: HashMap<u32, Arc<str>>,
    pub(super) version: Version,
    /// The one that its `.target` names.
    pub(super) target: Arch,
    /// The GPU for which it is being loaded.
    pub(super) device: Arch,
    /// Whether any function has a bulk copy or a `wgmma`. Then each kernel has its own places in shared memory.
    pub(super) uses_async_proxy: bool,
    /// Gives a variable its address in global memory, if there is room.
    pub(super) allocate: &'a mut dyn FnMut(Request) -> Option<u64>,
}

/// For a variable in global or constant memory.
pub(crate) struct Request {
    pub(crate) name: String,
    pub(crate) size: usize,
    pub(crate) skew: u32,
    pub(crate) is_const: bool,
}
