//! The passes in their order, each with its reason.

use super::pass::{IrPass, Pass, PtxPass, Step};
use super::{ir, ptx};
use crate::diagnostic::{Diagnostic, suggest};
use crate::settings::Float;

const ANY: &[Float] = &[Float::Fused, Float::Ieee, Float::Fast, Float::Deterministic];
const DETERMINISTIC: &[Float] = &[Float::Deterministic];

pub(crate) const ZIG: Step =
    Step { name: "zig", reason: "Zig compiles the file to unoptimised IR." };

/// `line_info` drops the locations that tell the user's code from a library's, so new passes go before it.
pub(crate) const ON_ZIGS_IR: &[IrPass] = &[
    Pass {
        name: "declarations",
        reason: "LLVM would abort on variables and names that a GPU cannot have, or get them wrong.",
        floats: ANY,
        run: ir::declarations::run,
    },
    Pass {
        name: "float_atomics",
        reason: "Floats that are added atomically have no fixed order, which the PTX may not show.",
        floats: DETERMINISTIC,
        run: ir::float_atomics::run,
    },
    Pass {
        name: "constant_memory",
        reason: "Zig has the wrong number for constant memory, and folds the reads of a `const`.",
        floats: ANY,
        run: ir::constant_memory::run,
    },
    Pass {
        name: "dynamic_shared",
        reason: "An `extern` shared array with a length would be static, and two would not alias.",
        floats: ANY,
        run: ir::dynamic_shared::run,
    },
    Pass {
        name: "shared_tables",
        reason: "LLVM would put shared addresses in a table, which PTX cannot have.",
        floats: ANY,
        run: ir::shared_tables::run,
    },
    Pass {
        name: "launch_bounds",
        reason: "Zig has no way to state them.",
        floats: ANY,
        run: ir::launch_bounds::run,
    },
    Pass {
        name: "odd_parameters",
        reason: "PTX has no parameter of a width such as 24 bits.",
        floats: ANY,
        run: ir::odd_parameters::run,
    },
    Pass {
        name: "global_pointers",
        reason: "Pointers in slices and structs would get generic loads.",
        floats: ANY,
        run: ir::global_pointers::run,
    },
    Pass {
        name: "labeled_switch",
        reason: "PTX cannot take the address of a label.",
        floats: ANY,
        run: ir::labeled_switch::run,
    },
    Pass {
        name: "index_offsets",
        reason: "`x[i - 1]` would get an address of its own.",
        floats: ANY,
        run: ir::index_offsets::run,
    },
    Pass {
        name: "atomics",
        reason: "LLVM drops the ordering of `@atomicRmw`.",
        floats: ANY,
        run: ir::atomics::run,
    },
    Pass {
        name: "wide_integers",
        reason: "LLVM turns an integer beyond a float's range into NaN.",
        floats: ANY,
        run: ir::wide_integers::run,
    },
    Pass {
        name: "restrict",
        reason: "With `noalias`, a load after a barrier would be dropped.",
        floats: ANY,
        run: ir::restrict::run,
    },
    Pass {
        name: "panics",
        reason: "LLVM would merge two failed safety checks, and lose their lines.",
        floats: ANY,
        run: ir::panics::run,
    },
    Pass {
        name: "convergent",
        reason: "LLVM would copy or sink barriers and shuffles into branches.",
        floats: ANY,
        run: ir::convergent::run,
    },
    Pass {
        name: "strict",
        reason: "`@setFloatMode(.optimized)` would break the deterministic rules.",
        floats: DETERMINISTIC,
        run: ir::strict::run,
    },
    Pass {
        name: "math",
        reason: "LLVM has no math library for a GPU.",
        floats: ANY,
        run: ir::math::run,
    },
    Pass {
        name: "contraction",
        reason: "Zig never fuses a multiply with an add.",
        floats: &[Float::Fused, Float::Fast],
        run: ir::contraction::run,
    },
    Pass {
        name: "fast_math",
        reason: "Zig never approximates a division or a square root.",
        floats: &[Float::Fast],
        run: ir::fast_math::run,
    },
    Pass {
        name: "flush",
        reason: "Zig never flushes subnormals to zero.",
        floats: &[Float::Fast, Float::Deterministic],
        run: ir::flush::run,
    },
    Pass {
        name: "line_info",
        reason: "Full debug information turns ptxas's optimiser off, and holds absolute paths.",
        floats: ANY,
        run: ir::line_info::run,
    },
    Pass {
        name: "unused_metadata",
        reason: "LLVM would take long to read the debug information that is no longer used.",
        floats: ANY,
        run: ir::unused_metadata::run,
    },
];

