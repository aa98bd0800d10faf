//! Loads and stores of matrix fragments.

use zigkernel_ptx::Type;

use super::common::{destination, emit_for_warp, shape, source};
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::program::{
    Access, Action, Address, Effect, Element, Fragment, MatrixTransfer, Operand, Reach, Role, Rows,
    Rule, Shape,
};

/// `ldmatrix` and `stmatrix`: up to four 8 × 8 tiles of 16-bit elements. Each row's address comes
/// from one lane.
pub(in crate::decode::isa) fn load_or_store(d: D, loads: bool) -> Decoded {
    d.require(&["m8n8"])?;
    d.require(&["b16"])?;
    let count = 8 * d.require(&["x1", "x2", "x4"])?[1..].parse().unwrap_or(1);
    let transposes = d.flag("trans");
    let fragment =
        Fragment::new(Role::A, Shape { m: count, n: 0, k: 8 }, Element::Plain(Type::F16));
    let fragment = fragment.ok_or(DecodeError::Unsupported)?;
    let places = places(&fragment, |row, column| {
        if transposes { (row / 8 * 8 + column) * 8 + row % 8 } else { row * 8 + column }
    });
    let (address, matrix) = operands(d, fragment, loads)?;
    let rows = Rows::ByLane { count, checks_all_lanes: d.target().capability() <= (7, 5) };
    let access = Access { reach: Reach::Shared, ..Access::weak(effect(loads), 16) };
    emit(d, MatrixTransfer { address, access, rows, matrix, places })
}

/// `wmma.load` and `wmma.store`
pub(in crate::decode::isa) fn wmma_access(d: D, loads: bool) -> Decoded {
    let role = match d.require(&["a", "b", "c", "d"])? {
        "a" => Role::A,
        "b" => Role::B,
        _ => Role::Accumulator,
    };
    let (by_rows, shape) = (d.require(&["row", "col"])? == "row", shape(d)?);
    let element = d.modifier(Element::from_name).ok_or(DecodeError::Unsupported)?;
    let fragment = Fragment::for_wmma(role, shape, element).ok_or(DecodeError::Unsupported)?;
    let (count, len) =
        if by_rows { (fragment.rows, fragment.columns) } else { (fragment.columns, fragment.rows) };
    let places = places(
        &fragment,
        |row, column| if by_rows { row * len + column } else { column * len + row },
    );

    // The ISA aligns each row to the size of a lane's fragment.
    let size = element.bits() / 8;
    let (alignment, line_bytes) = ((fragment.registers * size.max(4)).min(32), len * size);
    let piece = alignment.min(line_bytes).min(16) as u8;
    let access = Access { reach: Reach::GlobalOrShared, ..Access::weak(effect(loads), piece) };

    let (address, matrix) = operands(d, fragment, loads)?;
    let stride = if d.remaining() > 0 { d.source(Type::U32)? } else { d.constant(len as u64) };
    let rows = Rows::Strided { count, line_bytes, stride, alignment: alignment as u64 };
    emit(d, MatrixTransfer { address, access, rows, matrix, places })
}

fn effect(loads: bool) -> Effect {
    if loads { Effect::Read } else { Effect::Write }
}

/// Returns the byte offset in the tile of each fragment element, per lane. `index` maps a row and a
/// column to an element index in the tile.
fn places(fragment: &Fragment, index: impl Fn(usize, usize) -> usize) -> Vec<[u16; 32]> {
    let place = |position| {
        let (row, column) = fragment.row_and_column(position);
        (index(row, column) * fragment.element.bits() / 8) as u16
    };
    fragment.positions.iter().map(|positions| positions.map(place)).collect()
}

fn operands(d: D, fragment: Fragment, loads: bool) -> Decoded<(Address, Operand)> {
    let space = d.space();
    if loads {
        let matrix = destination(d, fragment)?;
        Ok((d.address(space)?, matrix))
    } else {
        Ok((d.address(space)?, source(d, fragment)?))
    }
}

fn emit(d: D, transfer: MatrixTransfer) -> Decoded {
    d.set_rule(Rule::Matrix);
    if transfer.access.effect == Effect::Read {
        emit_for_warp(d, Action::LoadMatrix(Box::new(transfer)))
    } else {
        emit_for_warp(d, Action::StoreMatrix(Box::new(transfer)))
    }
}
