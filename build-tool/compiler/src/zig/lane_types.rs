//! Mends the IR that Zig writes for `<<|` of a signed vector: each lane of its limits has the type of
//! the whole vector.
//!
//! ```text
//! <2 x i8> <<2 x i8> 127, <2 x i8> 127>
//!     ↓
//! <2 x i8> <i8 127, i8 127>
//! ```

use zigkernel_llvm_ir::{Module, Part, Value, Walk};

pub(super) fn mend(module: &mut Module) {
    module.walk(&mut |part| {
        if let Part::Value(Value::Vector(lanes)) = part {
            for lane in lanes {
                lane.ty = lane.ty.lane().clone();
            }
        }
    });
}
