//! A kernel file once it is compiled.

use camino::Utf8PathBuf;

use zigkernel_compiler::Image;
use zigkernel_compiler::Key;
use zigkernel_compiler::interface::Interface;

pub(crate) const ID_SUFFIX: &str = ".id";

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
    pub(crate) interface_key: Key,
}

/// What a running program has of one kernel file, and can be given anew.
#[derive(Clone)]
pub struct Code {
    /// Stands for the file with one interface. A program takes new PTX only under the same one.
    pub id: String,
    /// The name of its package.
    pub package: String,
    /// Its PTX, oldest architecture first.
    pub images: Vec<String>,
}

impl KernelModule {
    /// The number of kernels in it.
    pub fn kernel_count(&self) -> usize {
        self.interface.kernels.len()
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
