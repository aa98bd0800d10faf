//! Loads and stores.

use zigkernel_ptx::{Space, Type};

use super::memory_order::{access_ordering, fence_ordering, skip_cache_hints, space_and_reach};
use crate::address::region_address;
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::program::{
    Access, Action, Address, Effect, Operation, Proxied, Reach, Rule, Strength, Transfer,
};

pub(super) fn load(d: D) -> Decoded {
    let (ty, len) = shape(d)?;
    let (space, reach) = space_and_reach(d, Reach::Anywhere);
    let (is_cached, ordering) = (d.flag("nc"), strength(d));
    let registers = d.destinations(len)?;
    let strength = match ordering {
        _ if is_cached => Strength::Cached,
        Strength::Weak if d.is_compared_and_swapped() => Strength::Guess,
        strength => strength,
    };
    let access =
        Access { strength, reach, ..Access::weak(Effect::Read, (ty.size() as usize * len) as u8) };
    let (address, element_size) = (d.address(space)?, ty.size() as u8);
    d.set_rule(Rule::Load { before: 0, after: 0 });

    if let Some(start) = parameter_offset(d, address, access.size) {
        for (&to, offset) in registers.iter().zip((start..).step_by(element_size.into())) {
            d.operate(Operation::Parameter { offset, size: element_size }, to, &[])?;
        }
    } else {
        let registers = registers.clone();
        d.emit(Action::Load(Box::new(Transfer { address, access, element_size, registers })));
    }
    for register in registers {
        let width = d.width_of(register);
        if width > ty.bits() && (ty.is_signed() || width > 32) {
            let extended = d.extended(register, ty, width);
            d.copy(register, extended)?;
        }
    }
    Ok(())
}

/// Returns the offset of an access in the kernel's parameters, if the access is known to lie within
/// a single parameter.
fn parameter_offset(d: D, address: Address, size: u8) -> Option<u32> {
    let base = d.constant_value(address.base).filter(|_| address.space == Some(Space::Param))?;
    let offset = base.wrapping_add(address.offset).checked_sub(region_address(0))?;
    let start = u32::try_from(offset).ok().filter(|start| start.is_multiple_of(size.into()))?;
    let argument = d.draft.function.arguments.iter().find(|range| range.contains(&start))?;
    (argument.end - start >= size.into()).then_some(start)
}

pub(super) fn store(d: D) -> Decoded {
    let (ty, len) = shape(d)?;
    let ((space, reach), strength) = (space_and_reach(d, Reach::Anywhere), strength(d));
    let access =
        Access { strength, reach, ..Access::weak(Effect::Write, (ty.size() as usize * len) as u8) };
    let address = d.address(space)?;
    let registers = d.source_vector(len, ty)?;
    d.set_rule(Rule::Store(registers.clone()));
    if address.space != Some(Space::Local) {
        d.stores();
    }
    let element_size = ty.size() as u8;
    d.emit(Action::Store(Box::new(Transfer { address, access, element_size, registers })));
    Ok(())
}

/// A cache policy changes no result, so any value will do.
pub(super) fn create_policy(d: D) -> Decoded {
    let (to, zero) = (d.destination()?, d.constant(0));
    d.copy(to, zero)?;
    d.ignore_rest()
}

/// `fence` and `membar`
pub(super) fn fence(d: D) -> Decoded {
    if d.flag("proxy") {
        return fence_proxy(d);
    }
    // These modifiers only weaken the fence, so they can be ignored.
    d.one_of(&["mbarrier_init", "sync_restrict::shared::cta", "sync_restrict::shared::cluster"]);
    let ordering = fence_ordering(d);
    d.may_poll();
    d.emit(Action::Fence(ordering));
    Ok(())
}

/// The emulator has no aliased addresses and no cache of tensor maps, so only the asynchronous
/// proxy matters.
fn fence_proxy(d: D) -> Decoded {
    if d.one_of(&["async", "async::generic"]).is_some() {
        let (space, _) = space_and_reach(d, Reach::Anywhere);
        let proxied =
            Proxied { shared: space != Some(Space::Global), global: space != Some(Space::Shared) };
        d.emit(Action::FenceProxy(proxied));
    }
    d.ignore_rest()
}

fn strength(d: D) -> Strength {
    skip_cache_hints(d);
    access_ordering(d).map_or(Strength::Weak, Strength::Strong)
}

/// Returns the element type and the vector length.
fn shape(d: D) -> Decoded<(Type, usize)> {
    let len =
        d.modifier(|name| ["v2", "v4", "v8"].iter().position(|&v| v == name)).map_or(1, |n| 2 << n);
    Some((d.ty()?, len))
        .filter(|&(ty, len)| (8..=64).contains(&ty.bits()) && ty.size() as usize * len <= 32)
        .ok_or(DecodeError::Unsupported)
}
