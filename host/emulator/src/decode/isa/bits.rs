//! Logic, shifts and bit fields.

use zigkernel_ptx::Type;

use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::decode::lanewise::by_width;
use crate::program::{Logic, Narrow, Operation, Rule, Wide};

pub(super) fn logic(d: D, opcode: &str) -> Decoded {
    let ty = Some(d.ty()?).filter(|ty| ty.bits() <= 64).ok_or(DecodeError::Unsupported)?;
    let (logic, narrow, wide) = match opcode {
        "cnot" => return d.map(ty, move |[a]: [u64; 1]| a & low_bits(ty.bits()) == 0),
        "and" => (Logic::And, Narrow::And, Wide::And),
        "or" => (Logic::Or, Narrow::Or, Wide::Or),
        _ => (Logic::Xor, Narrow::Xor, Wide::Xor),
    };
    let (to, first) = (d.destination()?, d.source(ty)?);
    let sources = [first, if opcode == "not" { d.constant(u64::MAX) } else { d.source(ty)? }];
    match (logic, ty) {
        (Logic::Xor, _) => {}
        (_, Type::Pred) => d.set_rule(Rule::Decided(sources, opcode == "or")),
        _ => d.set_rule(Rule::Merge),
    }
    let operation =
        if ty == Type::Pred { Operation::Predicate(logic) } else { by_width(ty, narrow, wide) };
    d.operate(operation, to, &sources)
}

/// `lop3`
pub(super) fn truth_table(d: D) -> Decoded {
    d.require(&["b32"])?;
    d.set_rule(Rule::Merge);
    d.map(Type::B32, |[a, b, c, table]: [u32; 4]| {
        let choose = |by: u32, ones: u32, zeros: u32| by & ones | !by & zeros;
        let row = |index: u32| (table >> index & 1).wrapping_neg();
        let half = |first| {
            choose(
                b,
                choose(c, row(first + 3), row(first + 2)),
                choose(c, row(first + 1), row(first)),
            )
        };
        choose(a, half(4), half(0))
    })
}

/// `bfind`
pub(super) fn find_top(d: D) -> Decoded {
    let (ty, gives_shift) = (d.ty()?, d.flag("shiftamt"));
    by_integer_type!(
        ty,
        T,
        d.map(ty, move |[a]: [T; 1]| {
            let zeros = if ty.is_signed() && a.leading_zeros() == 0 {
                a.leading_ones()
            } else {
                a.leading_zeros()
            };
            match (zeros == T::BITS, gives_shift) {
                (true, _) => u32::MAX,
                (_, true) => zeros,
                _ => T::BITS - 1 - zeros,
            }
        })
    )
}

/// `fns`
pub(super) fn find_nth(d: D) -> Decoded {
    d.require(&["b32"])?;
    d.map(Type::B32, |[mask, base, offset]: [i32; 3]| {
        let positions = (0..if offset == 0 { 1 } else { 32 })
            .map(|step| base.wrapping_add(step * offset.signum()));
        let mut set = positions
            .take_while(|position| (0..32).contains(position))
            .filter(|position| mask >> position & 1 != 0);
        set.nth(offset.unsigned_abs().saturating_sub(1) as usize).unwrap_or(-1)
    })
}

/// Returns a function that limits a bit count according to `.clamp` or `.wrap`.
fn limited(d: D) -> Decoded<impl Fn(u32) -> u32 + Copy + use<>> {
    let clamps = d.require(&["clamp", "wrap"])? == "clamp";
    Ok(move |count: u32| if clamps { count.min(32) } else { count & 31 })
}

/// `bmsk`
pub(super) fn mask(d: D) -> Decoded {
    let (ty, limited) = (d.ty()?, limited(d)?);
    d.map(ty, move |[start, len]: [u32; 2]| (low_bits(limited(len)) << limited(start)) as u32)
}

/// `szext`
pub(super) fn extend(d: D) -> Decoded {
    let (ty, limited) = (d.ty()?, limited(d)?);
    d.map(ty, move |[a, len]: [u32; 2]| {
        let kept = low_bits(limited(len)) as u32;
        if ty.is_signed() && a & kept & !(kept >> 1) != 0 { a | !kept } else { a & kept }
    })
}

