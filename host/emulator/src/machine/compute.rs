//! Computes one register from others.

use super::contents::Line;
use super::position::Surroundings;
use super::registers::Registers;
use super::{narrow, wide};
use crate::address::region_address;
use crate::lanes::{LANES, Mask, Row, choose, mask_where, ones_if};
use crate::program::{
    Compared, Compute, Formula, Logic, Narrow, Operation, Register, Special, Test, Wide,
};

/// Runs `compute`. `mask` has the lanes that need the result, and `written` has the lanes that may
/// be overwritten.
#[inline(always)]
pub(super) fn compute(
    compute: &Compute,
    registers: &mut Registers<'_>,
    mask: Mask,
    written: Mask,
    surroundings: &Surroundings<'_, '_>,
    step: u32,
) {
    let (to, [a, b, c, _]) = (compute.to, compute.from);
    match compute.operation {
        Operation::Narrow(operation) => on_narrow(operation, to, [a, b, c], registers, written),
        Operation::Wide(operation) => on_wide(operation, to, [a, b, c], registers, written),
        Operation::Compare(test, compared) => {
            let truth = compare(registers, test, compared, [a, b]);
            registers[to].set_truth(truth, written);
        }
        Operation::Predicate(logic) => {
            let (x, y) = (registers[a].truth(), registers[b].truth());
            let truth = match logic {
                Logic::And => x & y,
                Logic::Or => x | y,
                Logic::Xor => x ^ y,
            };
            registers[to].set_truth(truth, written);
        }
        Operation::Select { is_wide } => {
            let truth = registers[c].truth();
            let chosen =
                if truth & mask == 0 { Some(b) } else { (truth & mask == mask).then_some(a) };
            if let Some(chosen) = chosen
                && let Some(line) = registers[chosen].line()
            {
                return registers[to].set_line(line, written);
            }
            let low =
                choose(truth, &{ registers[a].spelt_row().low }, &registers[b].spelt_row().low);
            if is_wide {
                let high = choose(truth, &registers[a].row().high, &registers[b].row().high);
                registers[to].set_row(&Row { low, high }, written);
            } else {
                registers[to].set_low(&low, written);
            }
        }
        Operation::Formula(ref formula) => evaluate(formula, compute, registers, mask, written),
        Operation::Constant(bits) => registers[to].set_line(Line::flat(bits), written),
        Operation::Special(special) => {
            read_special(special, to, registers, mask, written, surroundings, step)
        }
        Operation::Parameter { offset, size } => {
            registers[to].set_line(Line::flat(surroundings.parameter(offset, size)), written);
        }
    }
}

#[inline(always)]
fn lines(registers: &Registers<'_>, [a, b, c]: [Register; 3]) -> Option<[Line; 3]> {
    Some([registers[a].line()?, registers[b].line()?, registers[c].line()?])
}

#[inline(always)]
pub(super) fn on_narrow(
    operation: Narrow,
    to: Register,
    [a, b, c]: [Register; 3],
    registers: &mut Registers<'_>,
    written: Mask,
) {
    if let Some(lines) = lines(registers, [a, b, c])
        && let Some(line) = narrow::of_lines(operation, lines)
    {
        return registers[to].set_line(line, written);
    }
    registers[a].spell_low();
    registers[b].spell_low();
    registers[c].spell_low();
    let values = narrow::of_rows(
        operation,
        [&registers[a].row().low, &registers[b].row().low, &registers[c].row().low],
    );
    registers[to].set_low(&values, written);
}

#[inline(always)]
pub(super) fn on_wide(
    operation: Wide,
    to: Register,
    [a, b, c]: [Register; 3],
    registers: &mut Registers<'_>,
    written: Mask,
) {
    if let Some(lines) = lines(registers, [a, b, c])
        && let Some(line) = wide::of_lines(operation, lines)
    {
        return registers[to].set_line(line, written);
    }
    registers[a].spell();
    registers[b].spell();
    registers[c].spell();
    let values =
        wide::of_rows(operation, [registers[a].row(), registers[b].row(), registers[c].row()]);
    registers[to].set_row(&values, written);
}

