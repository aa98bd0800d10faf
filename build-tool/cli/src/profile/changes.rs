//! How the profile changed since the previous run, for `watch profile`.

use std::collections::BTreeMap;
use std::fmt::Write;

use zigkernel_profile::{Assembly, Counts, Profile, grouped};

pub(super) fn between(earlier: &Profile, now: &Profile) -> String {
    let (earlier, now, mut text) = (figures(earlier), figures(now), String::new());
    for name in earlier.keys().filter(|name| !now.contains_key(*name)) {
        _ = writeln!(text, "`{name}` is no longer launched.");
    }
    for (name, new) in &now {
        let Some(old) = earlier.get(name) else {
            _ = writeln!(text, "`{name}` is new.");
            continue;
        };
        if old != new {
            _ = writeln!(text, "`{name}`");
        }
        for (&(label, old), &(_, new)) in old.iter().zip(new).filter(|(old, new)| old != new) {
            let share = if old == 0 {
                String::new()
            } else {
                format!(" ({:+.0}%)", 100.0 * (new as f64 / old as f64 - 1.0))
            };
            _ = writeln!(text, "  {label:<20}{} -> {}{share}", grouped(old), grouped(new));
        }
    }
    if text.is_empty() { "No count has changed.\n".to_owned() } else { text }
}

/// Keyed by kernel name, since an edit changes the kernels' modules.
fn figures(profile: &Profile) -> BTreeMap<&str, [(&'static str, u64); 13]> {
    let mut figures = BTreeMap::new();
    for kernel in profile.by_cost() {
        let total: Counts = profile
            .kernels
            .iter()
            .filter(|other| other.name == kernel.name)
            .map(|other| other.total())
            .sum();
        let Assembly { registers, spill_stores, .. } = kernel.assembly.unwrap_or_default();
        figures.entry(&*kernel.name).or_insert([
            ("Instructions", total.instructions),
            ("Divergent branches", total.divergent_branches),
            ("Sectors loaded", total.global_load_sectors),
            ("Sectors stored", total.global_store_sectors),
            ("Wavefronts", total.shared_wavefronts()),
            ("Bank conflicts", total.bank_conflicts()),
            ("Local bytes", total.local_bytes),
            ("Atomic collisions", total.atomic_collisions),
            ("Barriers", total.barriers),
            ("Operations", total.float_operations + total.tensor_operations),
            ("Registers", registers.into()),
            ("Spilled bytes", spill_stores.into()),
            ("Resident warps", kernel.occupancy().warps.into()),
        ]);
    }
    figures
}