/// `shl` and `shr`. A shift amount beyond the width shifts every bit out.
pub(super) fn shift(d: D, opcode: &str) -> Decoded {
    let ty = d.ty()?;
    d.set_rule(Rule::Move);
    let is_signed = ty.is_signed();
    match (opcode, ty) {
        ("shl", _) => d.apply(by_width(ty, Narrow::ShiftLeft, Wide::ShiftLeft), ty, 2),
        (_, Type::S64) => d.map(ty, |[a, amount]: [i64; 2]| a.unbounded_shr(amount as u32)),
        _ => {
            let (to, [value, amount]) = (d.destination()?, d.sources(ty)?);
            let operands = [d.extended(value, ty, 32), amount];
            d.operate(
                by_width(ty, Narrow::ShiftRight { is_signed }, Wide::ShiftRight),
                to,
                &operands,
            )
        }
    }
}

pub(super) fn funnel_shift(d: D) -> Decoded {
    d.require(&["b32"])?;
    let left = d.require(&["l", "r"])? == "l";
    let limited = limited(d)?;
    d.map(Type::B32, move |[low, high, amount]: [u32; 3]| {
        let amount = limited(amount);
        let both = u64::from(high) << 32 | u64::from(low);
        (both >> if left { 32 - amount } else { amount }) as u32
    })
}

pub(super) fn count_or_reverse(d: D, opcode: &str) -> Decoded {
    let ty = d.ty()?;
    by_type!(ty, T in [Type::B32 => u32, Type::B64 => u64], match opcode {
        "popc" => d.map(ty, |[a]: [T; 1]| a.count_ones()),
        "clz" => d.map(ty, |[a]: [T; 1]| a.leading_zeros()),
        _ => d.map(ty, |[a]: [T; 1]| a.reverse_bits()),
    })
}

fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// `bfe`
pub(super) fn extract(d: D) -> Decoded {
    let ty = d.ty()?;
    let (bits, signed) = (ty.bits().min(64), ty.is_signed());
    d.set_rule(Rule::Move);
    d.map(ty, move |[a, start, len]: [u64; 3]| {
        let (start, len) = (start as u32 & 0xff, len as u32 & 0xff);
        let inside = low_bits(len.min(bits.saturating_sub(start)));
        let negative = signed && len > 0 && a >> (start + len - 1).min(bits - 1) & 1 != 0;
        a.unbounded_shr(start) & inside | if negative { !inside } else { 0 }
    })
}

/// `bfi`
pub(super) fn insert(d: D) -> Decoded {
    let ty = d.ty()?;
    d.set_rule(Rule::Merge);
    d.map(ty, |[field, base, start, len]: [u64; 4]| {
        let (start, len) = (start as u32 & 0xff, len as u32 & 0xff);
        let mask = low_bits(len).unbounded_shl(start);
        field.unbounded_shl(start) & mask | base & !mask
    })
}

/// `prmt`
pub(super) fn permute(d: D) -> Decoded {
    d.require(&["b32"])?;
    d.set_rule(Rule::Merge);
    // Each mode is four fixed selectors.
    let mode: Option<[u32; 4]> = d.modifier(|name| match name {
        "f4e" => Some([0x3210, 0x4321, 0x5432, 0x6543]),
        "b4e" => Some([0x5670, 0x6701, 0x7012, 0x0123]),
        "rc8" => Some([0x0000, 0x1111, 0x2222, 0x3333]),
        "ecl" => Some([0x3210, 0x3211, 0x3222, 0x3333]),
        "ecr" => Some([0x0000, 0x1110, 0x2210, 0x3210]),
        "rc16" => Some([0x1010, 0x3232, 0x1010, 0x3232]),
        _ => None,
    });
    d.map(Type::B32, move |[a, b, selector]: [u32; 3]| {
        let selector = mode.map_or(selector, |selectors| selectors[selector as usize % 4]);
        let bytes = u64::from(b) << 32 | u64::from(a);
        u32::from_le_bytes([0, 4, 8, 12].map(|shift| {
            let nibble = selector >> shift;
            let byte = (bytes >> (8 * (nibble & 7))) as u8;
            if nibble & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
        }))
    })
}
