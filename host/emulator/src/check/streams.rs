//! Finds work on two streams that touches the same bytes, with no event or wait between them.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::lock::lock;
use crate::memory::{Allocation, Region};
use crate::program::Effect;

/// A new use is compared with this many of each stream's latest uses, to drop those it subsumes.
const REPLACEABLE_USES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StreamId(u64);

/// Returns a new, unique ID.
impl Default for StreamId {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// A vector clock over streams: how many pieces of each stream's work are known to have ended.
#[derive(Clone, Default)]
pub(crate) struct Past(Option<Arc<BTreeMap<StreamId, u64>>>);

impl Past {
    pub(crate) fn join(&mut self, other: &Self) {
        for (&stream, &count) in other.0.iter().flat_map(|counts| counts.iter()) {
            self.learn(stream, count);
        }
    }

    fn count(&self, stream: StreamId) -> u64 {
        self.0.as_ref().and_then(|counts| counts.get(&stream)).copied().unwrap_or(0)
    }

    fn learn(&mut self, stream: StreamId, count: u64) {
        if self.count(stream) < count {
            Arc::make_mut(self.0.get_or_insert_default()).insert(stream, count);
        }
    }

    fn has(&self, work: Option<(StreamId, u64)>) -> bool {
        work.is_none_or(|(stream, number)| number <= self.count(stream))
    }
}

/// The ordering of one piece of work relative to all other work, as of when it was queued.
#[derive(Default)]
pub(crate) struct Stamp {
    /// The work's stream, and its sequence number in that stream.
    work: Option<(StreamId, u64)>,
    past: Past,
    seen_by_host: Past,
}

impl Stamp {
    /// Stamps the next piece of work on `stream`, and adds that work to the stream's `past`.
    pub(crate) fn next(stream: StreamId, past: &mut Past, seen_by_host: Past) -> Self {
        let number = past.count(stream) + 1;
        past.learn(stream, number);
        Self { work: Some((stream, number)), past: past.clone(), seen_by_host }
    }

    fn follows(&self, earlier: &Use) -> bool {
        self.past.has(earlier.work) || self.seen_by_host.has(earlier.work)
    }
}

/// The bytes of one allocation that a piece of work has touched with one kind of access.
pub(super) struct Footprint {
    pub(super) writes: bool,
    /// Whether the accesses were atomic or volatile.
    pub(super) is_strong: bool,
    /// Byte positions in the allocation, in ascending order.
    pub(super) ranges: Vec<Range<usize>>,
}

impl Footprint {
    /// Returns the footprint's first position within `range`.
    fn first_in(&self, range: &Range<usize>) -> Option<usize> {
        let next = self.ranges.get(self.ranges.partition_point(|own| own.end <= range.start))?;
        (next.start < range.end).then_some(next.start.max(range.start))
    }

    /// Whether every access that would conflict with `other` also conflicts with this footprint.
    fn covers(&self, other: &Self) -> bool {
        let contains = |range: &Range<usize>| {
            let own = self.ranges.get(self.ranges.partition_point(|own| own.end < range.end));
            own.is_some_and(|own| own.start <= range.start)
        };
        self.writes >= other.writes
            && self.is_strong <= other.is_strong
            && other.ranges.iter().all(contains)
    }
}

/// The footprint of one kernel, copy or fill in one allocation.
pub(super) struct Use {
    work: Option<(StreamId, u64)>,
    /// `None` for a copy or a fill.
    kernel: Option<String>,
    footprint: Footprint,
}

impl Use {
    /// Returns the first position in `range` at which an access would conflict with this use.
    pub(super) fn clash(
        &self,
        range: &Range<usize>,
        writes: bool,
        is_strong: bool,
    ) -> Option<usize> {
        let own = &self.footprint;
        ((writes || own.writes) && !(is_strong && own.is_strong)).then(|| own.first_in(range))?
    }

    pub(super) fn describe(&self) -> String {
        let worker = self
            .kernel
            .as_ref()
            .map_or("a copy or a fill".to_owned(), |name| format!("kernel `{name}`"));
        let effect = if self.footprint.writes { "writes" } else { "reads" };
        format!("{worker} {effect} it on another stream, and no event or wait orders the two")
    }
}

/// The uses of one allocation, grouped by stream and in stream order.
type Uses = BTreeMap<Option<StreamId>, VecDeque<Arc<Use>>>;

/// The uses whose end the host has not yet observed, keyed by the address of their allocation.
#[derive(Default)]
pub(crate) struct History(Mutex<HashMap<u64, Uses>>);

impl History {
    /// Returns the uses of an allocation that are not ordered before the work of `stamp`.
    pub(super) fn unordered(&self, address: u64, stamp: &Stamp) -> Vec<Arc<Use>> {
        let history = lock(&self.0);
        let streams = history.get(&address).into_iter().flat_map(Uses::values);
        streams
            .flat_map(|uses| uses.range(uses.partition_point(|earlier| stamp.follows(earlier))..))
            .cloned()
            .collect()
    }

    pub(super) fn add(
        &self,
        address: u64,
        kernel: Option<&str>,
        footprint: Footprint,
        stamp: &Stamp,
    ) {
        let mut history = lock(&self.0);
        // Prune so that freed allocations do not pile up. Pruning at every call would be quadratic.
        if history.len().is_power_of_two() && !history.contains_key(&address) {
            history.retain(|_, streams| {
                drop_ended(streams, stamp);
                !streams.is_empty()
            });
        }
        let streams = history.entry(address).or_default();
        drop_ended(streams, stamp);
        for uses in streams.values_mut() {
            for index in (0..uses.len()).rev().take(REPLACEABLE_USES) {
                if stamp.follows(&uses[index]) && footprint.covers(&uses[index].footprint) {
                    uses.remove(index);
                }
            }
        }
        let new = Use { work: stamp.work, kernel: kernel.map(str::to_owned), footprint };
        streams.entry(stamp.work.map(|(stream, _)| stream)).or_default().push_back(Arc::new(new));
    }

    /// Checks and records the source or the destination of a copy or a fill. The error is the race
    /// report for the user.
    pub(crate) fn add_copy(
        &self,
        allocation: &Allocation,
        range: Range<usize>,
        effect: Effect,
        stamp: &Stamp,
    ) -> Result<(), String> {
        let writes = effect != Effect::Read;
        for earlier in self.unordered(allocation.address, stamp) {
            if let Some(position) = earlier.clash(&range, writes, false) {
                let (place, effect) = (
                    Region::of_allocation(allocation).place(position),
                    if writes { "writes" } else { "reads" },
                );
                return Err(format!(
                    "data race between streams: a copy or a fill {effect} {place}\n  {}",
                    earlier.describe()
                ));
            }
        }
        self.add(
            allocation.address,
            None,
            Footprint { writes, is_strong: false, ranges: Vec::from([range]) },
            stamp,
        );
        Ok(())
    }
}

/// Drops the uses that the host had already seen end when it queued the work of `stamp`.
fn drop_ended(streams: &mut Uses, stamp: &Stamp) {
    streams.retain(|_, uses| {
        uses.drain(..uses.partition_point(|earlier| stamp.seen_by_host.has(earlier.work)));
        !uses.is_empty()
    });
}
