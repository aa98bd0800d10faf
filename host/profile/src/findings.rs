//! What a kernel wastes, and where.

use std::cmp::Reverse;

use crate::counts::Counts;
use crate::figures::{grouped, mean};
use crate::problem::Problem;
use crate::profile::{KernelProfile, Place, Profile};

/// Waste below 1/`LEAST_SHARE` of the kernel's cost is not reported.
const LEAST_SHARE: u64 = 100;

/// Idle lanes are not reported if more lanes than this are active on average. Ragged edges leave a few idle.
const ENOUGH_LANES: u64 = 26;

/// Atomics at random addresses, as in a histogram, have up to this many conflicts or collisions per request.
const BY_CHANCE: u64 = 3;

/// Fast matrix products need only 1/`ENOUGH_WARPS` of a multiprocessor's warps.
const ENOUGH_WARPS: u32 = 8;

/// One kind of waste at one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding<'p> {
    /// The kernel that contains the line.
    pub kernel: &'p KernelProfile,
    /// The source line. A finding about a whole kernel is placed at its costliest line.
    pub place: &'p Place,
    /// The kind of waste.
    pub problem: Problem,
    /// What was counted, as in "32 sectors for each request".
    pub figure: String,
    /// The ideal value of `figure`.
    pub ideal: String,
    /// The part of the [cost](Counts::cost) that the ideal would save; 0 if only a real GPU could tell.
    pub waste: u64,
}

impl Profile {
    /// Returns the findings, the most wasteful first.
    pub fn findings(&self) -> Vec<Finding<'_>> {
        let mut all = Vec::from_iter(self.by_cost().into_iter().flat_map(KernelProfile::findings));
        all.sort_by_key(|finding| Reverse(finding.waste));
        all
    }
}

/// A line of a kernel, which can make findings about itself.
#[derive(Clone, Copy)]
struct Line<'p> {
    kernel: &'p KernelProfile,
    place: &'p Place,
    counts: &'p Counts,
}

impl<'p> Line<'p> {
    fn finding(
        self,
        problem: Problem,
        figure: String,
        ideal: impl ToString,
        waste: u64,
    ) -> Finding<'p> {
        Finding {
            kernel: self.kernel,
            place: self.place,
            problem,
            figure,
            ideal: ideal.to_string(),
            waste,
        }
    }

    fn excess(
        self,
        problem: Problem,
        unit: &str,
        requests: u64,
        actual: u64,
        ideal: u64,
    ) -> Finding<'p> {
        let figure = format!("{} {unit} for each request", mean(actual, requests));
        self.finding(problem, figure, mean(ideal, requests), actual - ideal)
    }

    fn sectors(self) -> [Finding<'p>; 3] {
        let counts = self.counts;
        [
            (
                Problem::UncoalescedLoads,
                counts.global_load_requests,
                counts.global_load_sectors,
                counts.ideal_global_load_sectors,
            ),
            (
                Problem::UncoalescedStores,
                counts.global_store_requests,
                counts.global_store_sectors,
                counts.ideal_global_store_sectors,
            ),
            (
                Problem::UncoalescedAtomics,
                counts.atomic_requests,
                counts.global_atomic_sectors,
                counts.ideal_global_atomic_sectors,
            ),
        ]
        .map(|(problem, requests, actual, ideal)| {
            let problem = if actual <= ideal + requests { Problem::Misalignment } else { problem };
            self.excess(problem, "sectors", requests, actual, ideal)
        })
    }

    /// A line that copies between two tiles may have its conflicts on one side only.
    fn bank_conflicts(self) -> Finding<'p> {
        let (counts, [mut requests, mut wavefronts, mut conflicts]) = (self.counts, [0; 3]);
        if counts.shared_load_bank_conflicts > 0 {
            requests += counts.shared_load_requests;
            wavefronts += counts.shared_load_wavefronts;
            conflicts += counts.shared_load_bank_conflicts;
        }
        if counts.shared_store_bank_conflicts > 0 {
            requests += counts.shared_store_requests;
            wavefronts += counts.shared_store_wavefronts;
            conflicts += counts.shared_store_bank_conflicts;
        }
        if counts.shared_atomic_bank_conflicts > BY_CHANCE * counts.atomic_requests {
            requests += counts.atomic_requests;
            wavefronts += counts.atomic_requests + counts.shared_atomic_bank_conflicts;
            conflicts += counts.shared_atomic_bank_conflicts;
        }
        self.excess(
            Problem::BankConflicts,
            "wavefronts",
            requests,
            wavefronts,
            wavefronts - conflicts,
        )
    }

    fn collisions(self) -> Option<Finding<'p>> {
        let Counts { atomic_collisions, atomic_requests, .. } = *self.counts;
        let figure = format!(
            "{} lanes of each request repeat an address",
            mean(atomic_collisions, atomic_requests)
        );
        (atomic_collisions > BY_CHANCE * atomic_requests)
            .then(|| self.finding(Problem::AtomicCollisions, figure, 0, atomic_collisions))
    }
}

