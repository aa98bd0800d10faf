//! Branches, calls and the ends of threads.

use zigkernel_ptx::Type;

use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::program::{Action, Call, DriverCall, ExitKind};

pub(super) fn transfer(d: D, opcode: &str) -> Decoded {
    // `.uni` only promises that the lanes do not diverge, so it changes no result.
    d.flag("uni");
    let exit = match opcode {
        "bra" => ExitKind::Jump(d.label()?),
        "brx" => {
            d.require(&["idx"])?;
            ExitKind::Switch { index: d.source(Type::U32)?, targets: d.branch_targets()? }
        }
        "call" => {
            let (results, types) = (d.call_slots(&[])?, d.signature());
            if let Some(name) = d.external_function() {
                let arguments = d.call_slots(&types)?;
                return call_driver(d, name, DriverCall { arguments, results });
            }
            let (callee, arguments) = (d.source(Type::U64)?, d.call_slots(&types)?);
            // An indirect call ends with its prototype; the callee's own is checked instead.
            if d.remaining() == 1 {
                d.operand()?;
            }
            ExitKind::Call(Call { callee, arguments, results })
        }
        "ret" => ExitKind::Return,
        "exit" => ExitKind::End,
        _ => {
            d.emit(Action::Trap);
            ExitKind::End
        }
    };
    d.exit = Some(exit);
    Ok(())
}

fn call_driver(d: D, name: &str, call: DriverCall) -> Decoded {
    match (name, call.arguments.len()) {
        ("vprintf", 2) => d.emit(Action::Print(Box::new(call))),
        ("__assertfail", 5) => {
            d.emit(Action::FailAssertion(Box::new(call)));
            d.exit = Some(ExitKind::End);
        }
        _ => return Err(DecodeError::Lacks(name.to_owned())),
    }
    Ok(())
}

/// `nanosleep`, which may sleep for no time at all.
pub(super) fn sleep(d: D) -> Decoded {
    let ty = d.ty()?;
    d.may_poll();
    d.source(ty).map(drop)
}
