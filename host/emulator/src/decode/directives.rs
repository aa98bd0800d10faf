//! The launch constraints that a kernel's directives, such as `.maxntid`, impose.

use zigkernel_ptx as ptx;

use crate::device;
use crate::program::Function;

/// Returns an empty function with only the fields that come from directives filled in.
pub(super) fn with_directives(source: &ptx::Function<'_>) -> Function {
    let find = |wanted: &str| {
        source.directives.iter().find(|(name, _)| *name == wanted).map(|(_, numbers)| &numbers[..])
    };
    let number = |wanted| find(wanted)?.first().copied();
    let sizes = |wanted| {
        find(wanted).map(|sizes| std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1)))
    };
    let bounds = [sizes("maxntid"), sizes("reqntid")].into_iter().flatten();
    let threads =
        bounds.map(|sizes: [u32; 3]| sizes.into_iter().fold(1, u32::saturating_mul)).min();
    // Registers per thread, as ptxas computes them. Each quarter of a multiprocessor has its own
    // register file.
    let share = threads.map(|threads| {
        let resident = threads.div_ceil(32).saturating_mul(number("minnctapersm").unwrap_or(1));
        let each = device::REGISTERS / 32 / 4 / resident.div_ceil(4).max(1);
        let wanted = most_registers_taken(source.body.as_deref().unwrap_or_default());
        each.min(wanted.unwrap_or(255)) / 8 * 8
    });
    Function {
        max_threads: threads.unwrap_or(u32::MAX).min(device::MAX_THREADS),
        required_block: sizes("reqntid"),
        required_cluster: sizes("reqnctapercluster"),
        needs_cluster: find("explicitcluster").is_some(),
        largest_cluster: number("maxclusterrank"),
        granted_registers: number("maxnreg").or(share),
        ..Function::default()
    }
}

/// Returns the largest register count that any `setmaxnreg.inc` asks for.
fn most_registers_taken(statements: &[ptx::Statement<'_>]) -> Option<u32> {
    let taken = statements.iter().filter_map(|statement| match statement {
        ptx::Statement::Scope(inner) => most_registers_taken(inner),
        ptx::Statement::Instruction(ptx::Instruction {
            opcode: "setmaxnreg",
            modifiers,
            operands,
            ..
        }) if modifiers.contains(&"inc")
            && let [ptx::Operand::Int(count)] = operands[..] =>
        {
            Some(count.min(255) as u32)
        }
        _ => None,
    });
    taken.max()
}
