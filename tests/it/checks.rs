//! Each detector finds its planted bug, and is silent once that is fixed.

use zigkernel::Launch;
use zigkernel_pack::Shape;
use zigkernel_tests::kernels::hazards;

use crate::emulator::harness::Kernels;
use crate::support::{Device, Outcome, assert_mentions, in_own_process, run_tests, threads};

macro_rules! with_checks {
    ($checks:literal) => {
        if in_own_process(&[("ZIGKERNEL_CHECK", $checks)]).is_some() {
            return Ok(());
        }
    };
}

#[test]
#[ignore = "slow: it runs most other tests again"]
fn every_correct_kernel_passes_all_checks() {
    let suites = "contracts:: control_flow:: cuda_cpp:: driver_api:: emulator::matrix emulator::memory emulator::warp faults:: imports:: \
                  launchers:: library:: repairs:: runtime:: shapes:: types:: globals:: workloads::all";
    let flags = "--include-ignored --skip misuse --skip printf";
    let arguments = Vec::from_iter(suites.split(' ').chain(flags.split(' ')));
    let output = run_tests(&arguments, &[("ZIGKERNEL_CHECK", "all")]);
    for suite in suites.split(' ') {
        assert!(output.contains(&format!("test {suite}")), "no test is in `{suite}`");
    }
}

#[test]
fn races_in_shared_and_global_memory() -> Outcome {
    with_checks!("race");
    let device = Device::new();
    let (module, stream, mut values) =
        (hazards::load(&device.ctx)?, &device.stream, device.zeros(64));

    unsafe { module.missing_barrier(stream, threads(64), &mut values, true)? };
    let error =
        unsafe { module.missing_barrier(stream, threads(64), &mut values, false) }.unwrap_err();
    let place = "data race: 4-byte read at offset 4 of the shared variable `tile`";
    assert_mentions(
        error,
        &[
            place,
            "hazards.zig:11:",
            "thread (0, 0, 0)",
            "4-byte write at",
            "hazards.zig:9:",
            "thread (1, 0, 0)",
        ],
    );

    unsafe { module.unguarded_sum(stream, Launch::new(3, 32), &mut values, true)? };
    let error = unsafe { module.unguarded_sum(stream, Launch::new(3, 32), &mut values, false) }
        .unwrap_err();
    assert_mentions(
        error,
        &["data race", "of a buffer", "hazards.zig:16:", "block (1, 0, 0)", "block (0, 0, 0)"],
    );
    Ok(())
}

#[test]
fn what_orders_two_accesses_and_what_does_not() -> Outcome {
    with_checks!("race");
    let first = "setp.eq.u32 %p1, %id, 0; setp.eq.u32 %p2, %id, 1; setp.eq.u32 %p3, %id, 32; setp.eq.u32 %p4, %id, 64;";
    let publish = |fence: &str| {
        format!(
            "@%p1 st.global.u32 [data], 1; {fence} @%p1 st.volatile.global.u32 [flag], 1; @!%p4 bra done;
             wait: ld.volatile.global.u32 %r1, [flag]; setp.eq.u32 %p5, %r1, 0; @%p5 bra wait; ld.global.u32 %r0, [data]; done:"
        )
    };
    let cases = [
        (
            "@%p1 st.global.u32 [data], 1; bar.warp.sync -1; @%p2 ld.global.u32 %r0, [data];"
                .to_owned(),
            false,
        ),
        (
            "@%p1 st.global.u32 [data], 1; bar.warp.sync -1; @%p3 ld.global.u32 %r0, [data];"
                .to_owned(),
            true,
        ),
        (
            "@%p1 st.global.u32 [data], 1; bar.sync 0; @%p3 ld.global.u32 %r0, [data];".to_owned(),
            false,
        ),
        (
            "@%p1 st.global.u32 [data], 1; bar.sync 0; @%p4 ld.global.u32 %r0, [data];".to_owned(),
            true,
        ),
        ("@%p1 ld.global.u32 %r0, [data]; @%p3 st.global.u32 [data], 1;".to_owned(), true),
        ("@%p1 st.global.u8 [data], 1; @%p2 st.global.u8 [data+1], 2;".to_owned(), false),
        ("@%p1 st.global.u8 [data+1], 1; @%p2 ld.global.u32 %r0, [data];".to_owned(), true),
        ("st.global.u32 [data], 1;".to_owned(), false),
        ("st.global.u32 [data], %tid_x;".to_owned(), true),
        ("red.global.add.u32 [data], 1; ld.global.u32 %r0, [data];".to_owned(), true),
        ("ld.global.u32 %r1, [data]; atom.global.cas.b32 %r0, [data], %r1, %id;".to_owned(), false),
        ("@%p1 st.global.u32 [data], 1; vote.sync.any.pred %p5, %p1, -1; @%p2 ld.global.u32 %r0, [data];".to_owned(), true),
(publish("membar.gl;"), false),
        (publish(""), true),
    ];
    let bodies = cases.each_ref().map(|(body, _)| format!("{first} {body}"));
    let kernels = Kernels::new(".global .u32 data; .global .u32 flag;", &bodies);
    for (index, (body, races)) in cases.iter().enumerate() {
        let verdict = kernels
            .launch(index, Shape::new(2, 64), &[[0; 8]; 128])
            .err()
            .map(|error| error.to_string());
        assert_eq!(
            verdict.as_ref().map(|report| report.contains("data race")),
            races.then_some(true),
            "{body}\n{verdict:?}"
        );
    }
    Ok(())
}

