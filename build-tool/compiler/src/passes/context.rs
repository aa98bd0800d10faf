//! What a pass may know, besides the code that it works on.

use std::collections::BTreeSet;

use zigkernel_llvm_ir::{Function, Module, Symbol};
use zigkernel_ptx::{Arch, Listing};

use crate::debug_info::UserFiles;
use crate::diagnostic::Result;
use crate::folders::Folders;
use crate::interface::{Contract, Interface};
use crate::locate::{Origin, source_of};
use crate::probe::Alias;
use crate::settings::Float;

pub(crate) struct Context<'a> {
    pub(crate) arch: Arch,
    pub(crate) float: Float,
    /// Whether the file's `test` blocks are compiled, with the kernel that runs them.
    pub(crate) has_tests: bool,
    /// Used to find the files that the PTX names.
    pub(crate) folders: &'a Folders,
    pub(crate) interface: &'a Interface,
    pub(crate) aliases: Vec<Alias>,
    /// Valid only for Zig's IR, since LLVM renumbers the nodes when it optimises.
    pub(crate) user_files: UserFiles,
    /// Gives a module that defines these routines of the device library.
    pub(crate) routines: &'a dyn Fn(&BTreeSet<Symbol>) -> Result<Module>,
}

impl<'a> Context<'a> {
    /// A kernel that is not exported has no launcher, and so no contract.
    pub(super) fn contract_of(&self, kernel: &Function) -> Option<&'a Contract> {
        let mut kernels = self.interface.kernels.iter();
        Some(&kernels.find(|each| kernel.symbol.is(&each.symbol))?.contract)
    }

    pub(super) fn origin_of_line(&self, ptx: &Listing<'_>, line: u32) -> Origin {
        source_of(ptx, line, self.folders).into()
    }
}
