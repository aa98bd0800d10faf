//! Gives `@atomicRmw` its ordering.
//!
//! LLVM writes the same `atom` for every ordering, though it honours those of loads, stores and
//! compare-and-swap. So the operation becomes relaxed, with fences on the sides that need them.
//!
//! ```text
//! %old = atomicrmw add ptr %p, i32 1 release
//!     ↓
//! fence acq_rel
//! %old = atomicrmw add ptr %p, i32 1 monotonic
//! ```

use zigkernel_llvm_ir::{Atomic, Builder, Instruction, Module, Operation, Ordering, Type};

use crate::nvptx::SHARED;
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    module.definitions_mut().try_for_each(|function| function.edit(add_fences))
}

fn add_fences(instruction: &mut Instruction, builder: &mut Builder) -> Result {
    use Ordering::{AcqRel, Acquire, Monotonic, Release, SeqCst, Unordered};

    let Operation::AtomicUpdate { pointer, access, .. } = &mut instruction.operation else {
        return Ok(());
    };
    let atomic = access.atomic.as_mut();
    let atomic = atomic.ok_or_else(|| PassError::unexpected("an `atomicrmw` with no ordering"))?;
    let (before, after) = match atomic.ordering {
        Unordered | Monotonic => return Ok(()),
        Acquire => (None, Some(AcqRel)),
        Release => (Some(AcqRel), None),
        AcqRel => (Some(AcqRel), Some(AcqRel)),
        SeqCst => (Some(SeqCst), Some(AcqRel)),
    };
    atomic.ordering = Monotonic;

    // No thread outside the block can take part in an operation on shared memory.
    let scope = (pointer.ty == Type::Pointer(SHARED)).then_some(&b"block"[..]);
    let fence = |ordering| Operation::Fence(Atomic { scope: scope.map(Box::from), ordering });
    if let Some(ordering) = before {
        builder.effect(fence(ordering));
    }
    if let Some(ordering) = after {
        builder.effect_after(fence(ordering));
    }
    Ok(())
}
