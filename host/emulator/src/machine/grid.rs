//! A launch, with its blocks spread over the host's cores.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::{panic, thread};

use super::block::BlockRunner;
use crate::device;
use crate::fault::Fault;
use crate::memory::{Bytes, GlobalMemory};
use crate::program::Program;
use crate::settings::Settings;

thread_local! {
    static EXECUTED: Cell<u64> = const { Cell::new(0) };
}

/// The PTX instructions that warps have executed in this thread's successful launches so far.
///
/// An instruction counts once for the lanes that run it together, even where its guard is false.
pub fn instructions_executed() -> u64 {
    EXECUTED.get()
}

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) dynamic_shared: u32,
}

impl Shape {
    /// In one block.
    pub(crate) fn threads(&self) -> u32 {
        self.block.iter().product()
    }

    fn blocks(&self) -> u64 {
        self.grid.iter().map(|&size| u64::from(size)).product()
    }

    pub(crate) fn block_index(&self, linear: u64) -> [u32; 3] {
        index_in(self.grid, linear)
    }

    pub(crate) fn thread_index(&self, linear: u32) -> [u32; 3] {
        index_in(self.block, linear.into())
    }
}

fn index_in(size: [u32; 3], linear: u64) -> [u32; 3] {
    let [x, y, _] = size.map(u64::from);
    [linear % x, linear / x % y, linear / (x * y)].map(|index| index as u32)
}

/// A launch whose shape is within the device's limits.
pub(crate) struct Launch<'a> {
    pub(crate) program: &'a Program,
    pub(crate) kernel: usize,
    pub(crate) shape: Shape,
    pub(crate) params: &'a Bytes,
    pub(crate) global: GlobalMemory,
    pub(crate) settings: &'a Settings,
    pub(crate) printed: AtomicUsize,
}

impl Launch<'_> {
    pub(super) fn is_checked(&self) -> bool {
        self.settings.checks_races || self.settings.checks_init
    }

    /// Of several faults, gives that of the first block, however the threads were scheduled.
    pub(crate) fn run(&self) -> Result<(), Box<Fault>> {
        let next = AtomicU64::new(0);
        let end = AtomicU64::new(self.shape.blocks());
        let executed = AtomicU64::new(0);
        let work = || {
            let mut runner = BlockRunner::new(self);
            loop {
                let block = next.fetch_add(1, Relaxed);
                let abandoned = || block >= end.load(Relaxed);
                if abandoned() {
                    executed.fetch_add(runner.executed(), Relaxed);
                    return None;
                }
                if let Err(fault) = runner.run(block, abandoned) {
                    end.fetch_min(block, Relaxed);
                    return Some((block, fault));
                }
            }
        };

        // The slower checks see one access at a time.
        let threads = if self.is_checked() { 1 } else { device::multiprocessors() };
        let helpers = self.shape.blocks().min(threads.into()) - 1;
        let first_fault = thread::scope(|scope| {
            // Where no thread can be had, the others do its share.
            let spawned: Vec<_> = (0..helpers)
                .flat_map(|_| thread::Builder::new().spawn_scoped(scope, work))
                .collect();
            let own = work();
            let theirs = spawned
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|e| panic::resume_unwind(e)));
            theirs.chain([own]).flatten().min_by_key(|&(block, _)| block)
        });
        EXECUTED.set(EXECUTED.get() + executed.into_inner());
        first_fault.map_or(Ok(()), |(_, fault)| Err(fault))
    }
}
