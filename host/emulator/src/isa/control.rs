//! Branches, calls and the ends of threads.

use zigkernel_ptx::Type;

use super::{D, print};
use crate::fault::Cause;
use crate::lanes::first_lane;
use crate::program::{Call, Decoded, Exit};

pub(super) fn transfer(d: D, opcode: &str) -> Decoded {
    // A promise that the lanes agree, which changes no result.
    d.flag("uni");
    let exit = match opcode {
        "bra" => Exit::Jump(d.label()?),
        "brx" => {
            d.require(&["idx"])?;
            Exit::Switch { index: d.source(Type::U32)?, targets: d.branch_targets()? }
        }
        "call" => {
            let results = d.call_slots()?;
            if let Some(name) = d.external_function() {
                let arguments = d.call_slots()?;
                return print::call(d, name, arguments, results);
            }
            let (callee, arguments) = (d.source(Type::U64)?, d.call_slots()?);
            // An indirect call ends with its prototype; the callee's own is checked instead.
            if d.remaining() == 1 {
                d.operand()?;
            }
            Exit::Call(Call { callee, arguments, results })
        }
        "ret" => Exit::Return,
        "exit" => Exit::End,
        _ => {
            d.emit(Box::new(|_, mask| Err(Cause::Trap.in_lane(first_lane(mask)))));
            Exit::End
        }
    };
    d.exit(exit);
    Ok(())
}

/// `nanosleep`, which may sleep for no time at all.
pub(super) fn sleep(d: D) -> Decoded {
    let ty = d.ty()?;
    d.may_poll();
    d.source(ty).map(drop)
}
