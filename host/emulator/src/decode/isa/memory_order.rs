//! The modifiers that concern spaces, caches and the memory model.

use zigkernel_ptx::Space;

use crate::decode::decoder::D;
use crate::program::{Ordering, Reach, Scope};

/// Consumes the next state space modifier, if any, and returns it with where the address may point.
/// That is `otherwise`, unless the modifier names shared memory.
pub(super) fn space_and_reach(d: D, otherwise: Reach) -> (Option<Space>, Reach) {
    let named = d.modifier(|name| match (name, Space::from_name(name)) {
        ("shared::cluster", _) => Some((Some(Space::Shared), Reach::Cluster)),
        (_, Some(Space::Shared)) => Some((Some(Space::Shared), Reach::Shared)),
        (_, space) => Some((Some(space?), otherwise)),
    });
    named.unwrap_or((None, otherwise))
}

/// Consumes cache hints, which change no result.
pub(super) fn skip_cache_hints(d: D) {
    // Older code polls with `ld.cg`.
    if d.has("cg") {
        d.may_poll();
    }
    if d.flag("L2::cache_hint") {
        d.drop_last_operand();
    }
    let is_hint = |name: &str| {
        matches!(name, "ca" | "cg" | "cs" | "lu" | "wb" | "wt" | "weak" | "mmio")
            || name.starts_with("L1::")
            || name.starts_with("L2::")
    };
    while d.modifier(|name| is_hint(name).then_some(())).is_some() {}
}

/// Returns the memory ordering, or `None` for a weak load or store.
pub(super) fn access_ordering(d: D) -> Option<Ordering> {
    let name = d.one_of(&["volatile", "cv", "relaxed", "acquire", "release", "acq_rel"])?;
    d.may_poll();
    Some(ordering(d, name))
}

pub(super) fn atomic_ordering(d: D) -> Ordering {
    access_ordering(d).unwrap_or_else(|| ordering(d, "relaxed"))
}

pub(super) fn fence_ordering(d: D) -> Ordering {
    let name = d.one_of(&["sc", "acquire", "release", "acq_rel"]);
    ordering(d, name.unwrap_or("acq_rel"))
}

fn ordering(d: D, name: &str) -> Ordering {
    let scope = match d.one_of(&["cta", "cluster", "gl", "gpu", "sys"]) {
        Some("cta") => Scope::Block,
        Some("cluster") => Scope::Cluster,
        _ => Scope::Device,
    };
    Ordering {
        scope,
        acquires: matches!(name, "acquire" | "acq_rel" | "sc"),
        releases: matches!(name, "release" | "acq_rel" | "sc"),
    }
}
