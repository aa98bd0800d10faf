//! Moves between registers, and between address spaces.

use zigkernel_ptx::{Operand, Space, Type};

use super::memory_order::space_and_reach;
use crate::address::{REGIONS_IN_CLUSTER, nearest_region, space_of, stray_address, window};
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::decode::lanewise::by_width;
use crate::decode::special::blocks_in_cluster;
use crate::program::{Narrow, Operation, Reach, Register, Rule, Wide};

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
    d.set_rule(if parts.len() == 1 { Rule::Move } else { Rule::Merge });
    if d.one_of(&["v2", "v4"]).is_some() {
        // Copy through temporaries, since the two vectors may share registers.
        let copies = Vec::from_iter(
            parts.iter().map(|&part| d.temporary(Operation::Wide(Wide::Move), &[part])),
        );
        return targets.into_iter().zip(copies).try_for_each(|(to, copy)| d.copy(to, copy));
    }
    match (&targets[..], &parts[..]) {
        (&[to], &[whole]) => d.copy(to, whole),
        (&[to], _) => pack(d, ty, to, &parts),
        (_, &[whole]) => unpack(d, ty, &targets, whole),
        _ => Err(DecodeError::Unsupported),
    }
}

fn pack(d: D, ty: Type, to: Register, parts: &[Register]) -> Decoded {
    let width = ty.bits() / parts.len() as u32;
    let (shift, low_bits) = (d.constant(width.into()), d.constant(!(u64::MAX << width)));
    let mut packed = parts[parts.len() - 1];
    for &part in parts.iter().rev().skip(1) {
        let high = d.temporary(by_width(ty, Narrow::ShiftLeft, Wide::ShiftLeft), &[packed, shift]);
        let low = d.temporary(by_width(ty, Narrow::And, Wide::And), &[part, low_bits]);
        packed = d.temporary(by_width(ty, Narrow::Or, Wide::Or), &[high, low]);
    }
    d.copy(to, packed)
}

fn unpack(d: D, ty: Type, targets: &[Register], whole: Register) -> Decoded {
    let width = u64::from(ty.bits()) / targets.len() as u64;
    for (&to, index) in targets.iter().zip(0..) {
        let operands = [whole, d.constant(index * width)];
        d.operate(
            by_width(ty, Narrow::ShiftRight { is_signed: false }, Wide::ShiftRight),
            to,
            &operands,
        )?;
    }
    Ok(())
}

/// `cvta`
pub(super) fn convert_address(d: D) -> Decoded {
    d.require(&["u64"])?;
    let space = space_and_reach(d, Reach::Anywhere).0.ok_or(DecodeError::Unsupported)?;
    let start = window(space);
    if !d.flag("to") || space == Space::Global {
        let (to, operands) = (d.destination()?, [d.source(Type::U64)?, d.constant(start)]);
        return d.operate(Operation::Wide(Wide::Add), to, &operands);
    }
    // Map an address from another space to a stray one. Otherwise, once truncated to 32 bits, it
    // could look valid in this space.
    d.map(Type::U64, move |[address]: [u64; 1]| match space_of(address) {
        found if found == space => address.wrapping_sub(start),
        found => stray_address(found),
    })
}

/// `isspacep`
pub(super) fn is_in_space(d: D) -> Decoded {
    let (space, reach) = space_and_reach(d, Reach::Anywhere);
    let space = space.ok_or(DecodeError::Unsupported)?;
    let (to, address) = (d.destination()?, d.source(Type::U64)?);
    let address =
        if d.width_of(address) == 32 { d.extended(address, Type::U32, 64) } else { address };
    let operands = [address, blocks_in_cluster(d)];
    d.assign(to, operands, move |[address, blocks]: [u64; 2]| match space_of(address) {
        Space::Shared if reach == Reach::Shared && blocks > 1 => {
            nearest_region(address.wrapping_sub(window(space))) < REGIONS_IN_CLUSTER
        }
        // The parameter window lies within the window of global memory.
        Space::Param => matches!(space, Space::Param | Space::Global),
        found => found == space,
    })
}
