//! Globals and constant memory.

use zigkernel::Bool;
use zigkernel_tests::kernels::globals;
use zigkernel_tests::kernels::types::shapes::Mode;

use crate::support::{Device, Outcome, TWO_DEVICES, assert_mentions, in_own_process, threads};

#[test]
fn they_start_as_zig_says_and_take_their_turn_on_the_stream() -> Outcome {
    let device = Device::new();
    let (module, stream, mut out) =
        (globals::load(&device.ctx)?, &device.ctx.new_stream()?, device.zeros(2));
    let globals = module.globals();
    assert_eq!((globals.steps().get(stream)?, globals.last_mode().get(stream)?), (40, Mode::FAST));
    assert_eq!(
        (globals.weights().get(stream)?, globals.offsets().get(stream)?),
        ([0.0; 4], [10.0, 20.0, 30.0, 40.0])
    );
    assert_eq!(
        (globals.unused().get(stream)?, globals.other_name().get(stream)?),
        (Bool::FALSE, -7)
    );

    globals.weights().set(stream, [1.0, 2.0, 3.0, 4.0])?;
    module.step(stream, threads(4), &mut out.slice_mut(..1), Mode::FAST)?;
    globals.offsets().set(stream, [100.0; 4])?;
    module.step(stream, threads(4), &mut out.slice_mut(1..), Mode::EXACT_AND_SLOW)?;
    assert_eq!(
        (globals.steps().get(stream)?, globals.last_mode().get(stream)?),
        (42, Mode::EXACT_AND_SLOW)
    );
    assert_eq!(device.read(&out), [[21.0, 28.0, 43.0, 46.0], [201.0, 198.0, 203.0, 196.0]]);
    Ok(())
}

#[test]
fn a_clone_shares_them_and_another_load_does_not() -> Outcome {
    if in_own_process(TWO_DEVICES).is_some() {
        return Ok(());
    }
    let device = Device::new();
    let (first, second, stream) =
        (globals::load(&device.ctx)?, globals::load(&device.ctx)?, &device.stream);
    first.clone().globals().steps().set(stream, 5)?;
    assert_eq!(
        (first.globals().steps().get(stream)?, second.globals().steps().get(stream)?),
        (5, 40)
    );

    let foreign = zigkernel::context(1)?.default_stream();
    assert_mentions(
        first.globals().steps().get(&foreign).unwrap_err(),
        &["`steps`", "another context"],
    );
    Ok(())
}

#[test]
fn constant_memory_is_read_as_such() {
    let ptx = include_str!(concat!(env!("OUT_DIR"), "/zigkernel/globals.sm_75.ptx"));
    assert_mentions(
        ptx,
        &[".const .align 4 .b8 weights[16]", ".const .align 16 .b8 offsets[16]", "ld.const"],
    );
}
