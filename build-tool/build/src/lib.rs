//! Compiles a package's Zig kernels to PTX and generates their Rust launchers.
//!
//! Call [`build`] from `build.rs`; `zigkernel::include_kernels!` brings the result into the program.
//!
//! ```no_run
//! // in the build script's `main`
//! zigkernel_build::build();
//! ```

mod agreement;
mod bindings;
mod cache;
mod config;
mod cubin;
mod discover;
mod editor;
mod identity;
mod jobs;
mod libraries;
mod mailbox;
mod module;
mod output;
mod package;
mod ptxas;
mod recursion;
mod script;
mod session;
mod test_blocks;
mod toolchain;
mod vendor;

/// Builds the kernels of the package whose build script calls it, as its
/// `[package.metadata.zigkernel]` says.
///
/// If that fails, it prints why and ends the script with status 1.
pub fn build() {
    if let Err(error) = script::run() {
        eprint!("{error}");
        std::process::exit(1);
    }
}

/// The internal API of `cargo zigkernel`. It may change in any release.
#[doc(hidden)]
pub mod tool {
    pub use zigkernel_compiler::diagnostic::{Diagnostic, Error, Location, Result, Severity};
    pub use zigkernel_compiler::files::{normalize, relative, write_atomically};
    pub use zigkernel_compiler::reserved::TEST_KERNEL;
    pub use zigkernel_compiler::settings::{DeviceTests, Float, Optimize, known_architectures};
    pub use zigkernel_compiler::source::Input;
    pub use zigkernel_compiler::{Folders, Image, Key, passes, source_of};

    pub use crate::bindings::generate as bindings;
    pub use crate::cache::{Cache, Stamp};
    pub use crate::config::{Config, Library, Overrides, Target, parse_arch};
    pub use crate::cubin::{Assembler, add as add_cubins};
    pub use crate::discover::may_need_libraries;
    pub use crate::editor::ModuleGraph;
    pub use crate::mailbox::{Answer, Mailbox};
    pub use crate::module::{Code, DeclaredBlock, KernelModule};
    pub use crate::package::{Built, build_file, build_package, text_after};
    pub use crate::ptxas::{Assembled, Resources, assemble, resources_in};
    pub use crate::session::{Event, Installs, Session, Zig};
    pub use crate::test_blocks::{TestOptions, Tested, build_device_tests, run_test_blocks};
    pub use crate::toolchain::Nvidia;
    pub use crate::vendor::{Fresh, Prebuilt, vendor};
}
