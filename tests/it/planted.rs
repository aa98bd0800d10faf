//! Kernels with a bug, each beside the launch that has none, for the pack for a GPU machine to
//! replay under `compute-sanitizer`. `checks` and `faults` test what the emulator says of them.

use zigkernel_pack::{Buffer, Capture, Launch, Layout, Outcome, Shape};

use crate::support::{Device, assert_mentions, in_own_process};

const HAZARDS: &str = include_str!(concat!(env!("OUT_DIR"), "/zigkernel/hazards.sm_75.ptx"));
const FAULTS: &str = include_str!(concat!(env!("OUT_DIR"), "/zigkernel/faults.sm_75.ptx"));

/// The last argument of a kernel in `hazards.zig`.
const BROKEN: u32 = 0;
const FIXED: u32 = 1;

/// With a buffer of 64 zeros.
fn launch(ptx: &str, kernel: &str, (blocks, threads): (u32, u32), values: &[u32]) -> Launch {
    Launch {
        ptx: ptx.to_owned(),
        kernel: kernel.to_owned(),
        shape: Shape::new(blocks, threads),
        buffer: Buffer::Filled(vec![0; 256]),
        values: values.to_vec(),
    }
}

/// Each launch comes with what the emulator's fault must say, if it has a bug.
fn judge<const N: usize>(launches: [(Launch, Option<&str>); N]) {
    if in_own_process(&[("ZIGKERNEL_CHECK", "all")]).is_some() {
        return;
    }
    let context = Device::new().ctx;
    for (launch, bug) in launches {
        let label = format!("{}{:?}", launch.kernel, launch.values);
        let outcome = unsafe { launch.run(&context, &launch.load(&context).unwrap()) };
        match (&outcome, bug) {
            (Outcome::Faulted(fault), Some(bug)) => assert_mentions(fault, &[bug]),
            (Outcome::Ended(_), None) => {}
            _ => panic!("{label} should have the bug {bug:?}, and gives {outcome:?}"),
        }
        let layout = Layout::AllWords;
        Capture::keep_if_asked(|| Capture { label, launch, layout, outcome }).unwrap();
    }
}

#[test]
fn bad_accesses() {
    let read = |index| launch(FAULTS, "inLibrary", (1, 1), &[index]);
    judge([
        (launch(FAULTS, "global", (2, 32), &[32]), None),
        (launch(FAULTS, "global", (2, 32), &[33]), Some("out-of-bounds")),
        (launch(FAULTS, "shared", (1, 1), &[7]), None),
        (launch(FAULTS, "shared", (1, 1), &[8]), Some("out-of-bounds")),
        (launch(FAULTS, "local", (1, 1), &[3]), None),
        (launch(FAULTS, "local", (1, 1), &[4]), Some("out-of-bounds")),
        (read(63), None),
        (read(64), Some("out-of-bounds")),
        (Launch { buffer: Buffer::Freed(256), ..read(2) }, Some("use after free")),
    ]);
}

#[test]
fn races() {
    judge([
        (launch(HAZARDS, "missingBarrier", (1, 64), &[FIXED]), None),
        (launch(HAZARDS, "missingBarrier", (1, 64), &[BROKEN]), Some("data race")),
        (launch(HAZARDS, "unguardedSum", (3, 32), &[FIXED]), None),
        (launch(HAZARDS, "unguardedSum", (3, 32), &[BROKEN]), Some("data race")),
    ]);
}

#[test]
fn uninitialised_reads() {
    let read = || launch(FAULTS, "inLibrary", (1, 1), &[1]);
    judge([
        (launch(HAZARDS, "unclearedTile", (1, 64), &[FIXED]), None),
        (launch(HAZARDS, "unclearedTile", (1, 64), &[BROKEN]), Some("uninitialised")),
        (read(), None),
        (Launch { buffer: Buffer::Unwritten(256), ..read() }, Some("uninitialised")),
    ]);
}

#[test]
fn divergent_barriers() {
    judge([
        (launch(HAZARDS, "skippedBarrier", (1, 64), &[40, FIXED]), None),
        (launch(HAZARDS, "skippedBarrier", (1, 64), &[40, BROKEN]), Some("reached divergently")),
        (launch(HAZARDS, "earlyExit", (1, 64), &[40]), None),
    ]);
}
