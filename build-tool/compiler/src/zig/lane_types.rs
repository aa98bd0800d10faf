//! Mends the IR that Zig writes for `<<|` of a signed vector: each lane of its limits has the type of
//! the whole vector. For very wide lanes, the limits are also those of an unsigned number.
//!
//! ```text
//! <2 x i8> <<2 x i8> 127, <2 x i8> 127>
//!     ↓
//! <2 x i8> <i8 127, i8 127>
//! ```

use std::convert::Infallible;

use zigkernel_llvm_ir::{Module, Operand, Operation, Part, Value, Walk};

pub(super) fn mend(module: &mut Module) {
    let Ok(()) = module.edit(|instruction, builder, _| {
        if let Operation::Select { if_true: smallest, if_false: largest, .. } =
            &mut instruction.operation
            && smallest.value == Value::Zero
            && is_unsigned_limit(largest)
        {
            [*smallest, *largest] = builder.signed_limits(&largest.ty);
        }
        Ok::<_, Infallible>(())
    });
    module.walk(&mut |part| {
        if let Part::Value(Value::Vector(lanes)) = part {
            for lane in lanes {
                lane.ty = lane.ty.lane().clone();
            }
        }
    });
}

/// The wrong lane type shows that the limit comes from a signed `<<|`.
fn is_unsigned_limit(limit: &Operand) -> bool {
    let Value::Vector(lanes) = &limit.value else { return false };
    lanes.iter().all(|lane| lane.ty == limit.ty && lane.value == Value::Integer(-1))
}
