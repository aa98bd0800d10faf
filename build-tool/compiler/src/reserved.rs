//! The names of modules and symbols that one stage writes and another reads.

use zigkernel_llvm_ir::Symbol;

pub const OPTIONS_MODULE: &str = "build_options";
pub(crate) const PROBE_MODULE: &str = "zigkernel_probe";

/// Our root file. Under `zig test`, `root` is the test runner instead.
pub(crate) const ROOT_MODULE: &str = "zigkernel_root";

/// The kernel of `test_runner.zig`, and the function that it uses to record each returned error.
pub const TEST_KERNEL: &str = "zigkernel_run_test";
pub(crate) const TRACE_RETURN: &str = "zigkernel_trace_return";

/// The constants that the passes add to a test.
pub(crate) const FOR_TESTS: Namespace = Namespace("zigkernel.test.");

/// The module names that Zig or zigkernel reserves.
pub const MODULES: [&str; 7] =
    ["std", "builtin", "root", zigkernel_device::MODULE, OPTIONS_MODULE, PROBE_MODULE, ROOT_MODULE];

/// The Rust module for vectors, which no file defines.
pub(crate) const VECTORS: &str = "vectors";

/// The Rust module for the types of Zig's standard library.
pub(crate) const STD: &str = "zig_std";

/// The Rust modules whose types are the same in every package.
pub const COMMON_RUST_MODULES: [&str; 3] = [VECTORS, STD, zigkernel_device::MODULE];

/// Dynamic shared memory, if PTX does not allow the user's name for it. No export can have a `$`.
pub(crate) const DYNAMIC_SHARED: &str = "dynamic$shared";

/// The placeholder that occupies address 0 of constant memory.
pub(crate) const FIRST_CONSTANT: &str = "first$constant";

/// What our root file exports, so that an empty result can be told from a compile that did nothing.
pub(crate) const ROOT_WAS_COMPILED: &str = "zigkernel.root";

/// A prefix for one kind of internal symbol. No user symbol can collide with it: Zig puts the
/// stage's folder before a private name, and an exported name may have no dot.
#[derive(Clone, Copy)]
pub(crate) struct Namespace(&'static str);

/// The types of an export, as `probe.zig` reports them.
pub(crate) const REPORTS: Namespace = Namespace("zigkernel.probe.");

/// A pointer to the kernel that was exported under a name, also from `probe.zig`.
pub(crate) const KEPT: Namespace = Namespace("zigkernel.kept.");

/// Functions whose names list the constants of a kernel's directives, also from `probe.zig`.
pub(crate) const CONSTANTS: Namespace = Namespace("zigkernel.constants.");

/// The functions that stand for inline PTX, from the device library.
pub(crate) const INLINE_PTX: Namespace = Namespace("zigkernel.ptx.");
/// Where staging leaves the value of an `export const`.
pub(crate) const INITIAL_VALUES: Namespace = Namespace("zigkernel.initial.");

/// What `routines.zig` of the device library provides, and all that it brings along.
pub(crate) const ROUTINES: Namespace = Namespace("zigkernel.");

impl Namespace {
    /// The full name of one of its members.
    pub(crate) fn name(self, member: &str) -> String {
        format!("{}{member}", self.0)
    }

    pub(crate) fn symbol(self, member: &str) -> Symbol {
        Symbol::new(&self.name(member))
    }

    /// The symbol's name within this namespace.
    pub(crate) fn member(self, symbol: &Symbol) -> Option<String> {
        symbol.0.to_text().strip_prefix(self.0).map(String::from)
    }

    pub(crate) fn contains(self, symbol: &Symbol) -> bool {
        symbol.0.to_text().starts_with(self.0)
    }
}
