//! How long a launch takes on a GPU.

use cudarc::driver::CudaStream;
use cudarc::driver::sys::CUevent_flags::CU_EVENT_DEFAULT;

use crate::Error;

const ROUNDS: usize = 9;

/// The median time, after one warm-up launch that loads the code and fills the caches.
pub(super) fn milliseconds(
    stream: &CudaStream,
    mut launch: impl FnMut() -> Result<(), Error>,
) -> Result<f32, Error> {
    launch()?;
    // The launches are all queued first, so that the GPU does not wait for the host between them.
    let mut events = vec![stream.record_event(Some(CU_EVENT_DEFAULT))?];
    for _ in 0..ROUNDS {
        launch()?;
        events.push(stream.record_event(Some(CU_EVENT_DEFAULT))?);
    }
    let mut times = events
        .windows(2)
        .map(|pair| pair[0].elapsed_ms(&pair[1]))
        .collect::<Result<Vec<_>, _>>()?;
    times.sort_by(f32::total_cmp);
    Ok(times[ROUNDS / 2])
}
