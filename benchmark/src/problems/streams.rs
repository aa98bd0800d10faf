//! The kernels with a grid-stride loop over one long buffer.

use super::{Argument, Expected, Problem, Scale, Words};

pub(super) fn saxpy(scale: Scale) -> Problem {
    let (a, len) = (1.5, scale.bytes / 8 + 12);
    let [x, y] = [1, 2].map(|seed| Words::floats(seed, len, [-1.0, 1.0]));
    let arguments =
        vec![Argument::float(a), x.input(), Argument::Output(y.clone()), Argument::count(len / 4)];
    let expected = move |i| Expected::sum([f64::from(a) * x.float(i), y.float(i)], 2e-7);
    // `y` is read as well as written.
    Problem { traffic: 12 * len, ..strided(scale, arguments, expected) }
}

pub(super) fn reduction(scale: Scale) -> Problem {
    let len = scale.bytes / 4 + 12;
    let x = Words::floats(1, len, [0.0, 1.0]);
    let arguments = vec![x.input(), Argument::zeros(1), Argument::count(len / 4)];
    strided(scale, arguments, move |_| Expected::sum((0..len).map(|i| x.float(i)), 1e-5))
}

pub(super) fn histogram(scale: Scale) -> Problem {
    let len = scale.bytes / 4 + 12;
    let data = Words::random(1, len, |generator| generator.u32(..));
    let mut bins = [0; 256];
    data.0.iter().flat_map(|word| word.to_le_bytes()).for_each(|byte| bins[usize::from(byte)] += 1);
    let arguments = vec![data.input(), Argument::zeros(256), Argument::count(len / 4)];
    strided(scale, arguments, move |bin| Expected::Exactly(bins[bin]))
}

fn strided(
    scale: Scale,
    arguments: Vec<Argument>,
    expected: impl Fn(usize) -> Expected + 'static,
) -> Problem {
    Problem::new(arguments, [scale.blocks as usize, 1], [256, 1], expected)
}
