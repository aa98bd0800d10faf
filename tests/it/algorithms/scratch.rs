//! Scratch memory, across calls, streams and threads.

use std::thread;

use super::{SEVERAL_TILES, assert_same, load, seeded};
use crate::support::Outcome;

#[test]
fn it_is_kept_for_the_next_call_until_it_is_released() -> Outcome {
    let (device, algorithms) = load();
    let mut keys = device.upload(&seeded(SEVERAL_TILES, |word| word as u16));
    algorithms.sort(&device.stream, &mut keys)?;
    let bytes = algorithms.scratch_bytes();
    assert!((2 * SEVERAL_TILES..3 * SEVERAL_TILES).contains(&bytes), "{bytes}");
    algorithms.sort_descending(&device.ctx.default_stream(), &mut keys.slice_mut(..100))?;
    assert_eq!(algorithms.scratch_bytes(), bytes);
    algorithms.release_scratch();
    assert_eq!(algorithms.scratch_bytes(), 0);
    Ok(())
}

#[test]
fn threads_share_the_algorithms_on_their_own_streams_or_on_one() -> Outcome {
    let (device, algorithms) = load();
    let common = device.ctx.new_stream()?;
    let streams = [device.ctx.new_stream()?, device.ctx.new_stream()?, common.clone(), common];
    let work = |stream, len| -> Outcome {
        let mut values = seeded(len, |word| word % 1000);
        let mut keys = zigkernel::cudarc::driver::CudaStream::clone_htod(stream, &values)?;
        for _ in 0..2 {
            algorithms.sort(stream, &mut keys)?;
            assert_eq!(algorithms.sum(stream, &keys)?, values.iter().sum::<u64>());
        }
        values.sort_unstable();
        assert_same(&stream.clone_dtoh(&keys)?, &values);
        Ok(())
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter(
            streams.iter().zip(8000..).map(|(stream, len)| scope.spawn(move || work(stream, len))),
        );
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
