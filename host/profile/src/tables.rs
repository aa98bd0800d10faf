//! A kernel's figures as text, for the terminal and for the HTML page alike.

use std::cmp::Reverse;

use crate::counts::Counts;
use crate::figures::{count, grouped, mean};
use crate::profile::{Assembly, KernelProfile, Place, Shape};

/// A column in the table of a kernel's lines.
#[derive(Clone, Copy)]
pub struct Column {
    /// Its heading.
    pub title: &'static str,
    value: fn(&Counts) -> u64,
    /// Whether the value is a mean per instruction.
    is_mean: bool,
}

const fn column(title: &'static str, value: fn(&Counts) -> u64) -> Column {
    Column { title, value, is_mean: false }
}

const COLUMNS: [Column; 11] = [
    column("Instructions", |counts| counts.instructions),
    Column { is_mean: true, ..column("Lanes", |counts| counts.active_lanes) },
    column("Divergent", |counts| counts.divergent_branches),
    column("Sectors", Counts::global_sectors),
    column("Ideal", Counts::ideal_global_sectors),
    column("Wavefronts", Counts::shared_wavefronts),
    column("Conflicts", Counts::bank_conflicts),
    column("Local bytes", |counts| counts.local_bytes),
    column("Collisions", |counts| counts.atomic_collisions),
    column("Barriers", |counts| counts.barriers),
    column("Operations", |counts| counts.float_operations + counts.tensor_operations),
];

impl Column {
    /// Formats this column's value; empty for 0.
    pub fn cell(self, counts: &Counts) -> String {
        match (self.value)(counts) {
            0 => String::new(),
            value if self.is_mean => mean(value, counts.instructions),
            value => grouped(value),
        }
    }
}

impl Counts {
    /// The instruction mix, as in "integer 60%, memory 25%, move 15%".
    pub fn mix(&self) -> String {
        let mut kinds = [
            ("integer", self.integer_instructions),
            ("float", self.float_instructions),
            ("tensor", self.tensor_instructions),
            ("memory", self.memory_instructions),
            ("move", self.move_instructions),
            ("control", self.control_instructions),
            ("sync", self.sync_instructions),
        ];
        kinds.sort_by_key(|&(_, number)| Reverse(number));
        let share = |(kind, number): &(_, u64)| {
            format!("{kind} {:.0}%", 100.0 * *number as f64 / self.instructions as f64)
        };
        Vec::from_iter(kinds.iter().filter(|(_, number)| *number > 0).map(share)).join(", ")
    }
}

impl KernelProfile {
    /// The columns in which the kernel has anything to show.
    pub fn columns(&self) -> Vec<Column> {
        let total = self.total();
        COLUMNS.into_iter().filter(|column| (column.value)(&total) > 0).collect()
    }

    /// As in "1 launch of 64 blocks of 256 threads, as on sm_90".
    pub fn describe_launches(&self) -> String {
        let Shape { blocks, threads, .. } = self.shape;
        let (launches, largest) =
            (count(self.launches, "launch"), if self.launches > 1 { ", the largest" } else { "" });
        format!(
            "{launches}{largest} of {} of {}, as on {}",
            count(blocks, "block"),
            count(threads.into(), "thread"),
            self.device
        )
    }

    /// The kernel's totals, each with a label. Kinds of work that it does not do are omitted.
    pub fn summary(&self) -> Vec<(&'static str, String)> {
        let (total, mut rows) = (self.total(), Vec::new());
        let mut row = |label, is_done: u64, text: String| {
            if is_done > 0 {
                rows.push((label, text));
            }
        };
        let lanes = mean(total.active_lanes, total.instructions);
        row(
            "Instructions",
            1,
            format!("{} by warps, with {lanes} of 32 lanes active", grouped(total.instructions)),
        );
        row("Mix", 1, total.mix());
        row(
            "Branches",
            total.branches,
            format!(
                "{}, {} of them divergent",
                grouped(total.branches),
                grouped(total.divergent_branches)
            ),
        );
        for (label, requests, sectors, ideal) in [
            (
                "Global loads",
                total.global_load_requests,
                total.global_load_sectors,
                total.ideal_global_load_sectors,
            ),
            (
                "Global stores",
                total.global_store_requests,
                total.global_store_sectors,
                total.ideal_global_store_sectors,
            ),
        ] {
            row(
                label,
                requests,
                format!(
                    "{}, {} (the ideal is {})",
                    count(requests, "request"),
                    count(sectors, "sector"),
                    grouped(ideal)
                ),
            );
        }
        for (label, requests, wavefronts, conflicts) in [
            (
                "Shared loads",
                total.shared_load_requests,
                total.shared_load_wavefronts,
                total.shared_load_bank_conflicts,
            ),
            (
                "Shared stores",
                total.shared_store_requests,
                total.shared_store_wavefronts,
                total.shared_store_bank_conflicts,
            ),
        ] {
            row(
                label,
                requests,
                [
                    count(requests, "request"),
                    count(wavefronts, "wavefront"),
                    count(conflicts, "bank conflict"),
                ]
                .join(", "),
            );
        }
        let local = [
            count(total.local_load_requests, "load"),
            count(total.local_store_requests, "store"),
            count(total.local_bytes, "byte"),
        ];
        row("Local memory", total.local_bytes, local.join(", "));
        let atomics = [
            count(total.atomic_requests, "request"),
            count(total.atomic_collisions, "collision"),
            count(total.global_atomic_sectors, "sector"),
            count(total.shared_atomic_bank_conflicts, "bank conflict"),
        ];
        row("Atomics", total.atomic_requests, atomics.join(", "));
        row("Barriers", total.barriers, format!("{} by warps", count(total.barriers, "arrival")));
        row(
            "Arithmetic",
            total.float_operations,
            format!(
                "{}, {} of them in f64",
                count(total.float_operations, "float operation"),
                grouped(total.double_operations)
            ),
        );
        row("Tensor cores", total.tensor_operations, count(total.tensor_operations, "operation"));
        let intensity = total.intensity().unwrap_or_default();
        row(
            "Intensity",
            total.global_bytes,
            format!(
                "{intensity:.2} operations for each of {} global bytes",
                grouped(total.global_bytes)
            ),
        );

        let is_ptx = self.lines.keys().all(|place| place.file == Place::PTX);
        row(
            "Lines",
            is_ptx.into(),
            "those of the PTX, which names no source; nvcc needs -lineinfo".to_owned(),
        );

        if let Some(Assembly { registers, stack, spill_stores, spill_loads, .. }) = self.assembly {
            let spills = match spill_stores + spill_loads {
                0 => "no spills".to_owned(),
                _ => format!("spills {spill_stores} bytes and loads {spill_loads}"),
            };
            row("ptxas", 1, format!("{registers} registers, {stack} bytes of stack, {spills}"));
            row("Occupancy", 1, self.occupancy().to_string());
        } else {
            row(
                "Occupancy",
                1,
                format!("at most {}; only ptxas knows the registers", self.occupancy()),
            );
        }
        rows
    }
}