#[test]
fn reads_of_uninitialised_memory() -> Outcome {
    with_checks!("init");
    let device = Device::new();
    let (module, stream) = (hazards::load(&device.ctx)?, &device.stream);
    let mut values = unsafe { stream.alloc(64)? };

    let error =
        unsafe { module.unguarded_sum(stream, threads(1), &mut stream.clone_dtod(&values)?, true) }
            .unwrap_err();
    assert_mentions(
        error,
        &["atomic update of uninitialised memory at offset 0 of a buffer, which has 256 bytes"],
    );
    let error =
        unsafe { module.uncleared_tile(stream, threads(64), &mut values, false) }.unwrap_err();
    let place = "read of uninitialised memory at offset 252 of the shared variable `tile`";
    assert_mentions(error, &[place, "hazards.zig:23:", "the value is used at"]);

    unsafe { module.uncleared_tile(stream, threads(64), &mut values, true)? };
    unsafe { module.unguarded_sum(stream, threads(1), &mut values, false) }
}

#[test]
fn an_undefined_value_is_a_fault_only_where_it_matters() -> Outcome {
    with_checks!("init");
    let cases = [
        ("", false),
        ("selp.u64 %x0, %x1, 5, %p2;", false),
        ("selp.u64 %x0, %x1, 5, !%p2;", true),
        ("setp.eq.u64 %p1, %x1, 0; and.pred %p1, %p1, %p2; @%p1 trap;", false),
        ("setp.eq.u64 %p1, %x1, 0; or.pred %p1, %p1, %p2; @%p1 bra done; done:", true),
        ("add.u64 %x1, %x1, %row; ld.u32 %r0, [%x1];", true),
        ("st.local.u64 [cells+8], %x1;", false),
        ("st.local.u64 [cells+8], %x1; ld.local.u64 %x0, [cells+8];", true),
    ];
    let body = |text| {
        format!(".local .align 8 .b8 cells[16]; ld.local.u64 %x1, [cells]; {text} mov.u64 %x1, 0;")
    };
    let kernels = Kernels::new("", &cases.map(|(text, _)| body(text)));
    for (index, (text, matters)) in cases.into_iter().enumerate() {
        let verdict = kernels.block(index, 1).err().map(|error| error.to_string());
        assert_eq!(
            verdict.as_ref().map(|report| report.contains("uninitialised")),
            matters.then_some(true),
            "{text}\n{verdict:?}"
        );
    }
    Ok(())
}

#[test]
fn going_round_a_barrier_is_a_fault_and_leaving_before_it_is_not() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    let (module, stream, mut values) =
        (hazards::load(&device.ctx)?, &device.stream, device.zeros(64));
    unsafe { module.skipped_barrier(stream, threads(64), &mut values, 40, true)? };
    let error =
        unsafe { module.skipped_barrier(stream, threads(64), &mut values, 40, false) }.unwrap_err();
    assert_mentions(
        error,
        &["reached divergently: thread (40, 0, 0) went round it", "hazards.zig:28:"],
    );

    unsafe { module.early_exit(stream, threads(64), &mut values, 40)? };
    assert_eq!(device.read(&values), Vec::from_iter((0..64).map(|i| 39u32.saturating_sub(i))));
    Ok(())
}

#[test]
fn an_endless_kernel_is_stopped() -> Outcome {
    if in_own_process(&[("ZIGKERNEL_EMULATOR_STEPS", "100_000")]).is_some() {
        return Ok(());
    }
    let device = Device::new();
    let error = unsafe {
        hazards::load(&device.ctx)?.endless(
            &device.stream,
            Launch::new(1000, 64),
            &mut device.zeros(1),
        )
    };
    assert_mentions(
        error.unwrap_err(),
        &["after 100000 instructions", "raise ZIGKERNEL_EMULATOR_STEPS", "hazards.zig:45:"],
    );
    Ok(())
}
