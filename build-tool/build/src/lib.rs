//! Compiles a package's Zig kernels to PTX and generates their Rust launchers.
//!
//! Call [`build`] from `build.rs`; `zigkernel::include_kernels!` brings the result into the program.
//!
//! ```no_run
//! // in the build script's `main`
//! zigkernel_build::build();
//! ```

mod bindings;
mod cache;
mod children;
mod compile;
mod config;
mod diagnostic;
mod editor;
mod files;
mod identity;
mod interface;
mod ir;
mod jobs;
mod limits;
mod mailbox;
mod output;
mod package;
mod probe;
mod ptxas;
mod repair;
mod script;
mod session;
mod source;
mod stage;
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

/// What `cargo zigkernel` is built from. It may change in any release.
#[doc(hidden)]
pub mod tool {
    pub use crate::bindings::generate as bindings;
    pub use crate::cache::{Cache, Key, Stamp};
    pub use crate::config::{Config, Float, Optimize, Overrides, Target, parse_arch};
    pub use crate::diagnostic::{Diagnostic, Error, Location, Result, Severity};
    pub use crate::editor::ModuleGraph;
    pub use crate::files::{normalize, relative, write_atomically};
    pub use crate::mailbox::{Answer, Mailbox};
    pub use crate::output::Code;
    pub use crate::package::{Built, KernelModule, build_file, build_package};
    pub use crate::ptxas::{Assembled, Resources, assemble};
    pub use crate::session::{Event, Installs, Session};
    pub use crate::source::Input;
    pub use crate::test_blocks::{TestOptions, Tested, run_test_blocks};
    pub use crate::toolchain::{Nvidia, Zig};
    pub use crate::vendor::{Fresh, Prebuilt, vendor};
}
