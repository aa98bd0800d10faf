//! Instructions in which each lane's result depends on its own operands alone.
//!
//! Such an instruction is either an [`Operation`] for which the machine has vector code, or a
//! function of one lane. The function may be called with any operands, even those of lanes that
//! never reach the instruction, so it must not panic.

use zigkernel_ptx::Type;

use super::decoder::Decoder;
use super::error::Decoded;
use super::names::Kind;
use crate::lanes::{Value, lanes};
use crate::program::{Action, Compute, Logic, Narrow, Operation, Register, Wide};

pub(super) trait Lanewise<T, R, const N: usize>:
    Fn([T; N]) -> R + Send + Sync + 'static
{
}

impl<T, R, const N: usize, F: Fn([T; N]) -> R + Send + Sync + 'static> Lanewise<T, R, N> for F {}

pub(super) fn formula<T: Value, R: Value, const N: usize>(
    function: impl Lanewise<T, R, N>,
) -> Operation {
    Operation::Formula(Box::new(move |from, to, mask| {
        for lane in lanes(mask) {
            let operands = std::array::from_fn(|index| T::from_register(from[index].get(lane)));
            to.set(lane, function(operands).to_register());
        }
    }))
}

impl Decoder<'_, '_, '_> {
    /// Emits `to = operation(operands)`. It never fails, but returns `Decoded` so that a decoding
    /// function can end with it.
    pub(super) fn operate(
        &mut self,
        operation: Operation,
        to: Register,
        operands: &[Register],
    ) -> Decoded {
        let mut from = [*operands.first().unwrap_or(&to); 4];
        from[..operands.len()].copy_from_slice(operands);
        self.emit(Action::Compute(Compute { operation, to, from, count: operands.len() as u8 }));
        Ok(())
    }

    /// Reads a destination and `count` sources of type `ty`, and emits `operation` on them.
    pub(super) fn apply(&mut self, operation: Operation, ty: Type, count: usize) -> Decoded {
        let to = self.destination()?;
        let sources = (0..count).map(|_| self.source(ty)).collect::<Decoded<Vec<_>>>()?;
        self.operate(operation, to, &sources)
    }

    /// Computes a value into a temporary register, for use later in this instruction.
    pub(super) fn temporary(&mut self, operation: Operation, operands: &[Register]) -> Register {
        let to = self.scratch();
        _ = self.operate(operation, to, operands);
        to
    }

    /// Like `operate`, with a per-lane function as the operation.
    pub(super) fn assign<T: Value, R: Value, const N: usize>(
        &mut self,
        to: Register,
        sources: [Register; N],
        function: impl Lanewise<T, R, N>,
    ) -> Decoded {
        self.operate(formula(function), to, &sources)
    }

    /// Like `apply`, with a per-lane function as the operation.
    pub(super) fn map<T: Value, R: Value, const N: usize>(
        &mut self,
        ty: Type,
        function: impl Lanewise<T, R, N>,
    ) -> Decoded {
        self.apply(formula(function), ty, N)
    }

    /// Like `temporary`, with a per-lane function as the operation.
    pub(super) fn compute<T: Value, R: Value, const N: usize>(
        &mut self,
        sources: [Register; N],
        function: impl Lanewise<T, R, N>,
    ) -> Register {
        self.temporary(formula(function), &sources)
    }

    /// Like `map`, but once per element if `ty` is a packed pair. `function` works on raw bits.
    pub(super) fn map_elements<const N: usize>(
        &mut self,
        ty: Type,
        function: Box<dyn Lanewise<u64, u64, N>>,
    ) -> Decoded {
        let (bits, is_pair) = (ty.element().bits().min(64), ty.element() != ty);
        let kept = u64::MAX >> (64 - bits);
        self.map(ty, move |operands: [u64; N]| {
            let element =
                |shift| (function(operands.map(|each| each >> shift & kept)) & kept) << shift;
            element(0) | if is_pair { element(bits) } else { 0 }
        })
    }

    /// Copies `from` to `to`. A temporary `from` must not be used afterwards, because the op that
    /// computes it may be redirected to `to`.
    pub(super) fn copy(&mut self, to: Register, from: Register) -> Decoded {
        if let Some(Action::Compute(last)) = self.actions.last_mut()
            && last.to == from
            && self.draft.names.kind(from) == Kind::Temporary
        {
            last.to = to;
            return Ok(());
        }
        match self.width_of(to) {
            1 => self.operate(Operation::Predicate(Logic::Or), to, &[from, from]),
            ..=32 => self.operate(Operation::Narrow(Narrow::Move), to, &[from]),
            _ => self.operate(Operation::Wide(Wide::Move), to, &[from]),
        }
    }

    /// Sign- or zero-extends an integer of type `ty` to at least `width` bits.
    pub(super) fn extended(&mut self, mut value: Register, ty: Type, width: u32) -> Register {
        let (bits, is_signed) = (ty.bits(), ty.is_signed());
        if bits < width.min(32) {
            let extend = Narrow::Extend { bits: bits as u8, is_signed };
            value = self.temporary(Operation::Narrow(extend), &[value]);
        }
        if bits <= 32 && width > 32 {
            value = self.temporary(Operation::Wide(Wide::Extend { is_signed }), &[value]);
        }
        value
    }
}

/// Returns `narrow` for a type of up to 32 bits, and otherwise `wide`.
pub(super) fn by_width(ty: Type, narrow: Narrow, wide: Wide) -> Operation {
    if ty.bits() <= 32 { Operation::Narrow(narrow) } else { Operation::Wide(wide) }
}
