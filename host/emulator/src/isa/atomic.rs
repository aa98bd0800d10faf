//! Atomic updates and fences. Each is sequentially consistent, which every weaker ordering allows.

use zigkernel_ptx::{Space, Type};

use super::D;
use super::access::{order_accesses, ordering};
use super::float::{Float, flush};
use crate::lanes::Value;
use crate::memory::{Access, Effect, Word, space_of};
use crate::program::{Address, DecodeError, Decoded, Register, Source};

struct Update {
    old: Register,
    address: Address,
    operands: [Source; 2],
}

/// `atom`, and `red`, which gives no result.
pub(super) fn update(d: D, opcode: &str) -> Decoded {
    let (ty, space) = (d.ty()?, d.space());
    ordering(d);
    d.may_poll();
    let operation =
        d.require(&["add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"])?;
    let old = if opcode == "atom" { d.destination()? } else { d.scratch() };
    let address = d.address(space)?;
    let first = d.source(ty)?;
    let second = if operation == "cas" { d.source(ty)? } else { address.base.clone() };
    let update = Update { old, address, operands: [first, second] };

    match (operation, ty) {
        // In global memory, and only there, this one flushes subnormals.
        ("add", Type::F32) => update.emit(d, move |old: u32, value, address| {
            let is_global = space.unwrap_or(space_of(address)) == Space::Global;
            let flush = |x| if is_global { flush(x) } else { x };
            flush(flush(f32::from_bits(old)) + flush(f32::from_bits(value))).canonical().to_bits()
        }),
        ("add", Type::F64) => update
            .emit(d, |old: u64, value, _| (f64::from_bits(old) + f64::from_bits(value)).to_bits()),
        ("inc", Type::U32) => {
            update.emit(d, |old: u32, limit, _| if old >= limit { 0 } else { old + 1 })
        }
        ("dec", Type::U32) => update
            .emit(d, |old: u32, limit, _| if old == 0 || old > limit { limit } else { old - 1 }),
        _ => by_integer_type!(
            ty,
            T,
            match operation {
                "add" => update.emit(d, |old: T, value, _| old.wrapping_add(value)),
                "min" => update.emit(d, |old: T, value, _| old.min(value)),
                "max" => update.emit(d, |old: T, value, _| old.max(value)),
                "and" => update.emit(d, |old: T, value, _| old & value),
                "or" => update.emit(d, |old: T, value, _| old | value),
                "xor" => update.emit(d, |old: T, value, _| old ^ value),
                "exch" => update.emit(d, |_: T, value, _| value),
                "cas" => update.emit(d, |old: T, expected, new| if old == expected {
                    T::from_register(new)
                } else {
                    old
                }),
                _ => Err(DecodeError::Unsupported),
            }
        ),
    }
}

impl Update {
    /// `new` gets the old value and both operands. The second is the address, except in `cas`.
    fn emit<T: Word>(self, d: D, new: impl Fn(T, T, u64) -> T + Send + Sync + 'static) -> Decoded {
        let access = Access { effect: Effect::Atomic, size: size_of::<T>() as u32 };
        d.emit(Box::new(move |machine, mask| {
            let cells = self.address.resolve(machine, access, mask)?;
            let [first, second] =
                self.operands.each_ref().map(|source| machine.registers.read(source));
            let old =
                cells.update(|lane, old| new(old, T::from_register(first[lane]), second[lane]));
            machine.registers.write(self.old, &old, mask);
            Ok(())
        }));
        Ok(())
    }
}

/// `fence` and `membar`
pub(super) fn fence(d: D) -> Decoded {
    ordering(d);
    d.flag("gl");
    d.may_poll();
    order_accesses(d, true);
    Ok(())
}
