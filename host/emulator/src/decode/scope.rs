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
    /// The architecture in the module's `.target` directive.
    pub(super) target: Arch,
    /// The GPU for which the module is being loaded.
    pub(super) device: Arch,
    /// Whether any function has a bulk copy or a `wgmma`. If so, the addresses of shared variables
    /// differ by kernel, and are not constants.
    pub(super) uses_async_proxy: bool,
    /// Allocates a variable in global memory and returns its address, or `None` if there is no
    /// room.
    pub(super) allocate: &'a mut dyn FnMut(Request) -> Option<u64>,
}

/// A request to allocate a variable of the global or constant state space.
pub(crate) struct Request {
    pub(crate) name: String,
    pub(crate) size: usize,
    pub(crate) skew: u32,
    pub(crate) is_const: bool,
}
