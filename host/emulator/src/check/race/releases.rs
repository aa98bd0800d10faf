//! The vector clock released at each memory location, for a later read of it to acquire.

use std::collections::BTreeMap;

use super::clock::Clock;

/// The address of an allocation, or a number for a shared variable of one block.
pub(super) type RegionKey = u64;

/// The locations within one region that the lanes of one instruction touch.
pub(super) struct Places {
    pub(super) region: RegionKey,
    /// Consecutive duplicates are removed.
    pub(super) positions: Vec<usize>,
}

/// Beyond this many locations, a region keeps one clock for all of them. With a lock for each
/// bucket of a large table, the clocks would otherwise diverge, and joining them would take
/// quadratic time.
const SEPARATE_PLACES: usize = 64;

#[derive(Default)]
pub(super) struct Releases(BTreeMap<RegionKey, InRegion>);

#[derive(Default)]
struct InRegion {
    by_position: BTreeMap<usize, Clock>,
    /// A clock that applies to every location. Once it is non-empty, `by_position` stays empty.
    anywhere: Clock,
}

impl Releases {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn publish(&mut self, places: &Places, clock: &Clock) {
        if clock.is_empty() {
            return;
        }
        let region = self.0.entry(places.region).or_default();
        if !region.anywhere.is_empty() || region.by_position.len() > SEPARATE_PLACES {
            for own in std::mem::take(&mut region.by_position).values() {
                region.anywhere.join(own);
            }
            return region.anywhere.join(clock);
        }
        // Neighbouring locations that shared a clock keep sharing one, which saves joins.
        let (mut before, mut after) = (Clock::default(), clock.clone());
        for &position in &places.positions {
            let own = region.by_position.entry(position).or_default();
            if !own.is(&before) {
                (before, after) = (own.clone(), own.clone());
                after.join(clock);
            }
            own.clone_from(&after);
        }
    }

    pub(super) fn at(&self, places: &Places) -> Clock {
        let Some(region) = self.0.get(&places.region) else { return Clock::default() };
        let (mut all, mut last) = (region.anywhere.clone(), &region.anywhere);
        for clock in places.positions.iter().filter_map(|position| region.by_position.get(position))
        {
            if !std::mem::replace(&mut last, clock).is(clock) {
                all.join(clock);
            }
        }
        all
    }
}
