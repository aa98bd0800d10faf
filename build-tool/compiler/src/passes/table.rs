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
        reason: "Atomic float additions have no fixed order, and the PTX may not reveal them.",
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
        name: "test_inputs",
        reason: "LLVM would evaluate a `test` block at compile time, and leave the GPU nothing to do.",
        floats: ANY,
        run: ir::test_inputs::run,
    },
    Pass {
        name: "test_traces",
        reason: "Zig does not record where an error is returned on a GPU.",
        floats: ANY,
        run: ir::test_traces::run,
    },
    Pass {
        name: "unset_variables",
        reason: "LLVM would turn `undefined` into 0, and hide an uninitialised sum.",
        floats: ANY,
        run: ir::unset_variables::run,
    },
    Pass {
        name: "inline_ptx",
        reason: "Zig's `asm` takes too few operands for `wgmma`.",
        floats: ANY,
        run: ir::inline_ptx::run,
    },
    Pass {
        name: "dynamic_shared",
        reason: "An `extern` shared array with a length would be static, and two would not alias.",
        floats: ANY,
        run: ir::dynamic_shared::run,
    },
    Pass {
        name: "shared_tables",
        reason: "LLVM would put shared addresses in a table, which PTX does not allow.",
        floats: ANY,
        run: ir::shared_tables::run,
    },
    Pass {
        name: "launch_bounds",
        reason: "Zig has no way to state launch bounds or the size of a cluster.",
        floats: ANY,
        run: ir::launch_bounds::run,
    },
    Pass {
        name: "block_sizes",
        reason: "LLVM would read the size of a block at run time, though `@block` states it.",
        floats: ANY,
        run: ir::block_sizes::run,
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
        name: "grid_constants",
        reason: "LLVM would copy a tensor map to the stack, where no bulk copy can read it.",
        floats: ANY,
        run: ir::grid_constants::run,
    },
    Pass {
        name: "null_casts",
        reason: "A null pointer would stop being null in another address space.",
        floats: ANY,
        run: ir::null_casts::run,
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
        name: "chosen_copies",
        reason: "Structs that an `if` chooses between would stay on the stack.",
        floats: ANY,
        run: ir::registers::chosen_copies::run,
    },
    Pass {
        name: "volatile_copies",
        reason: "A struct that is loaded or stored through a `volatile` pointer would go through the stack.",
        floats: ANY,
        run: ir::registers::volatile_copies::run,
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
        name: "vector_products",
        reason: "LLVM gets the sign of a product of lanes wrong.",
        floats: ANY,
        run: ir::vector_products::run,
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
        name: "odd_lanes",
        reason: "LLVM takes the wrong lane from a cast vector whose lanes have an odd width.",
        floats: ANY,
        run: ir::odd_lanes::run,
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
        name: "half_conversions",
        reason: "The deterministic rules allow no instruction that converts an `f16`.",
        floats: DETERMINISTIC,
        run: ir::half_conversions::run,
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
        reason: "LLVM would take a long time to read debug information that is no longer used.",
        floats: ANY,
        run: ir::unused_metadata::run,
    },
];

/// The last pass before the IR goes to LLVM.
pub const LAST_BEFORE_LLVM: &str = ON_ZIGS_IR[ON_ZIGS_IR.len() - 1].name;

pub(crate) const OPTIMISE: Step = Step { name: "optimise", reason: "LLVM optimises the IR." };

/// LLVM optimises again after each of these that changes something.
pub(crate) const BETWEEN_OPTIMISATIONS: &[IrPass] = &[
    Pass {
        name: "stack_arguments",
        reason: "A struct that is passed to a long function would stay on the stack.",
        floats: ANY,
        run: ir::registers::stack_arguments::run,
    },
    Pass {
        name: "array_loops",
        reason: "A small array would stay on the stack, since LLVM does not unroll the loops over it.",
        floats: ANY,
        run: ir::registers::array_loops::run,
    },
    Pass {
        name: "chosen_places",
        reason: "A small variable with a run-time index, or a pointer to one of two, would stay on the stack.",
        floats: ANY,
        run: ir::registers::chosen_places::run,
    },
    Pass {
        name: "word_copies",
        reason: "LLVM copies and fills memory byte by byte.",
        floats: ANY,
        run: ir::word_copies::run,
    },
];

pub(crate) const OPTIMISE_AGAIN: Step = Step {
    name: "optimise_again",
    reason: "LLVM optimises again after each pass since `optimise` that changed the IR.",
};

