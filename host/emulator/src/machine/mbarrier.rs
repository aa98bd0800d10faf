//! The state of one `mbarrier`.
//!
//! A phase completes only when a thread tests it, and only then do its copies write their data.
//! That is the latest that a GPU allows, so a missing wait is exposed.

use crate::fault::{Cause, Place};
use crate::lanes::Mask;
use crate::program::Origin;

/// The maximum arrival count, and the maximum byte count of a phase.
const MOST: u32 = (1 << 20) - 1;

pub(super) struct Mbarrier<'l> {
    place: Place,
    /// The number of completed phases.
    phase: u32,
    arrivals: u32,
    missing_arrivals: u32,
    expected_bytes: u32,
    brought_bytes: u32,
    /// The last instruction that added to `expected_bytes` in this phase, for error messages.
    expecter: Option<&'l Origin>,
    parcels: Vec<Parcel>,
    /// The warps that have successfully waited for the previous phase.
    witnesses: Mask,
}

/// A bulk copy's deferred write to the shared memory of the barrier's block.
pub(super) struct Parcel {
    pub(super) region: usize,
    pub(super) position: usize,
    pub(super) bytes: Vec<u8>,
}

impl<'l> Mbarrier<'l> {
    pub(super) fn new(place: Place, arrivals: u32) -> Result<Self, Cause> {
        if !(1..=MOST).contains(&arrivals) {
            let problem = format!("must count 1 to {MOST} arrivals, not {arrivals}");
            return Err(Cause::Mbarrier { place, problem });
        }
        Ok(Self {
            place,
            phase: 0,
            arrivals,
            missing_arrivals: arrivals,
            expected_bytes: 0,
            brought_bytes: 0,
            expecter: None,
            parcels: Vec::new(),
            witnesses: 0,
        })
    }

    /// Records `count` arrivals, and returns the barrier's state from before them.
    pub(super) fn arrive(&mut self, count: u32, drops: bool) -> Result<u64, Cause> {
        let state = u64::from(self.missing_arrivals) << 32 | u64::from(self.phase);
        let Some(missing) = self.missing_arrivals.checked_sub(count) else {
            return Err(self.fault(format!(
                "gets more than the {} of phase {} before any thread has waited for that phase; \
                 its count is too low, or a wait has the wrong parity",
                arrivals(self.arrivals),
                self.phase
            )));
        };
        self.missing_arrivals = missing;
        self.arrivals = self.arrivals.saturating_sub(if drops { count } else { 0 });
        Ok(state)
    }

    pub(super) fn expect(&mut self, bytes: u32, origin: &'l Origin) -> Result<(), Cause> {
        (self.expected_bytes, self.expecter) =
            (self.expected_bytes.saturating_add(bytes), Some(origin));
        self.check_range(self.expected_bytes)
    }

    pub(super) fn bring(&mut self, bytes: u32, parcel: Option<Parcel>) -> Result<(), Cause> {
        self.brought_bytes = self.brought_bytes.saturating_add(bytes);
        self.parcels.extend(parcel);
        self.check_range(self.brought_bytes)
    }

    fn check_range(&self, bytes: u32) -> Result<(), Cause> {
        if bytes <= MOST {
            return Ok(());
        }
        Err(self.fault(format!("cannot count more than {MOST} bytes in one phase")))
    }

    /// Completes the phase if all its arrivals and bytes are in, and returns its deferred writes.
    pub(super) fn settle(&mut self) -> Result<Option<Vec<Parcel>>, Cause> {
        if self.missing_arrivals > 0 || self.brought_bytes < self.expected_bytes {
            return Ok(None);
        }
        if self.brought_bytes > self.expected_bytes {
            return Err(self.fault(format!(
                "has the wrong byte count in phase {}: {}",
                self.phase,
                self.bytes()
            )));
        }
        (self.phase, self.missing_arrivals) = (self.phase.wrapping_add(1), self.arrivals);
        (self.expected_bytes, self.brought_bytes, self.expecter, self.witnesses) = (0, 0, None, 0);
        Ok(Some(std::mem::take(&mut self.parcels)))
    }

    /// Whether the latest phase with the same parity as `phase` has completed.
    pub(super) fn has_ended(&self, phase: u64) -> bool {
        (phase as u32 ^ self.phase) & 1 != 0
    }

    /// Records a successful wait by `warp`. Returns whether the warp sees this completed phase for
    /// the first time.
    pub(super) fn witness(&mut self, warp: usize) -> bool {
        let is_news = self.phase > 0 && self.witnesses & 1 << warp == 0;
        self.witnesses |= 1 << warp;
        is_news
    }

    /// Describes what the current phase is still waiting for, for a deadlock report.
    pub(super) fn describe(&self) -> String {
        let Self { place: Place { offset, region, .. }, phase, .. } = self;
        let need = match self.missing_arrivals {
            0 => self.bytes(),
            missing => format!("it still needs {missing} of its {}", arrivals(self.arrivals)),
        };
        let doubt = if *phase > 0 && self.witnesses == 0 {
            format!("; no thread has waited for phase {}, so check the parity", phase - 1)
        } else {
            String::new()
        };
        format!("phase {phase} of the mbarrier at offset {offset} of {region}: {need}{doubt}")
    }

    fn bytes(&self) -> String {
        let expecter = self.expecter.map(|origin| format!(" (at {origin})")).unwrap_or_default();
        format!(
            "it expects {} bytes{expecter}, but its copies deliver {}",
            self.expected_bytes, self.brought_bytes
        )
    }

    fn fault(&self, problem: String) -> Cause {
        Cause::Mbarrier { place: self.place.clone(), problem }
    }
}

fn arrivals(count: u32) -> String {
    format!("{count} arrival{}", if count == 1 { "" } else { "s" })
}