/// The pass that leaves the IR which LLVM gets.
pub const LAST_BEFORE_LLVM: &str = ON_ZIGS_IR[ON_ZIGS_IR.len() - 1].name;

pub(crate) const OPTIMISE: Step = Step { name: "optimise", reason: "LLVM optimises the IR." };

/// These cost two more runs of LLVM, so a file gets them only if `needs_optimised_ir` says so.
pub(crate) const ON_OPTIMISED_IR: &[IrPass] = &[Pass {
    name: "word_copies",
    reason: "LLVM copies and fills memory byte by byte.",
    floats: ANY,
    run: ir::word_copies::run,
}];

pub(crate) const EMIT: Step = Step { name: "emit", reason: "LLVM turns the IR into PTX." };

pub(crate) const ON_PTX: &[PtxPass] = &[
    Pass {
        name: "family_target",
        reason: "LLVM names one GPU as the target, in place of its family.",
        floats: ANY,
        run: ptx::family_target::run,
    },
    Pass {
        name: "local_atomics",
        reason: "LLVM writes a compare-and-swap on the stack, and PTX has none.",
        floats: ANY,
        run: ptx::local_atomics::run,
    },
    Pass {
        name: "undefined_functions",
        reason: "The driver would reject a call of a function that nothing defines.",
        floats: ANY,
        run: ptx::undefined_functions::run,
    },
    Pass {
        name: "acceptance",
        reason: "The driver would reject bad syntax, an instruction of a newer GPU, or an undefined variable.",
        floats: ANY,
        run: ptx::acceptance::run,
    },
    Pass {
        name: "capacity",
        reason: "A GPU limits the size of parameters, constant memory and static shared memory.",
        floats: ANY,
        run: ptx::capacity::run,
    },
    Pass {
        name: "version",
        reason: "LLVM does not know which version of PTX inline assembly needs.",
        floats: ANY,
        run: ptx::version::run,
    },
    Pass {
        name: "float_forms",
        reason: "LLVM writes some instructions in forms that the deterministic rules do not allow.",
        floats: DETERMINISTIC,
        run: ptx::float_forms::run,
    },
    Pass {
        name: "determinism",
        reason: "Only a check of the PTX itself can prove that it keeps the deterministic rules.",
        floats: DETERMINISTIC,
        run: ptx::determinism::run,
    },
    Pass {
        name: "aliases",
        reason: "Zig keeps only one of the names under which a kernel is exported.",
        floats: ANY,
        run: ptx::aliases::run,
    },
    Pass {
        name: "signatures",
        reason: "A launcher that disagreed with the PTX's parameters would read past its arguments.",
        floats: ANY,
        run: ptx::signatures::run,
    },
];

/// The passes in their order, with the runs of Zig and LLVM between them.
pub fn all() -> impl Iterator<Item = Step> {
    let early = [ZIG].into_iter().chain(ON_ZIGS_IR.iter().map(Pass::step));
    let late = [OPTIMISE].into_iter().chain(ON_OPTIMISED_IR.iter().map(Pass::step));
    early.chain(late).chain([EMIT]).chain(ON_PTX.iter().map(Pass::step))
}

/// Fails unless `name` is among [`all`].
pub fn check_name(name: &str) -> Result<(), Diagnostic> {
    if all().any(|step| step.name == name) {
        return Ok(());
    }
    let help = suggest(name, all().map(|step| step.name));
    Err(Diagnostic::error(format!("there is no pass `{name}`")).help(help))
}

pub(crate) fn leaves_optimised_ir(name: &str) -> bool {
    name == OPTIMISE.name || ON_OPTIMISED_IR.iter().any(|pass| pass.name == name)
}
