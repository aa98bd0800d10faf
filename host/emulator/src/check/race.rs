//! Finds two accesses to one byte, one of them a write, that nothing puts in order.
//!
//! Barriers and warp-level instructions order the threads that take part. An atomic or volatile
//! write passes on what its thread did before its last fence to whoever reads it that way. The
//! verdict does not depend on the order in which the emulator happened to run the threads.

use std::collections::HashMap;
use std::sync::Arc;

use super::clock::Clock;
use super::{Note, Touch};
use crate::fault::{Cause, Rival, Trap};
use crate::lanes::{LANES, lanes};
use crate::machine::Shape;
use crate::memory::{Access, Effect, Sharing};
use crate::program::Origin;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ThreadId {
    pub(super) block: u64,
    pub(super) index: u32,
}

#[derive(Clone)]
struct Event {
    thread: ThreadId,
    time: u64,
    access: Access,
    origin: Arc<Origin>,
}

/// The past of a word, or of a byte.
#[derive(Clone, Default)]
struct History {
    write: Option<Event>,
    /// Only the last two threads' reads are kept: a race with an earlier one can be missed.
    reads: [Option<Event>; 2],
    /// The bits that the last write left.
    value: u32,
    /// What the atomic writes here pass on.
    released: Option<Clock>,
}

/// By host address over 4: one history for the word, or four once it is accessed by parts.
type Histories = HashMap<usize, Vec<History>>;

#[derive(Clone, Default)]
struct Thread {
    knows: Clock,
    /// What it knew and had done at its last fence.
    releases: Option<Clock>,
}

/// For a launch whose blocks run one after another.
pub(crate) struct Races {
    shape: Shape,
    block: u64,
    threads: Vec<Thread>,
    time: u64,
    global: Histories,
    shared: Histories,
}

impl Races {
    pub(crate) fn new(shape: Shape) -> Self {
        Self {
            shape,
            block: 0,
            threads: Vec::new(),
            time: 0,
            global: HashMap::new(),
            shared: HashMap::new(),
        }
    }

    pub(crate) fn start_block(&mut self, block: u64) {
        self.block = block;
        self.threads = vec![Thread::default(); self.shape.threads() as usize];
        self.shared.clear();
    }

    /// Orders these threads; `is_whole_block` counts those in that have exited.
    pub(crate) fn meet(&mut self, threads: &[usize], is_whole_block: bool) {
        self.time += 1;
        let mut clock = Clock::default();
        threads.iter().for_each(|&index| clock.join(&self.threads[index].knows));
        if is_whole_block {
            clock.learn((self.block, None), self.time);
        } else {
            threads
                .iter()
                .for_each(|&index| clock.learn((self.block, Some(index as u32)), self.time));
        }
        threads.iter().for_each(|&index| self.threads[index].knows = clock.clone());
    }

    pub(crate) fn observe(
        &mut self,
        notes: &[Note<'_>],
        warp: u32,
        origin: &Arc<Origin>,
    ) -> Result<(), Box<Trap>> {
        let first = warp as usize * LANES;
        for note in notes {
            match note {
                Note::Access(touch) => self
                    .access(touch, first + touch.lane, origin)
                    .map_err(|cause| cause.in_lane(touch.lane))?,
                Note::Fence(mask) => {
                    self.time += 1;
                    for index in lanes(*mask).map(|lane| first + lane) {
                        let thread = &mut self.threads[index];
                        thread
                            .releases
                            .insert(thread.knows.clone())
                            .learn((self.block, Some(index as u32)), self.time);
                    }
                }
            }
        }
        Ok(())
    }

    fn access(
        &mut self,
        touch: &Touch<'_>,
        index: usize,
        origin: &Arc<Origin>,
    ) -> Result<(), Cause> {
        let histories = match touch.region.sharing() {
            Sharing::Grid => &mut self.global,
            Sharing::Block => &mut self.shared,
            Sharing::None => return Ok(()),
        };
        let thread = ThreadId { block: self.block, index: index as u32 };
        let event =
            Event { thread, time: self.time, access: touch.access, origin: Arc::clone(origin) };
        let size = touch.access.size as usize;
        let step = if size < 4 { 1 } else { 4 };

        for offset in (0..size).step_by(step) {
            let address = touch.host.addr() + offset;
            let word = histories.entry(address / 4).or_insert_with(|| vec![History::default()]);
            if step == 1 && word.len() == 1 {
                *word = (0..4)
                    .map(|byte| History {
                        value: word[0].value >> (8 * byte) & 0xff,
                        ..word[0].clone()
                    })
                    .collect();
            }
            let mask = if word.len() == 1 { u32::MAX } else { 0xff };
            for (part, history) in word.iter_mut().skip(address % 4).take(step).enumerate() {
                let value = (touch.value >> (8 * (offset + part))) as u32 & mask;
                if let Some(other) = history.record(&event, value, &mut self.threads[index]) {
                    let (thread, block) = (
                        self.shape.thread_index(other.thread.index),
                        self.shape.block_index(other.thread.block),
                    );
                    let (access, place) = (touch.access, touch.region.place(touch.host));
                    return Err(Cause::Race {
                        access,
                        place,
                        other: Box::new(Rival {
                            access: other.access,
                            origin: other.origin,
                            thread,
                            block,
                        }),
                    });
                }
            }
        }
        Ok(())
    }
}

impl History {
    /// Gives the earlier access that `event` races with, if there is one.
    fn record(&mut self, event: &Event, value: u32, thread: &mut Thread) -> Option<Event> {
        let Access { effect, is_strong, .. } = event.access;
        if let Some(released) =
            self.released.as_ref().filter(|_| is_strong && effect != Effect::Write)
        {
            thread.knows.join(released);
        }

        let races = |other: &&Event| {
            let is_ordered =
                other.thread == event.thread || thread.knows.covers(other.thread, other.time);
            !(is_ordered || is_strong && other.access.is_strong)
        };
        // Whichever of two equal writes wins, the result is the same.
        let repeats = |write: &&Event| {
            effect == Effect::Write && write.access.effect == Effect::Write && value == self.value
        };
        let reads = self.reads.iter().flatten().filter(|_| effect != Effect::Read);
        let conflict =
            self.write.iter().filter(|write| !repeats(write)).chain(reads).find(races).cloned();

        if effect == Effect::Read {
            if self.reads[0].as_ref().is_some_and(|last| last.thread != event.thread) {
                self.reads.swap(0, 1);
            }
            self.reads[0] = Some(event.clone());
        } else {
            (self.write, self.value) = (Some(event.clone()), value);
            match thread.releases.as_ref() {
                _ if !is_strong => self.released = None,
                Some(releases) => self.released.get_or_insert_default().join(releases),
                None => {}
            }
        }
        conflict
    }
}