impl KernelProfile {
    fn findings(&self) -> Vec<Finding<'_>> {
        let total = self.total();
        let mut all =
            Vec::from_iter(self.idle_lanes(&total).into_iter().chain(self.stack_traffic(&total)));
        for line in self.each_line() {
            all.extend(
                line.sectors().into_iter().chain([line.bank_conflicts()]).chain(line.collisions()),
            );
        }
        all.retain(|finding| finding.waste > total.cost() / LEAST_SHARE);
        all.extend(self.spills().into_iter().chain(self.low_occupancy()));
        all
    }

    fn each_line(&self) -> impl Iterator<Item = Line<'_>> {
        self.lines.iter().map(|(place, counts)| Line { kernel: self, place, counts })
    }

    fn line_with_most<T: Ord>(&self, measure: impl Fn(&Counts) -> T) -> Option<Line<'_>> {
        self.each_line().max_by_key(|line| measure(line.counts))
    }

    /// The finding is placed at the branch before the line with the most idle lanes.
    fn idle_lanes(&self, total: &Counts) -> Option<Finding<'_>> {
        if total.active_lanes >= ENOUGH_LANES * total.instructions {
            return None;
        }
        let idle = |counts: &Counts| counts.instructions - counts.active_lanes.div_ceil(32);
        let (worst, threads) = (self.line_with_most(idle)?, u64::from(self.shape.threads));
        let is_branch_before = |line: &Line<'_>| {
            line.counts.divergent_branches > 0
                && line.place.file == worst.place.file
                && line.place <= worst.place
        };
        let (problem, line) = if threads < ENOUGH_LANES * threads.div_ceil(32)
            || total.divergent_branches == 0
        {
            (Problem::PartialWarps, worst)
        } else {
            (Problem::Divergence, self.each_line().filter(is_branch_before).last().unwrap_or(worst))
        };
        let lanes = mean(worst.counts.active_lanes, worst.counts.instructions);
        Some(line.finding(
            problem,
            format!("Line {} runs with {lanes} of 32 lanes", worst.place.line),
            32,
            idle(total),
        ))
    }

    /// An array is written at one line and read at another, so report one finding, at the line that reads most.
    fn stack_traffic(&self, total: &Counts) -> Option<Finding<'_>> {
        if self.assembly.is_some_and(|assembly| assembly.stack == 0) {
            return None;
        }
        let line = self
            .line_with_most(|counts| (counts.local_load_requests, counts.local_store_requests))?;
        let figure = format!("The kernel moves {} bytes on its stack", grouped(total.local_bytes));
        Some(line.finding(Problem::LocalMemory, figure, 0, total.local_bytes / 32))
    }

    /// ptxas does not say where spills are or how often they run, so assume that each runs once.
    fn spills(&self) -> Option<Finding<'_>> {
        let bytes = self
            .assembly
            .map(|assembly| assembly.spill_stores + assembly.spill_loads)
            .filter(|&bytes| bytes > 0)?;
        let warps = self.shape.blocks * u64::from(self.shape.threads.div_ceil(32));
        let figure = format!(
            "ptxas stores and loads {bytes} bytes for each thread, somewhere in the kernel"
        );
        Some(self.line_with_most(Counts::cost)?.finding(
            Problem::Spills,
            figure,
            0,
            warps * u64::from(bytes),
        ))
    }

    fn low_occupancy(&self) -> Option<Finding<'_>> {
        let occupancy =
            Some(self.occupancy()).filter(|own| own.warps * ENOUGH_WARPS < own.most_warps)?;
        let figure = format!("The kernel's occupancy is {occupancy}");
        Some(self.line_with_most(Counts::cost)?.finding(
            Problem::LowOccupancy,
            figure,
            "enough warps to hide latency",
            0,
        ))
    }
}
