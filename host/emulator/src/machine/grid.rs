//! A launch, with its blocks spread over the host's cores.

use std::cell::Cell;
use std::{panic, thread};

use super::core::Core;
use super::launch::Launch;
use super::meter::Meters;
use super::observer::Observer;
use super::worker::{Queue, Worker};
use crate::fault::Fault;

thread_local! {
    static EXECUTED: Cell<u64> = const { Cell::new(0) };
}

/// The PTX instructions that warps have executed in this thread's launches so far.
///
/// An instruction counts once for the lanes that run it together, even where its guard is false.
pub fn instructions_executed() -> u64 {
    EXECUTED.get()
}

/// Supplies the observer for an additional host thread, by calling its argument with one.
pub(crate) type Helper<'a, 'l> = &'a (dyn Fn(&mut dyn FnMut(&mut dyn Observer<'l>)) + Sync);

/// Runs a launch. `observer` watches the blocks that run on this thread. With a `helper`, blocks
/// also run on other threads.
///
/// If several blocks fault, returns the first block's fault, however the threads were scheduled.
pub(crate) fn run<'l>(
    launch: &'l Launch<'l>,
    observer: &mut dyn Observer<'l>,
    helper: Option<Helper<'_, 'l>>,
    meters: Option<Meters<'_, 'l>>,
) -> Result<(), Box<Fault>> {
    let clusters = launch.shape.clusters();
    let workers =
        if helper.is_some() { clusters.min(launch.limits.multiprocessors.into()) } else { 1 };
    // Blocks that may spin-wait for each other must start in index order, so they are not batched.
    let mut functions = launch.program.reached_by(launch.kernel);
    let polls = functions.any(|function| function.blocks.iter().any(|block| block.polls));
    let queue = Queue {
        next: 0.into(),
        batch: if polls { 1 } else { (clusters / workers / 32).clamp(1, 256) },
        end: clusters.into(),
        seats: u64::from(launch.limits.resident_blocks)
            .div_ceil(workers * launch.shape.blocks_in_cluster() as u64)
            .max(1) as usize,
        busy: 0.into(),
    };
    let work = |observer: &mut dyn Observer<'l>| {
        let mut meter = meters.map(|new| new());
        let core = Core::new(launch, observer, meter.as_mut().map(|meter| &mut **meter as _));
        let mut worker = Worker::new(core, &queue);
        (worker.work(), worker.core.tally.executed)
    };
    let help = || {
        let mut outcome = (Ok(()), 0);
        if let Some(helper) = helper {
            helper(&mut |observer| outcome = work(observer));
        }
        outcome
    };

    let outcomes = thread::scope(|scope| {
        // If a thread cannot be spawned, the other workers do its share.
        let spawned = Vec::from_iter(
            (1..workers).flat_map(|_| thread::Builder::new().spawn_scoped(scope, help)),
        );
        let own = work(observer);
        let theirs =
            spawned.into_iter().map(|each| each.join().unwrap_or_else(|e| panic::resume_unwind(e)));
        Vec::from_iter(theirs.chain([own]))
    });
    EXECUTED.set(EXECUTED.get() + outcomes.iter().map(|(_, executed)| executed).sum::<u64>());
    let faults = outcomes.into_iter().filter_map(|(outcome, _)| outcome.err());
    faults.min_by_key(|&(block, _)| block).map_or(Ok(()), |(_, fault)| Err(fault))
}
