//! `optimize = "safe"`.

use zigkernel::Launch;
use zigkernel_build::tool::Optimize;
use zigkernel_tests::kernels::safety;

use crate::pipeline::{DEFAULT, Settings, buffer, value};
use crate::support::{Device, Outcome, assert_mentions, in_own_process, threads};

#[test]
fn a_failed_check_prints_its_message_and_thread_and_traps_at_its_line() -> Outcome {
    if let Some(printed) = in_own_process(&[]) {
        let place = "panic in thread (3, 0, 0) of block (1, 0, 0): ";
        let messages = [
            "index out of bounds: index 4, len 4\n",
            "integer overflow\n",
            "nine, of all numbers\n",
        ];
        messages
            .iter()
            .for_each(|message| assert_mentions(&printed, &[&format!("{place}{message}")]));
        assert_mentions(printed, &["non-equal lengths"]);
        return Ok(());
    }
    let device = Device::new();
    let (module, mut values) = (safety::load(&device.ctx)?, device.upload(&[1, 255, 254, 7]));
    let mut increment =
        |index| unsafe { module.increment(&device.stream, Launch::new(2, 4), &mut values, index) };
    increment(0)?;
    for (index, line) in [(4, 5), (1, 5), (2, 6), (3, 7)] {
        assert_mentions(
            increment(index).unwrap_err(),
            &["trapped", &format!("safety.zig:{line}:"), "thread (3, 0, 0)"],
        );
    }
    unsafe { module.stage(&device.stream, threads(1), &mut values, 4)? };
    let error = unsafe { module.stage(&device.stream, threads(1), &mut values, 3) }.unwrap_err();
    assert_mentions(error, &["safety.zig:13:"]);
    assert_eq!(device.read(&values), [255, 255, 255, 9]);
    Ok(())
}

/// The emulator's clock counts instructions.
#[test]
fn a_check_that_passes_costs_a_few_instructions() -> Outcome {
    emulator_only!(Device::new());
    let source = "export fn k(x: []u32, i: u32, time: *u32) callconv(.kernel) void {
        inline for (0..10) |step| x[x[i] + step] += 1;
        time.* = @import(\"zcuda_kernel\").clock();
    }";
    let [fast, safe] = [Optimize::Fast, Optimize::Safe].map(|optimize| {
        let (program, mut time) = (Settings { optimize, ..DEFAULT }.load(source), [0u32]);
        assert!(program.ptx.lines().count() < 1200);
        program.run("k", 1, [buffer(&mut [1u32; 16]), value(0u32), buffer(&mut time)]);
        time[0]
    });
    // Each step checks an index and a sum.
    assert!((20..=20 * 4).contains(&(safe - fast)), "{fast} instructions, and {safe} with checks");
    Ok(())
}
