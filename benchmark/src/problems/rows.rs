//! The kernels that give each row to a block.

use super::{Argument, Expected, Problem, Scale, Words};

const WIDTH: usize = 4096;

/// Not a multiple of the block size, so that the last threads have less to do.
const RAGGED_WIDTH: usize = 4000;

pub(super) fn scan(scale: Scale) -> Problem {
    let rows = scale.bytes.div_ceil(8 * WIDTH);
    let x = Words::random(1, rows * WIDTH, |generator| generator.u32(..));
    let arguments = vec![x.input(), Argument::zeros(rows * WIDTH), Argument::count(WIDTH / 4)];
    Problem::new(arguments, [rows, 1], [256, 1], move |i| {
        Expected::Exactly(x.0[i / WIDTH * WIDTH..=i].iter().fold(0, |sum, &x| sum.wrapping_add(x)))
    })
}

pub(super) fn softmax(scale: Scale) -> Problem {
    let (rows, x) = ragged(scale, [-10.0, 10.0]);
    let sums = row_sums(&x, f64::exp);
    let arguments = vec![x.input(), Argument::zeros(x.0.len()), Argument::count(RAGGED_WIDTH / 4)];
    Problem::new(arguments, [rows, 1], [256, 1], move |i| {
        Expected::sum([x.float(i).exp() / sums[i / RAGGED_WIDTH]], 3e-6)
    })
}

pub(super) fn layer_norm(scale: Scale) -> Problem {
    let (rows, x) = ragged(scale, [-1.0, 3.0]);
    let [gain, bias] = [2, 3].map(|seed| Words::floats(seed, RAGGED_WIDTH, [-1.0, 1.0]));
    let (sums, squares) = (row_sums(&x, |x| x), row_sums(&x, |x| x * x));
    let (y, width) = (Argument::zeros(x.0.len()), Argument::count(RAGGED_WIDTH / 4));
    let arguments = vec![x.input(), y, gain.input(), bias.input(), width];
    Problem::new(arguments, [rows, 1], [256, 1], move |i| {
        let (row, column) = (i / RAGGED_WIDTH, i % RAGGED_WIDTH);
        let [mean, square] = [sums[row], squares[row]].map(|sum| sum / RAGGED_WIDTH as f64);
        let normal = (x.float(i) - mean) / (square - mean * mean + 1e-5).sqrt();
        Expected::Near(normal * gain.float(column) + bias.float(column), 2e-6)
    })
}

fn ragged(scale: Scale, range: [f32; 2]) -> (usize, Words) {
    let rows = scale.bytes.div_ceil(8 * RAGGED_WIDTH);
    (rows, Words::floats(1, rows * RAGGED_WIDTH, range))
}

fn row_sums(x: &Words, term: fn(f64) -> f64) -> Vec<f64> {
    let sum = |row: &[u32]| row.iter().map(|&word| term(f32::from_bits(word).into())).sum();
    x.0.chunks(RAGGED_WIDTH).map(sum).collect()
}
