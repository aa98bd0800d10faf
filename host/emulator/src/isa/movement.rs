//! Moves between registers, and between address spaces.

use zigkernel_ptx::{Operand, Space, Type};

use super::D;
use crate::memory::{Kind, space_of, window};
use crate::program::{DecodeError, Decoded, Source};

/// `mov`, which also packs and unpacks.
pub(super) fn copy(d: D) -> Decoded {
    let ty = d.ty()?;
    if ty.bits() > 64 {
        return Err(DecodeError::Unsupported);
    }
    let len = |operand: Option<&Operand<'_>>| match operand {
        Some(Operand::Vector(parts)) => parts.len().clamp(1, 4),
        _ => 1,
    };
    let targets = d.destinations(len(d.peek()))?;
    let parts = d.source_vector(len(d.peek()), ty)?;
    let width = ty.bits() / targets.len().max(parts.len()) as u32;

    match (&targets[..], &parts[..]) {
        (&[to], [whole]) => d.copy(to, whole.clone()),
        (&[to], _) => {
            let packed = parts.into_iter().rev().fold(Source::constant(0), |high, low| {
                d.compute([high, low], move |[high, low]: [u64; 2]| {
                    high << width | low & !(u64::MAX << width)
                })
            });
            d.copy(to, packed)
        }
        (_, [whole]) => targets.into_iter().zip(0..).try_for_each(|(to, index)| {
            d.assign(to, [whole.clone()], move |[whole]: [u64; 1]| whole >> (index * width))
        }),
        _ => Err(DecodeError::Unsupported),
    }
}

/// `cvta`
pub(super) fn convert_address(d: D) -> Decoded {
    d.require(&["u64"])?;
    let start = window(d.space().ok_or(DecodeError::Unsupported)?);
    let shift = if d.flag("to") { start.wrapping_neg() } else { start };
    d.map(Type::U64, move |[address]: [u64; 1]| address.wrapping_add(shift))
}

/// `isspacep`
pub(super) fn is_in_space(d: D) -> Decoded {
    let space = d.space().ok_or(DecodeError::Unsupported)?;
    let to = d.destination()?;
    let address = d.source(Type::U64)?;
    d.emit(Box::new(move |machine, mask| {
        let is_const = |address| {
            let allocation = machine.memory.global.nearest(address);
            allocation.is_some_and(|allocation| {
                matches!(allocation.kind, Kind::Variable { is_const: true, .. })
            })
        };
        let results = machine.registers.read(&address).map(|address| match space_of(address) {
            Space::Global if is_const(address) => (space == Space::Const).into(),
            found => (space == found).into(),
        });
        machine.registers.write(to, &results, mask);
        Ok(())
    }));
    Ok(())
}
