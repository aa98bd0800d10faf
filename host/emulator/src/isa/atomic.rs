//! Atomic updates and fences. Each is sequentially consistent, which every weaker ordering allows.

use zigkernel_ptx::{Space, Type};

use super::D;
use super::access::{emit_fence, ordering};
use super::exact::Rounder;
use super::float::{Float, flush};
use super::rounding::{Format, Mode};
use crate::check::Rule;
use crate::lanes::Value;
use crate::memory::{Access, Effect, Word, space_of};
use crate::program::{Address, DecodeError, Decoded, Register, Source};
use crate::simd::widest_op;

struct Update {
    old: Register,
    address: Address,
    operands: [Source; 2],
}

/// `atom`, and `red`, which gives no result.
pub(super) fn update(d: D, opcode: &str) -> Decoded {
    let (ty, space) = (d.ty()?, d.space());
    if matches!(ordering(d), Some("release" | "acq_rel")) {
        emit_fence(d);
    }
    d.may_poll();
    d.stores();
    let operation =
        d.require(&["add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"])?;
    d.set_rule(Rule::Strict { reads_memory: operation != "exch" });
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
        ("add", _)
            if let Some(format) = Format::of(ty.element())
                && d.flag("noftz") =>
        {
            let rounder = Rounder { format, mode: Mode::Nearest };
            let sum = move |a: u32, b: u32| {
                rounder.multiply_add(format.widen(a.into()), 1.0, format.widen(b.into())) as u32
            };
            if ty.element() == ty {
                update.emit(d, move |old: u16, value, _| sum(old.into(), value.into()) as u16)
            } else {
                update.emit(d, move |old: u32, value, _| {
                    sum(old >> 16, value >> 16) << 16 | sum(old, value)
                })
            }
        }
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
        let access = Access::new(Effect::Atomic, size_of::<T>() as u32);
        // One host thread runs all of a block.
        let is_contended = self.address.space != Some(Space::Shared);
        d.emit(widest_op(
            #[inline(always)]
            move |machine, mask| {
                let cells = self.address.resolve(machine, access, mask)?;
                let [first, second] =
                    self.operands.each_ref().map(|source| machine.registers.read(source));
                let old = cells.update(is_contended, |lane, old| {
                    new(old, T::from_register(first[lane]), second[lane])
                });
                drop(cells);
                machine.registers.write(self.old, &old, mask);
                Ok(())
            },
        ));
        Ok(())
    }
}

/// `fence` and `membar`
pub(super) fn fence(d: D) -> Decoded {
    ordering(d);
    d.flag("gl");
    d.may_poll();
    emit_fence(d);
    Ok(())
}
