//! A kernel file once it is compiled.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;

use zigkernel_compiler::diagnostic::Diagnostic;
use zigkernel_compiler::interface::{Interface, Kernel, Sizes};
use zigkernel_compiler::source::LibraryImport;
use zigkernel_compiler::{Folders, Image, Key};

use crate::recursion::Recursion;

pub(crate) const ID_SUFFIX: &str = ".id";
pub(crate) const CUBIN_SUFFIX: &str = ".cubin";

/// A compiled kernel file, or the root of an offered module, which has no kernels.
#[derive(Clone, Debug)]
pub struct KernelModule {
    /// The Zig file.
    pub path: Utf8PathBuf,
    /// The name of its package; empty for a lone file.
    pub package: String,
    /// Its PTX, oldest architecture first.
    pub images: Vec<Image>,
    /// Whether Zig had to run, because the file was not in the cache.
    pub was_compiled: bool,
    /// Its path within the package.
    pub(crate) name: String,
    pub(crate) rust_path: Vec<String>,
    pub(crate) interface: Interface,
    pub(crate) interface_key: Key,
    pub(crate) recursions: Vec<Recursion>,
    pub(crate) imports: BTreeSet<LibraryImport>,
    /// With `cubin = true`, one for each image. Only a build script and `vendor` fill it in.
    pub(crate) cubins: Vec<Cubin>,
}

/// Machine code for one architecture.
#[derive(Clone, Debug)]
pub(crate) struct Cubin {
    pub(crate) arch: String,
    /// The major version of the CUDA release whose ptxas made it.
    pub(crate) cuda: u32,
    pub(crate) bytes: Vec<u8>,
}

/// The code of one kernel file in a running program, which a reload can replace.
#[derive(Clone)]
pub struct Code {
    /// Identifies the file and its interface. A program accepts new PTX only under the same ID.
    pub id: String,
    /// The name of its package.
    pub package: String,
    /// The file's PTX, oldest architecture first.
    pub images: Vec<String>,
}

/// What a kernel's directives say of its blocks, whatever the launch.
#[derive(Clone, Copy, Default)]
pub struct DeclaredBlock {
    /// The block size, or else its upper bound.
    pub threads: Option<u32>,
    /// The dynamic shared memory of each block.
    pub shared_bytes: Option<u32>,
}

impl KernelModule {
    /// What the directives of this kernel say of its blocks.
    pub fn declared_block(&self, symbol: &str) -> DeclaredBlock {
        let kernel = self.interface.kernels.iter().find(|kernel| kernel.symbol == symbol);
        let Some(Kernel { contract, .. }) = kernel else { return DeclaredBlock::default() };
        let constant = |sizes: &Option<Sizes>| sizes.as_ref()?.constant()?.try_into().ok();
        DeclaredBlock {
            threads: constant(&contract.block).or(contract.bounds.map(|bounds| bounds.threads)),
            shared_bytes: constant(&contract.shared_bytes),
        }
    }

    /// The number of kernels in it.
    pub fn kernel_count(&self) -> usize {
        self.interface.kernels.len()
    }

    /// Whether a kernel reaches a function that may call itself.
    pub fn is_recursive(&self, kernel: &str) -> bool {
        self.recursions.iter().any(|recursion| recursion.kernel == kernel)
    }

    /// The warnings that can be found only in the compiled code.
    pub(crate) fn warnings(&self, folders: &Folders) -> impl Iterator<Item = Diagnostic> {
        self.recursions.iter().filter_map(|each| each.warning(&self.interface, &self.name, folders))
    }

    /// The code that a program built from this module will contain.
    pub fn into_code(self) -> Code {
        let id = self.id();
        Code {
            id,
            package: self.package,
            images: self.images.into_iter().map(|image| image.ptx).collect(),
        }
    }

    pub(crate) fn id(&self) -> String {
        Key::of((&self.package, &self.name, self.interface_key)).to_string()
    }

    /// The name of the file from which the bindings include the ID, which changes with the tool.
    pub(crate) fn id_file(&self) -> String {
        self.rust_path.join(".") + ID_SUFFIX
    }

    /// The name of the file from which the bindings include `cubin`.
    pub(crate) fn cubin_file(&self, cubin: &Cubin) -> String {
        format!("{}.{}{CUBIN_SUFFIX}", self.rust_path.join("."), cubin.arch)
    }

    /// The name of the file from which the bindings include `image`.
    pub(crate) fn image_file(&self, image: &Image) -> String {
        format!("{}.{}.ptx", self.rust_path.join("."), image.arch)
    }
}