#[inline(always)]
pub(super) fn compare(
    registers: &mut Registers<'_>,
    test: Test,
    compared: Compared,
    [a, b]: [Register; 2],
) -> Mask {
    if let Some(x) = registers[a].line()
        && let Some(y) = registers[b].line()
        && let Some(holds) = compare_lines(test, compared, x, y)
    {
        return ones_if(holds);
    }
    registers[a].spell();
    registers[b].spell();
    let (x, y) = (registers[a].row(), registers[b].row());
    // Flipping the top bit lets a signed comparison order unsigned numbers.
    let signed = |bits: u32, is_signed: bool| (bits ^ u32::from(!is_signed) << 31) as i32;
    let (less, equal, greater) = match compared {
        Compared::Narrow { is_signed } => {
            let less =
                mask_where(|lane| signed(x.low[lane], is_signed) < signed(y.low[lane], is_signed));
            let equal = mask_where(|lane| x.low[lane] == y.low[lane]);
            (less, equal, !(less | equal))
        }
        Compared::Wide { is_signed } => {
            let less = mask_where(|lane| {
                (signed(x.high[lane], is_signed) < signed(y.high[lane], is_signed))
                    | (x.high[lane] == y.high[lane]) & (x.low[lane] < y.low[lane])
            });
            let equal =
                mask_where(|lane| (x.low[lane] == y.low[lane]) & (x.high[lane] == y.high[lane]));
            (less, equal, !(less | equal))
        }
        Compared::Floats => {
            let float = |row: &Row, lane: usize| f32::from_bits(row.low[lane]);
            let at_most = mask_where(|lane| float(x, lane) <= float(y, lane));
            let at_least = mask_where(|lane| float(x, lane) >= float(y, lane));
            (at_most & !at_least, at_most & at_least, at_least & !at_most)
        }
    };
    less & ones_if(test.less)
        | equal & ones_if(test.equal)
        | greater & ones_if(test.greater)
        | !(less | equal | greater) & ones_if(test.unordered)
}

/// Returns the result if the two lines do not cross, which makes it the same in every lane.
#[inline(always)]
fn compare_lines(test: Test, compared: Compared, x: Line, y: Line) -> Option<bool> {
    let (x, y) = match compared {
        // Typically an index compared with its bound. Both are small, so signedness is irrelevant.
        Compared::Narrow { .. } if (x.first | y.first) >> 30 | (x.step | y.step) >> 24 == 0 => {
            (x, y)
        }
        Compared::Narrow { is_signed } => (x.extended(is_signed)?, y.extended(is_signed)?),
        // Values this small neither wrap nor become negative in any lane.
        Compared::Wide { .. } if (x.first | y.first) >> 62 == 0 && (x.step | y.step) >> 32 == 0 => {
            (x, y)
        }
        _ => return None,
    };
    let (first, last) =
        (x.first as i64 - y.first as i64, x.at(LANES - 1) as i64 - y.at(LANES - 1) as i64);
    if first < 0 && last < 0 {
        Some(test.less)
    } else if first > 0 && last > 0 {
        Some(test.greater)
    } else {
        (first | last == 0).then_some(test.equal)
    }
}

#[inline(never)]
fn evaluate(
    formula: &Formula,
    compute: &Compute,
    registers: &mut Registers<'_>,
    mask: Mask,
    written: Mask,
) {
    let mut is_flat = true;
    for &operand in compute.operands() {
        is_flat &= registers[operand].line().is_some_and(|line| line.step == 0);
        registers[operand].spell();
    }
    let mut values = Row::default();
    formula(
        compute.from.map(|operand| registers[operand].row()),
        &mut values,
        if is_flat { 1 } else { mask },
    );
    if is_flat {
        registers[compute.to].set_line(Line::flat(values.get(0)), written);
    } else {
        registers[compute.to].set_row(&values, written);
    }
}

#[inline(never)]
fn read_special(
    special: Special,
    to: Register,
    registers: &mut Registers<'_>,
    mask: Mask,
    written: Mask,
    &Surroundings { launch, position, depth, clock }: &Surroundings<'_, '_>,
    step: u32,
) {
    let (shape, multiprocessors) = (&launch.shape, launch.limits.multiprocessors);
    let value = match special {
        Special::Thread(axis) => {
            let indices = &position.threads[usize::from(axis)];
            return match indices.line() {
                Some(line) => registers[to].set_line(line, written),
                None => registers[to].set_row(indices.row(), written),
            };
        }
        Special::Lane => return registers[to].set_line(Line { first: 0, step: 1 }, written),
        Special::BlockSize(axis) => shape.block[usize::from(axis)].into(),
        Special::Block(axis) => position.block_index[usize::from(axis)].into(),
        Special::GridSize(axis) => shape.grid[usize::from(axis)].into(),
        Special::ClusterSize(axis) => shape.cluster_size()[usize::from(axis)].into(),
        Special::RankInCluster => position.rank as u64,
        Special::IsExplicitCluster => shape.cluster.is_some().into(),
        Special::Workspace => launch.workspace,
        Special::Shared(region) => {
            region_address(region.into()) + u64::from(launch.shared_skews[usize::from(region)])
        }
        Special::Warp => position.warp as u64,
        Special::Multiprocessor => position.block % u64::from(multiprocessors),
        Special::Multiprocessors => multiprocessors.into(),
        Special::DynamicShared => shape.dynamic_shared.into(),
        Special::TotalShared => {
            (launch.program.static_shared(launch.kernel) + shape.dynamic_shared).into()
        }
        Special::Clock => clock + u64::from(step),
        Special::ActiveLanes => mask.into(),
        Special::Stack(area, offset) => area.address(depth) + u64::from(offset),
    };
    registers[to].set_line(Line::flat(value), written);
}
