//! The checks name each classic mistake, and its Zig line.

use zigkernel::Launch;
use zigkernel::half::f16;

use zigkernel_tests::kernels::groups;

use super::HOPPER;
use crate::support::{Device, Outcome, assert_mentions, in_own_process, load_ptx};

const CORRECT: &str = include_str!("planted.zig");

fn run(source: &str) -> Result<Vec<f32>, zigkernel::Error> {
    let device = Device::new();
    let (input, mut out) = (device.upload(&[f16::ONE; 1024]), device.zeros(2));
    let module = load_ptx(
        &device,
        HOPPER.try_source(source).unwrap_or_else(|error| panic!("{error}")),
        &["k"],
    )?;
    let call = module.call(0, &device.stream, Launch::new(2, 128))?;
    let leases = [call.read(&input, "in", 2, false)?, call.write(&mut out, "out", 4, false)?];
    unsafe { call.launch(&mut leases.each_ref().map(|lease| lease.argument())) }?;
    drop(leases);
    Ok(device.read(&out))
}

/// With `wrong` in place of `right`, the report has each of `words`, and names the line of each of `culprits`.
#[track_caller]
fn assert_found([right, wrong]: [&str; 2], words: &[&str], culprits: &[&str]) {
    assert_eq!(CORRECT.matches(right).count(), 1, "{right}");
    let source = CORRECT.replace(right, wrong);
    let report = run(&source).expect_err(wrong).to_string();
    assert_mentions(&report, words);
    for culprit in culprits {
        let line = 1 + source.lines().position(|line| line.contains(culprit)).unwrap();
        assert_mentions(&report, &[&format!("k.zig:{line}:")]);
    }
}

#[test]
fn each_mistake_is_found_at_its_line() -> Outcome {
    if in_own_process(&[("ZIGKERNEL_CHECK", "all")]).is_some() {
        return Ok(());
    }
    assert_eq!(run(CORRECT)?, [48.0; 2]);

    let (phase, bytes) = ("wait(@intCast(round))", "Expecting(Tile.bytes)");
    assert_found(
        [phase, "wait(@intCast(round + 1))"],
        &["deadlock", "check the parity"],
        &["full.wait"],
    );
    assert_found(
        [phase, "wait(@intCast(round * 0))"],
        &["deadlock", "check the parity"],
        &["full.wait"],
    );
    assert_found(
        [bytes, "Expecting(Tile.bytes + 16)"],
        &["deadlock", "`full`", "expects 2064 bytes", "deliver 2048"],
        &["full.wait", "Expecting"],
    );
    assert_found(
        [bytes, "Expecting(Tile.bytes - 16)"],
        &["wrong byte count", "expects 2032 bytes"],
        &["Expecting"],
    );
    assert_found(
        ["init(1)", "init(2)"],
        &[
            "deadlock",
            "`full`",
            "warps 0 to 3 of block (1, 0, 0)",
            "still needs 1 of its 2 arrivals",
        ],
        &["full.wait"],
    );
    assert_found(
        ["cuda.fenceAsyncProxy();", ""],
        &["no proxy fence"],
        &["sums.multiply", "ones.storage"],
    );
    assert_found(
        ["wait(0, .{&sums})", "wait(1, .{})"],
        &["cannot be reused"],
        &["bulk.load", "sums.multiply"],
    );
    let early = "out[block] = sums.values[0]; warpgroup.wait(0, .{&sums});";
    assert_found(
        ["warpgroup.wait(0, .{&sums});", early],
        &["accumulator"],
        &["warpgroup.wait", "sums.multiply"],
    );
    assert_found(
        [
            "cuda.cluster.sync(); // Both have their mail.\n    if (thread == 0) out[block] = mailbox;",
            "_ = out;",
        ],
        &["exit"],
        &["inBlock"],
    );
    let narrow = "_ = cuda.atomic.block.add(cuda.cluster.inBlock(&mailbox, 1), sums.values[0]);";
    let mail = "cuda.cluster.inBlock(&mailbox, 1 - block).* = sums.values[0];";
    assert_found([mail, narrow], &["atomic only within its own block"], &["inBlock"]);
    Ok(())
}

/// For these bounds, ptxas starts each thread with 232, 168 and 128 registers. On a card, a wait for too many never ends.
#[test]
fn registers_that_no_warp_gives_up_are_a_deadlock() -> Outcome {
    emulator_only!(Device::new());
    for (bound, [kept, taken], fits) in [
        (256, [40, 232], true),
        (288, [104, 232], true),
        (288, [112, 232], false),
        (416, [64, 200], false),
    ] {
        let program = HOPPER.load(&format!(
            "const warpgroup = @import(\"zcuda_kernel\").warpgroup;
            /// @launch_bounds {bound}, 1
            export fn k() callconv(.kernel) void {{
                if (warpgroup.index() == 0) warpgroup.giveUpRegisters({kept}) else warpgroup.takeRegisters({taken});
            }}"
        ));
        assert_eq!(program.try_run("k", 256, []).is_ok(), fits, "{bound}, {kept}, {taken}");
    }
    Ok(())
}

#[test]
fn a_missing_barrier_over_the_grid_is_found_between_two_others() -> Outcome {
    if in_own_process(&[("ZIGKERNEL_CHECK", "race")]).is_some() {
        return Ok(());
    }
    let device = Device::new();
    let (module, mut values) = (groups::load(&device.ctx)?, device.zeros(64));
    let mut rotate = |is_careful| unsafe {
        module.rotate(&device.stream, Launch::new(2, 32), &mut values, 1, is_careful)
    };
    rotate(true)?;
    assert_mentions(rotate(false).unwrap_err(), &["data race", "groups.zig:"]);
    Ok(())
}
