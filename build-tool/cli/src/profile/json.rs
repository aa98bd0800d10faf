//! A profile for CI. docs/profiling.md describes the fields.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use zigkernel_profile::{Counts, Finding, KernelProfile, Profile};

pub(super) fn of(profile: &Profile) -> Value {
    json!({
        "reason": "zigkernel-profile",
        "format": 1,
        "total": counts(&profile.total()),
        "findings": Vec::from_iter(profile.findings().iter().map(finding)),
        "kernels": Vec::from_iter(profile.by_cost().into_iter().map(kernel)),
    })
}

fn counts(counts: &Counts) -> Value {
    counts.named().into_iter().chain([("bank_conflicts", counts.bank_conflicts())]).collect()
}

fn finding(Finding { kernel, place, problem, figure, ideal, waste, .. }: &Finding<'_>) -> Value {
    json!({
        "kernel": kernel.name,
        "file": place.file,
        "line": place.line,
        "source": kernel.source_at(place),
        "kind": format!("{problem:?}"),
        "problem": problem.title(),
        "figure": figure,
        "ideal": ideal,
        "cure": problem.advice(),
        "waste": waste,
    })
}

fn kernel(kernel: &KernelProfile) -> Value {
    let (shape, occupancy, total) = (kernel.shape, kernel.occupancy(), kernel.total());
    let lines = kernel.lines.iter().map(
        |(place, own)| json!({ "file": place.file, "line": place.line, "counts": counts(own) }),
    );
    json!({
        "name": kernel.name,
        "files": BTreeSet::from_iter(kernel.lines.keys().map(|place| &place.file)),
        "arch": kernel.device.to_string(),
        "launches": kernel.launches,
        "largest_launch": { "blocks": shape.blocks, "threads": shape.threads, "shared_bytes": shape.shared_bytes },
        "total": counts(&total),
        "intensity": total.intensity(),
        "ptxas": kernel.assembly.map(|assembly| json!({
            "registers": assembly.registers,
            "stack": assembly.stack,
            "spill_stores": assembly.spill_stores,
            "spill_loads": assembly.spill_loads,
        })),
        "occupancy": {
            "blocks": occupancy.blocks,
            "warps": occupancy.warps,
            "most_warps": occupancy.most_warps,
            "limits": Vec::from_iter(occupancy.limits.iter().map(ToString::to_string)),
        },
        "lines": Vec::from_iter(lines),
    })
}
