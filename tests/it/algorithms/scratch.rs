//! Scratch memory, across calls, streams and threads.

use std::thread;

use zigkernel::cudarc::driver::sys::CUgraphInstantiate_flags;
use zigkernel::cudarc::driver::sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
use zigkernel_algorithms::Operator;

use super::{SEVERAL_TILES, assert_same, load, seeded};
use crate::support::{Device, Outcome};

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

#[test]
fn a_graph_keeps_its_scratch_memory_whatever_follows() -> Outcome {
    let device = Device::apart();
    unsafe { device.ctx.disable_event_tracking() };
    let (stream, algorithms) = (device.ctx.new_stream()?, zigkernel_algorithms::load(&device.ctx)?);
    let (x, mut sums) =
        (stream.clone_htod(&vec![1u32; SEVERAL_TILES])?, stream.alloc_zeros(SEVERAL_TILES)?);
    algorithms.inclusive_sum(&stream, &x, &mut sums)?;
    stream.begin_capture(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
    algorithms.exclusive_sum(&stream, &x, &mut sums)?;
    let graph = stream
        .end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)?
        .unwrap();

    assert!(algorithms.reduce_into(&stream, Operator::Sum, &x, &mut sums.slice_mut(..0)).is_err());
    algorithms.sum(&stream, &stream.alloc_zeros::<u32>(4 * SEVERAL_TILES)?)?;
    for _ in 0..17 {
        algorithms.sum(&device.ctx.new_stream()?, &x.slice(..1))?;
    }
    algorithms.release_scratch();
    for _ in 0..2 {
        graph.launch()?;
        assert_same(&stream.clone_dtoh(&sums)?, &Vec::from_iter(0..SEVERAL_TILES as u32));
    }
    Ok(())
}
