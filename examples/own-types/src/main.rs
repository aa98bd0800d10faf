//! Runs a random number generator in parallel, with `zigkernel-algorithms` for a type and an
//! operator of our own.

#![forbid(unsafe_code)]

mod kernels {
    zigkernel::include_kernels!();
}

use kernels::steps::Step;

/// One step of the generator in Numerical Recipes.
const STEP: Step = Step { factor: 1_664_525, offset: 1_013_904_223 };

fn main() -> Result<(), zigkernel::Error> {
    let ctx = zigkernel::context(0)?;
    let (stream, module) = (ctx.default_stream(), kernels::steps::load(&ctx)?);
    let steps = stream.clone_htod(&vec![STEP; 100_000])?;
    let mut states = stream.alloc_zeros(steps.len())?;

    let mut scratch = zigkernel_algorithms::scratch(&stream, &steps)?;
    module.after(&stream, &steps, &mut states, &mut scratch)?;

    // With the seed 0, each state equals its composed step's offset.
    let states = stream.clone_dtoh(&states)?;
    for count in [1, 2, 3, states.len()] {
        println!("number {count}: {:#010x}", states[count - 1].offset);
    }
    Ok(())
}

#[test]
fn the_steps_are_joined_in_their_order() -> Result<(), zigkernel::Error> {
    let ctx = zigkernel::context(0)?;
    let (stream, module) = (ctx.default_stream(), kernels::steps::load(&ctx)?);
    let run = |x: u32, step: &Step| x.wrapping_mul(step.factor).wrapping_add(step.offset);
    let all = Vec::from_iter(
        (0..120_001).map(|i| Step { factor: run(i, &STEP) | 1, offset: run(i, &STEP) >> 9 }),
    );
    let buffer = stream.clone_htod(&all)?;
    let mut scratch = zigkernel_algorithms::scratch(&stream, &buffer)?;

    for len in [all.len(), 0, 1, 3072, 7001] {
        let (steps, mut out) = (buffer.slice(..len), stream.alloc_zeros::<Step>(len)?);
        let (mut whole, mut count) = (stream.alloc_zeros(1)?, stream.alloc_zeros(1)?);
        let mut states = vec![7];
        for step in &all[..len] {
            states.push(run(states[states.len() - 1], step));
        }
        let from_seven = |maps: Vec<Step>| Vec::from_iter(maps.iter().map(|map| run(7, map)));

        module.compose(&stream, &steps, &mut whole, &mut scratch)?;
        assert_eq!(from_seven(stream.clone_dtoh(&whole)?), [states[len]]);
        module.after(&stream, &steps, &mut out, &mut scratch)?;
        assert!(from_seven(stream.clone_dtoh(&out)?) == states[1..], "{len}");
        module.before(&stream, Step { factor: 0, offset: 7 }, &steps, &mut out, &mut scratch)?;
        assert!(from_seven(stream.clone_dtoh(&out)?) == states[..len], "{len}");

        module.keep_even(&stream, &steps, &mut out, &mut count, &mut scratch)?;
        let even = Vec::from_iter(all[..len].iter().copied().filter(|step| step.offset % 2 == 0));
        assert_eq!(stream.clone_dtoh(&count)?, [even.len()]);
        assert!(stream.clone_dtoh(&out)?[..even.len()] == even, "{len}");
    }
    Ok(())
}
