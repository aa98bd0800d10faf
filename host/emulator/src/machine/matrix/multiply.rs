//! Runs `mma` and `wmma.mma`: `D = A × B + C`.

use zigkernel_ptx::Type;

use super::sum::{COLUMNS, Factors, HALF, dot, scale};
use crate::lanes::{ALL, LANES, Row, words};
use crate::machine::registers::Registers;
use crate::number::canonical;
use crate::program::{Adder, Element, Fragment, Operand, Product};
use crate::simd::{halves_to_singles, widest};

/// A matrix in row-major order.
type Matrix = [f64; Fragment::LARGEST];

#[inline(never)]
pub(in crate::machine) fn multiply(product: &Product, registers: &mut Registers<'_>) {
    widest(
        #[inline(always)]
        || {
            let mut matrices = [[0.0; Fragment::LARGEST]; 3];
            for (matrix, operand) in matrices.iter_mut().zip([&product.a, &product.b, &product.c]) {
                unpack(operand, registers, matrix);
            }
            let [a, b, sums] = &mut matrices;
            accumulate(product, a, b, sums);
            pack(&product.d, sums, product.saturates, registers);
        },
    );
}

#[inline(always)]
fn unpack(operand: &Operand, registers: &mut Registers<'_>, matrix: &mut Matrix) {
    let element = operand.fragment.element;
    let (bits, packed) = (element.bits(), element.per_register());
    for (index, positions) in operand.fragment.distinct_positions().iter().enumerate() {
        let (row, shift) =
            (registers[operand.registers[index / packed]].spelt_row(), index % packed * bits);
        let mut values = [0.0; LANES];
        let singles = match element {
            HALF => Some(halves_to_singles(&words(|lane| row.low[lane] >> shift))),
            Element::Plain(Type::Bf16) => Some(words(|lane| row.low[lane] >> shift << 16)),
            Element::Plain(Type::F32) => Some(row.low),
            _ => None,
        };
        match singles {
            Some(singles) => {
                for (value, single) in values.iter_mut().zip(singles) {
                    *value = f32::from_bits(single).into();
                }
            }
            None => values = rare_values(element, row, shift),
        }
        for (&position, value) in positions.iter().zip(values) {
            matrix[usize::from(position) % Fragment::LARGEST] = value;
        }
    }
}

#[inline(never)]
fn rare_values(element: Element, row: &Row, shift: usize) -> [f64; LANES] {
    std::array::from_fn(|lane| element.value(row.get(lane) >> shift))
}

#[inline(always)]
fn accumulate(product: &Product, a: &mut Matrix, b: &mut Matrix, sums: &mut Matrix) {
    let (depth, width) = (product.b.fragment.rows, product.b.fragment.columns);
    let (a, b) = (&mut a[..product.a.fragment.rows * depth], &mut b[..depth * width]);
    let mut least_normals =
        [&product.a, &product.b].map(|operand| operand.fragment.element.least_normal());
    if let Adder::AsHalves(_) = product.adder {
        least_normals = [HALF.least_normal(); 2];
        for row in a.chunks_mut(depth) {
            pairs_apart(row, 1);
        }
        pairs_apart(b, width);
    }

    let mut scales = [[0.0; Fragment::LARGEST]; 2];
    for ((scales, values), least_normal) in scales.iter_mut().zip([&*a, &*b]).zip(least_normals) {
        for (each, &value) in scales.iter_mut().zip(values) {
            *each = scale(value, least_normal);
        }
    }
    let (b, b_scales, stride) = (b.as_chunks().0, scales[1].as_chunks().0, width / COLUMNS);
    let mut sums = sums.as_chunks_mut::<COLUMNS>().0.iter_mut();
    for (a, a_scales) in a.chunks(depth).zip(scales[0].chunks(depth)) {
        for (piece, sums) in (0..stride).zip(&mut sums) {
            let factors =
                Factors { a, a_scales, b: &b[piece..], b_scales: &b_scales[piece..], stride };
            *sums = dot(product.adder, &factors, *sums);
        }
    }
}

/// Treats `values` as runs of `len`. Moves the first two of every four runs to the first half of
/// the slice, and the other two to the second half.
#[inline(never)]
fn pairs_apart(values: &mut [f64], len: usize) {
    let pairs = |first| values.chunks(2 * len).skip(first).step_by(2).flatten();
    let moved = Vec::from_iter(pairs(0).chain(pairs(1)).copied());
    values.copy_from_slice(&moved);
}

#[inline(always)]
fn pack(result: &Operand, sums: &Matrix, saturates: bool, registers: &mut Registers<'_>) {
    let element = result.fragment.element;
    let sum = |position: u16| sums[usize::from(position) % Fragment::LARGEST];
    for (&to, parts) in
        result.registers.iter().zip(result.fragment.positions.chunks(element.per_register()))
    {
        if element == Element::Plain(Type::F32) {
            registers[to]
                .set_low(&words(|lane| canonical(sum(parts[0][lane]) as f32).to_bits()), ALL);
        } else {
            encode_rare(element, parts, &sum, saturates, registers[to].row_mut(ALL));
        }
    }
}

#[inline(never)]
fn encode_rare(
    element: Element,
    parts: &[[u16; LANES]],
    sum: &dyn Fn(u16) -> f64,
    saturates: bool,
    row: &mut Row,
) {
    for lane in 0..LANES {
        let encoded = parts.iter().map(|positions| element.encode(sum(positions[lane]), saturates));
        row.set(
            lane,
            encoded.enumerate().map(|(part, bits)| bits << (part * element.bits())).sum(),
        );
    }
}
