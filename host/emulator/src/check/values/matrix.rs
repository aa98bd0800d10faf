//! Undefined values in matrices. A tile may have rows or columns that were never written, so long
//! as no result computed from them is stored.

use std::collections::BTreeSet;

use super::taint::{Taint, Taints};
use crate::lanes::{ALL, LANES, Mask, lanes, mask_where};
use crate::program::{GroupProduct, Home, MatrixTransfer, Operand, Product, Register, Role};

/// Each element of a lane's share of the matrix, with the register that holds it.
fn elements<T>(
    operand: &Operand,
    each: impl Iterator<Item = T>,
) -> impl Iterator<Item = (Register, T)> {
    each.enumerate().map(|(index, element)| {
        (operand.registers[index / operand.fragment.element.per_register()], element)
    })
}

/// The row and column of each undefined element.
fn undefined_in(operand: &Operand, taints: &Taints) -> Vec<(usize, usize)> {
    let undefined =
        elements(operand, operand.fragment.positions.iter()).flat_map(|(register, positions)| {
            lanes(taints.lanes_of(&[register])).map(|lane| positions[lane])
        });
    undefined.map(|position| operand.fragment.row_and_column(position)).collect()
}

/// Propagates taint through `mma`. An undefined element of A taints its row of the result, one of B
/// taints its column, and one of C taints only the same element.
pub(super) fn multiply(product: &Product, cause: Taint, taints: &mut Taints) {
    let mut spoilt_by_row = [0; LANES];
    undefined_in(&product.a, taints).into_iter().for_each(|(row, _)| spoilt_by_row[row] = ALL);
    let columns = undefined_in(&product.b, taints)
        .into_iter()
        .fold(0, |columns, (_, column)| columns | 1 << column);
    undefined_in(&product.c, taints)
        .into_iter()
        .for_each(|(row, column)| spoilt_by_row[row] |= 1 << column);

    taints.define(&product.d.registers, ALL);
    for (register, positions) in elements(&product.d, product.d.fragment.positions.iter()) {
        let lanes = mask_where(|lane| {
            let (row, column) = product.d.fragment.row_and_column(positions[lane]);
            (spoilt_by_row[row] | columns) >> column & 1 != 0
        });
        taints.set(register, &Taint { lanes, ..cause.clone() }, lanes);
    }
}

/// Like `multiply`, for the register operands of a `wgmma`. If it `accumulates`, the accumulators
/// keep their taint.
pub(super) fn multiply_in_group(
    product: &GroupProduct,
    accumulates: bool,
    cause: impl Fn(Taint) -> Taint,
    taints: &mut Taints,
) {
    for &register in &product.accumulators {
        let kept = if accumulates { cause(taints.of(register, ALL)) } else { Taint::default() };
        taints.set(register, &kept, ALL);
    }
    if let Home::Registers(a) = &product.a.home {
        let rows = a.iter().enumerate().flat_map(|(index, &register)| {
            lanes(taints.lanes_of(&[register]))
                .map(move |lane| GroupProduct::place_in_a(lane, index).0)
        });
        spoil_lines(product, Role::A, &rows.collect(), &cause(taints.of_any(a, ALL)), taints);
    }
}

/// Taints the results that depend on `lines`, the undefined rows of A or columns of B.
pub(super) fn spoil_lines(
    product: &GroupProduct,
    role: Role,
    lines: &BTreeSet<usize>,
    cause: &Taint,
    taints: &mut Taints,
) {
    let packed = product.result.per_register();
    for index in (0..product.accumulators.len() * packed).take_while(|_| !lines.is_empty()) {
        let lanes = mask_where(|lane| {
            let (row, column) = GroupProduct::place_in_result(lane, index);
            lines.contains(if role == Role::A { &row } else { &column })
        });
        taints.set(product.accumulators[index / packed], &Taint { lanes, ..cause.clone() }, lanes);
    }
}

/// For each element of a lane's fragment, yields its register and a function from lane to (piece,
/// byte offset in that piece). A piece is the memory that one lane's access moves.
pub(super) fn places(
    transfer: &MatrixTransfer,
) -> impl Iterator<Item = (Register, impl Fn(usize) -> (usize, usize))> {
    let size = usize::from(transfer.access.size);
    let place = move |places: &'_ [u16; LANES]| {
        let places = *places;
        move |lane: usize| (usize::from(places[lane]) / size, usize::from(places[lane]) % size)
    };
    elements(&transfer.matrix, transfer.places.iter().map(place))
}

/// Returns the lanes whose element lies in a piece that `movers` move in this round, and passes
/// `test(mover, offset in the piece)`. `first` is the number of the piece that lane 0 moves.
pub(super) fn lanes_served(
    place: impl Fn(usize) -> (usize, usize),
    first: usize,
    movers: Mask,
    test: impl Fn(usize, usize) -> bool,
) -> Mask {
    mask_where(|lane| {
        let (piece, offset) = place(lane);
        let mover = piece.wrapping_sub(first);
        mover < LANES && movers >> mover & 1 != 0 && test(mover, offset)
    })
}
