//! The kernels that work on matrices and 3D grids.

use zigkernel::half::f16;

use super::{Argument, Expected, Problem, Scale, Words};

pub(super) fn transpose(scale: Scale) -> Problem {
    // Rows start on cache lines, but the last tiles are not full.
    let columns = side(scale, 8, 32);
    let rows = columns + 8;
    let x = Words::floats(1, rows * columns, [-1.0, 1.0]);
    let arguments = vec![
        x.input(),
        Argument::zeros(x.0.len()),
        Argument::count(rows),
        Argument::count(columns),
    ];
    Problem::new(arguments, [columns / 32, rows.div_ceil(32)], [32, 8], move |i| {
        Expected::Exactly(x.0[i % rows * columns + i / rows])
    })
}

pub(super) fn stencil(scale: Scale) -> Problem {
    // There is a thread for each element of a plane, so a plane must be large enough to fill the
    // GPU.
    let n = (scale.bytes as f64 / 8.0).cbrt().max((256.0 * f64::from(scale.blocks)).sqrt());
    let n = (n.ceil() as usize).next_multiple_of(32);
    let (own, near) = (0.25, 0.125);
    let x = Words::floats(1, n * n * n, [-1.0, 1.0]);
    let mut arguments = vec![x.input(), Argument::zeros(x.0.len()), Argument::count(n)];
    arguments.extend([own, near].map(Argument::float));
    Problem::new(arguments, [n / 32, n / 8], [32, 8], move |i| {
        let steps = [1, n, n * n];
        if steps.iter().any(|step| i / step % n == 0 || i / step % n == n - 1) {
            return Expected::Exactly(0);
        }
        let around = steps.into_iter().flat_map(|step| [i - step, i + step]);
        let terms = around.map(|j| f64::from(near) * x.float(j));
        Expected::sum(terms.chain([f64::from(own) * x.float(i)]), 5e-7)
    })
}

pub(super) fn sgemm(scale: Scale) -> Problem {
    let n = side(scale, 12, 128);
    let [a, b] = [1, 2].map(|seed| Words::floats(seed, n * n, [-1.0, 1.0]));
    product(n, [a.input(), b.input()], move |row, column, k| {
        a.float(row * n + k) * b.float(k * n + column)
    })
}

pub(super) fn hgemm(scale: Scale) -> Problem {
    let n = side(scale, 8, 128);
    let half = |generator: &mut fastrand::Rng| f16::from_f32(2.0 * generator.f32() - 1.0).to_bits();
    let pair = |generator: &mut _| u32::from(half(generator)) << 16 | u32::from(half(generator));
    let [a, b] = [1, 2].map(|seed| Words::random(seed, n * n / 2, pair));
    let element =
        |x: &Words, i: usize| f16::from_bits((x.0[i / 2] >> (i % 2 * 16)) as u16).to_f64();
    product(n, [a.input(), b.input()], move |row, column, k| {
        element(&a, row * n + k) * element(&b, column * n + k)
    })
}

fn product(
    n: usize,
    [a, b]: [Argument; 2],
    term: impl Fn(usize, usize, usize) -> f64 + 'static,
) -> Problem {
    let arguments = vec![a, b, Argument::zeros(n * n), Argument::count(n)];
    // Tensor cores truncate their sums, so the error does not average out.
    let expected = move |i| Expected::sum((0..n).map(|k| term(i / n, i % n, k)), 1e-5);
    Problem {
        operations: Some(2 * n * n * n),
        ..Problem::new(arguments, [n / 128; 2], [256, 1], expected)
    }
}

/// Returns the side of a square matrix that exceeds `scale.bytes` at `bytes` per element, rounded
/// up to whole tiles.
fn side(scale: Scale, bytes: usize, tile: usize) -> usize {
    ((scale.bytes / bytes).isqrt() + 1).next_multiple_of(tile)
}
