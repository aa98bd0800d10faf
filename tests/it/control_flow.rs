//! Divergence, barriers, shared memory and calls, against the same algorithms in Rust.

use zigkernel::Launch;
use zigkernel_tests::kernels::control_flow;

use crate::support::{Device, Outcome, random, threads};

#[test]
fn lanes_leave_a_loop_one_by_one() -> Outcome {
    let device = Device::new();
    let mut steps = device.zeros(1000);
    unsafe {
        control_flow::load(&device.ctx)?.collatz(
            &device.stream,
            Launch::for_elements(1000),
            &mut steps,
        )?
    };
    let next = |&n: &u64| (n != 1).then_some(if n.is_multiple_of(2) { n / 2 } else { 3 * n + 1 });
    let expected = (1..=1000).map(|n| std::iter::successors(Some(n), next).count() as u32 - 1);
    assert_eq!(device.read(&steps), Vec::from_iter(expected));
    Ok(())
}

#[test]
fn blocks_reduce_through_shared_memory_and_a_barrier_in_a_callee() -> Outcome {
    let values: Vec<_> = random(1).take(3000).map(|word| word as u32 >> 10).collect();
    let device = Device::new();
    let mut sums = device.zeros(12);
    unsafe {
        control_flow::load(&device.ctx)?.block_sums(
            &device.stream,
            Launch::new(12, 256),
            &device.upload(&values),
            &mut sums,
        )?
    };
    assert_eq!(
        device.read(&sums),
        Vec::from_iter(values.chunks(256).map(|chunk| chunk.iter().sum::<u32>()))
    );
    Ok(())
}

#[test]
fn lanes_recurse_to_different_depths() -> Outcome {
    let device = Device::new();
    let mut out = device.zeros(12);
    unsafe { control_flow::load(&device.ctx)?.fibonacci(&device.stream, threads(12), &mut out)? };
    assert_eq!(device.read(&out), [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89]);
    Ok(())
}

#[test]
fn each_thread_sorts_its_own_row() -> Outcome {
    let mut rows: Vec<_> = random(2).take(40 * 150).map(|word| word as u32 % 500).collect();
    let device = Device::new();
    let mut sorted = device.upload(&rows);
    unsafe {
        control_flow::load(&device.ctx)?.sort_rows(&device.stream, threads(40), &mut sorted, 150)?
    };
    rows.chunks_mut(150).for_each(<[u32]>::sort);
    assert_eq!(device.read(&sorted), rows);
    Ok(())
}
