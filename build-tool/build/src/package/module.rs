//! A kernel file once it is compiled.

use camino::Utf8PathBuf;

use crate::bindings::rust_signatures;
use crate::cache::Key;
use crate::compile::Image;
use crate::interface::Interface;
use crate::output::{Code, ID_SUFFIX};

/// A compiled kernel file.
#[derive(Clone, Debug)]
pub struct KernelModule {
    /// The Zig file.
    pub path: Utf8PathBuf,
    /// The name of its package; empty for a lone file.
    pub package: String,
    /// Its PTX, oldest architecture first.
    pub images: Vec<Image>,
    /// Whether Zig had to run, rather than the cache having it.
    pub was_compiled: bool,
    /// Its path within the package.
    pub(crate) name: String,
    pub(crate) rust_path: Vec<String>,
    pub(crate) interface: Interface,
    pub(super) interface_key: Key,
}

impl KernelModule {
    /// The number of kernels in it.
    pub fn kernel_count(&self) -> usize {
        self.interface.kernels.len()
    }

    /// Each kernel's symbol, its Zig signature and that of its launcher.
    pub fn signatures(&self) -> Vec<[String; 3]> {
        let kernels = self.interface.kernels.iter().zip(rust_signatures(self));
        kernels
            .map(|(kernel, rust)| [kernel.symbol.clone(), kernel.zig_signature(), rust])
            .collect()
    }

    /// What a program that is built from it will hold.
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

    /// The name of the file from which the bindings include `image`.
    pub(crate) fn image_file(&self, image: &Image) -> String {
        format!("{}.{}.ptx", self.rust_path.join("."), image.arch)
    }
}
