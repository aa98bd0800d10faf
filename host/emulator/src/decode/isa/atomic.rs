//! `atom`, and `red`, which returns no result.

use zigkernel_ptx::Type;

use super::memory_order::{atomic_ordering, skip_cache_hints, space_and_reach};
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::number::{Format, Mode, Rounder};
use crate::program::{Access, Action, Atomic, Effect, Reach, Rule, Strength, Update};

pub(super) fn update(d: D, opcode: &str) -> Decoded {
    let (ty, (space, reach)) = (d.ty()?, space_and_reach(d, Reach::GlobalOrShared));
    skip_cache_hints(d);
    let strength = Strength::Strong(atomic_ordering(d));
    d.may_poll();
    d.stores();
    let operation =
        d.require(&["add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"])?;
    d.set_rule(Rule::Update { reads_memory: operation != "exch" });
    let old = if opcode == "atom" { Some(d.destination()?) } else { None };
    let address = d.address(space)?;
    let first = d.source(ty)?;
    let second = if operation == "cas" { d.source(ty)? } else { first };
    let changes: Option<fn(u64, u64) -> u64> = match operation {
        "cas" => Some(|expected, new| expected ^ new),
        "and" => Some(|kept, _| !kept),
        "or" | "xor" => Some(|bits, _| bits),
        _ => None,
    };
    d.flag("noftz");
    let update = reduction(operation, ty)?;
    let size = ty.size() as u8;
    let access = Access { effect: Effect::Atomic, size, strength, reach };
    let operands = [first, second];
    d.emit(Action::Atomic(Box::new(Atomic { address, access, update, operands, old, changes })));
    Ok(())
}

fn formula(new: impl Fn(u64, u64, u64) -> u64 + Send + Sync + 'static) -> Update {
    Update::Formula(Box::new(new))
}

pub(super) fn reduction(operation: &str, ty: Type) -> Decoded<Update> {
    match (Format::of(ty.element()), operation) {
        (None, _) => of_integers(operation, ty),
        (Some(format), "add") => Ok(float_sum(format)),
        (Some(format), "min" | "max") if ty.bits() == 16 => {
            let extreme = if operation == "min" { f64::min } else { f64::max };
            Ok(formula(move |old, value, _| {
                format.narrow(extreme(format.widen(old), format.widen(value)), Mode::Nearest)
            }))
        }
        _ => Err(DecodeError::Unsupported),
    }
}

fn float_sum(format: Format) -> Update {
    match format {
        Format::F32 => Update::AddFloats,
        Format::F64 => {
            formula(|old, value, _| (f64::from_bits(old) + f64::from_bits(value)).to_bits())
        }
        format => {
            let rounder = Rounder { format, mode: Mode::Nearest };
            let sum = move |a, b| rounder.multiply_add(format.widen(a), 1.0, format.widen(b));
            formula(move |old, value, _| sum(old >> 16, value >> 16) << 16 | sum(old, value))
        }
    }
}

fn of_integers(operation: &str, ty: Type) -> Decoded<Update> {
    let unused = 64u32.checked_sub(ty.bits()).ok_or(DecodeError::Unsupported)?;
    // A sort key with the ordering of `ty`, which ignores any bits above its width.
    let rank = move |bits: u64| bits << unused ^ u64::from(ty.is_signed()) << 63;
    Ok(match operation {
        "add" => Update::Add,
        "min" => formula(move |old, value, _| if rank(value) < rank(old) { value } else { old }),
        "max" => formula(move |old, value, _| if rank(value) > rank(old) { value } else { old }),
        "and" => formula(|old, value, _| old & value),
        "or" => formula(|old, value, _| old | value),
        "xor" => formula(|old, value, _| old ^ value),
        "exch" => formula(|_, value, _| value),
        "inc" => formula(move |old, limit, _| if rank(old) >= rank(limit) { 0 } else { old + 1 }),
        "dec" => formula(
            move |old, limit, _| if old == 0 || rank(old) > rank(limit) { limit } else { old - 1 },
        ),
        _ => formula(move |old, expected, new| if rank(old) == rank(expected) { new } else { old }),
    })
}
