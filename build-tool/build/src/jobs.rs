//! Work in parallel, within Cargo's limit on jobs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;

use crate::session::Session;

/// A job holds nine pipes, and macOS lets a process open only 256 files.
const MOST_JOBS: usize = 20;

/// Runs `work` on each item, and returns the results in the items' order.
pub(crate) fn map<T: Sync, R: Send + Sync>(
    session: &Session<'_>,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let worker = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            results[index].get_or_init(|| work(item));
        }
    };

    let extra_workers = session.jobs.min(MOST_JOBS).min(items.len()).saturating_sub(1);
    thread::scope(|scope| match &session.jobserver {
        None => {
            (0..extra_workers).for_each(|_| _ = scope.spawn(worker));
            worker();
        }
        Some(jobserver) => {
            // A jobserver token may never arrive, so no worker waits for one. Instead, each token
            // that arrives starts a worker.
            let (sender, tokens) = mpsc::channel();
            let helper = jobserver.clone().into_helper_thread(move |token| _ = sender.send(token));
            (0..extra_workers)
                .for_each(|_| helper.iter().for_each(jobserver::HelperThread::request_token));
            scope.spawn(move || {
                for token in tokens.into_iter().flatten() {
                    scope.spawn(move || (worker(), drop(token)));
                }
            });
            worker();
            drop(helper);
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