/// These passes work around bugs in LLVM's back end. The optimiser would undo them, so it does not
/// run again.
pub(crate) const ON_OPTIMISED_IR: &[IrPass] = &[
    Pass {
        name: "chosen_lanes",
        reason: "A vector with a run-time index would go through the stack.",
        floats: ANY,
        run: ir::registers::chosen_lanes::run,
    },
    Pass {
        name: "index_steps",
        reason: "`x[i + k]` in a loop would get an address of its own in each iteration.",
        floats: ANY,
        run: ir::index_steps::run,
    },
    Pass {
        name: "odd_signatures",
        reason: "LLVM passes masks, odd vectors and odd integers to a function wrongly.",
        floats: ANY,
        run: ir::odd_signatures::run,
    },
    Pass {
        name: "packed_lanes",
        reason: "LLVM stores only the first lane of a mask that it has made from bytes.",
        floats: ANY,
        run: ir::packed_lanes::run,
    },
    Pass {
        name: "saturating_products",
        reason: "LLVM never finishes a saturating product of one-bit numbers.",
        floats: ANY,
        run: ir::saturating_products::run,
    },
    Pass {
        name: "bit_conversions",
        reason: "LLVM inverts a float that it converts to one bit.",
        floats: ANY,
        run: ir::bit_conversions::run,
    },
    Pass {
        name: "guarded_shifts",
        reason: "LLVM drops the guard of a shift, though the count may have over 32 bits.",
        floats: ANY,
        run: ir::guarded_shifts::run,
    },
    Pass {
        name: "wide_shifts",
        reason: "LLVM splits a shift of over 64 bits into shifts that it then assumes to be \
            impossible.",
        floats: ANY,
        run: ir::wide_shifts::run,
    },
    Pass {
        name: "sign_shifts",
        reason: "LLVM flips the sign of a number that is shifted into its sign bit and widened.",
        floats: ANY,
        run: ir::sign_shifts::run,
    },
    Pass {
        name: "wrapping_indices",
        reason: "LLVM moves a constant out of an index that wraps.",
        floats: ANY,
        run: ir::wrapping_indices::run,
    },
    Pass {
        name: "large_values",
        reason: "LLVM delays the load of a large value until its store.",
        floats: ANY,
        run: ir::large_values::run,
    },
    Pass {
        name: "inline_marks",
        reason: "The PTX passes would mistake some of the user's inline PTX for LLVM's output.",
        floats: ANY,
        run: ir::inline_marks::run,
    },
    Pass {
        name: "cuda_abs",
        reason: "`sign_bits` would take `cuda.fabsf` for `@abs`.",
        floats: &[Float::Fused, Float::Ieee, Float::Fast],
        run: ir::cuda_abs::run,
    },
    Pass {
        name: "chosen_nulls",
        reason: "LLVM would cast a null pointer through another address space, where it stops \
            being null.",
        floats: ANY,
        run: ir::chosen_nulls::run,
    },
    Pass {
        name: "variable_uses",
        reason: "The runtime must know which launches could race on a variable.",
        floats: ANY,
        run: ir::variable_uses::run,
    },
    Pass {
        name: "address_zero",
        reason: "A variable at address 0 of shared or constant memory would be mistaken for null.",
        floats: ANY,
        run: ir::address_zero::run,
    },
    Pass {
        name: "static_data",
        reason: "LLVM writes the wrong bytes for many initial values.",
        floats: ANY,
        run: ir::static_data::run,
    },
];

pub(crate) const EMIT: Step = Step { name: "emit", reason: "LLVM turns the IR into PTX." };

pub(crate) const ON_PTX: &[PtxPass] = &[
    Pass {
        name: "family_target",
        reason: "LLVM names one GPU as the target, in place of its family.",
        floats: ANY,
        run: ptx::family_target::run,
    },
    Pass {
        name: "call_parameters",
        reason: "LLVM's names for the parameters of a call would hide an export of the same name.",
        floats: ANY,
        run: ptx::call_parameters::run,
    },
    Pass {
        name: "local_atomics",
        reason: "LLVM writes a compare-and-swap on the stack, and PTX has none.",
        floats: ANY,
        run: ptx::local_atomics::run,
    },
    Pass {
        name: "negations",
        reason: "ptxas loses the wrap of a 16-bit negation, and a negation before `min` or `max`.",
        floats: ANY,
        run: ptx::negations::run,
    },
    Pass {
        name: "sign_bits",
        reason: "LLVM turns integer operations on a sign bit into arithmetic, which changes a NaN.",
        floats: ANY,
        run: ptx::sign_bits::run,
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
        name: "ascii",
        reason: "The driver would reject a comment in inline PTX that is not in ASCII.",
        floats: ANY,
        run: ptx::ascii::run,
    },
    Pass {
        name: "capacity",
        reason: "A GPU limits the size of parameters, constant memory and static shared memory.",
        floats: ANY,
        run: ptx::capacity::run,
    },
    Pass {
        name: "cooperation",
        reason: "A barrier over the grid works only in a cooperative launch.",
        floats: ANY,
        run: ptx::cooperation::run,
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
    fn then<Run>(compiler: Step, passes: &[Pass<Run>]) -> impl Iterator<Item = Step> {
        [compiler].into_iter().chain(passes.iter().map(Pass::step))
    }
    then(ZIG, ON_ZIGS_IR)
        .chain(then(OPTIMISE, BETWEEN_OPTIMISATIONS))
        .chain(then(OPTIMISE_AGAIN, ON_OPTIMISED_IR))
        .chain(then(EMIT, ON_PTX))
}

/// Fails unless `name` is among [`all`].
pub fn check_name(name: &str) -> Result<(), Diagnostic> {
    if all().any(|step| step.name == name) {
        return Ok(());
    }
    let help = suggest(name, all().map(|step| step.name));
    Err(Diagnostic::error(format!("there is no pass `{name}`")).help(help))
}
