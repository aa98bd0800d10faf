//! Tests properties of the Zig module `algorithms` that ordinary runs on the emulator do not
//! reveal.

mod kernels {
    zigkernel::include_kernels!();
}

use kernels::steps::Step;
use zigkernel::Reinterpreted;

/// The elements per block, for `Step`.
const TILE: usize = 3072;

#[test]
fn no_kernel_uses_the_stack() {
    assert!(
        !include_str!(concat!(env!("OUT_DIR"), "/zigkernel/steps.sm_75.ptx")).contains(".local")
    );
}

/// On a GPU a block often finds many earlier blocks unfinished, but the emulator runs only a few at
/// once. So this test starts a scan midway, with scratch memory as `board.zig` would have left it.
#[test]
fn a_block_looks_back_over_more_than_one_window() -> Result<(), zigkernel::Error> {
    let ctx = zigkernel::context(0)?;
    let (stream, module) = (ctx.default_stream(), kernels::steps::load(&ctx)?);
    let totals = Vec::from_iter((0..70).map(|block| Step { factor: 2 * block + 3, offset: block }));
    // The first slot holds an inclusive prefix. The others hold only their own block's total.
    let state = |block| if block == 0 { 2 << 32 } else { 1 << 32 };
    let slots = totals.iter().enumerate().flat_map(|(block, total)| {
        [total.factor, total.offset].map(|bits| state(block) | u64::from(bits))
    });
    let mut board = stream.clone_htod(&Vec::from_iter(
        [totals.len() as u64].into_iter().chain(slots).chain([0, 0]),
    ))?;

    let steps = stream.clone_htod(&vec![Step { factor: 1, offset: 0 }; totals.len() * TILE + 1])?;
    let mut out = stream.alloc_zeros(steps.len())?;
    // SAFETY: the words are as a kernel would have written them.
    module.after(&stream, &steps, &mut out, &mut unsafe { Reinterpreted::new(&mut board) })?;

    let run = |x: u32, step: &Step| x.wrapping_mul(step.factor).wrapping_add(step.offset);
    assert_eq!(run(7, &stream.clone_dtoh(&out)?[steps.len() - 1]), totals.iter().fold(7, run));
    Ok(())
}
