//! Times launches on a GPU with events.

use std::sync::Arc;

use zigkernel::cudarc::driver::CudaStream;
use zigkernel::cudarc::driver::sys::CUevent_flags;

use crate::Result;
use crate::table::median;

pub(crate) const ROUNDS: usize = 51;

/// Returns the median time in seconds of each of `N` twins. They take turns, so that all see the
/// same clock speeds and temperature.
pub(crate) fn time<const N: usize>(
    stream: &Arc<CudaStream>,
    rounds: usize,
    mut launch: impl FnMut(usize) -> Result<()>,
) -> Result<[f64; N]> {
    let mark = || stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
    let mut seconds = [const { Vec::new() }; N];
    for round in 0..rounds {
        for twin in (0..N).map(|turn| (round + turn) % N) {
            // An untimed launch keeps the GPU busy while the next is queued, so that host overhead
            // does not fall between the events.
            launch(twin)?;
            let start = mark()?;
            launch(twin)?;
            seconds[twin].push(f64::from(start.elapsed_ms(&mark()?)?) / 1e3);
        }
    }
    Ok(seconds.map(median))
}
