//! Logic, shifts and bit fields.

use zigkernel_ptx::Type;

use super::D;
use crate::program::{DecodeError, Decoded};

/// A predicate is its register's lowest bit, so these serve for predicates too.
pub(super) fn logic(d: D, opcode: &str) -> Decoded {
    let ty = d.ty()?;
    match opcode {
        _ if ty.bits() > 64 => Err(DecodeError::Unsupported),
        "and" => d.map(ty, |[a, b]: [u64; 2]| a & b),
        "or" => d.map(ty, |[a, b]: [u64; 2]| a | b),
        "xor" => d.map(ty, |[a, b]: [u64; 2]| a ^ b),
        _ => d.map(ty, |[a]: [u64; 1]| !a),
    }
}

/// An amount past the width shifts everything out.
pub(super) fn shift(d: D, opcode: &str) -> Decoded {
    let ty = d.ty()?;
    if opcode == "shl" {
        return d.map(ty, |[a, amount]: [u64; 2]| a.unbounded_shl(amount as u32));
    }
    by_integer_type!(
        ty,
        T,
        d.map(ty, |[a, amount]: [u64; 2]| (a as T).unbounded_shr(amount as u32))
    )
}

pub(super) fn funnel_shift(d: D) -> Decoded {
    d.require(&["b32"])?;
    let left = d.require(&["l", "r"])? == "l";
    let clamps = d.require(&["clamp", "wrap"])? == "clamp";
    d.map(Type::B32, move |[low, high, amount]: [u32; 3]| {
        let amount = if clamps { amount.min(32) } else { amount & 31 };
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
    d.map(ty, |[field, base, start, len]: [u64; 4]| {
        let (start, len) = (start as u32 & 0xff, len as u32 & 0xff);
        let mask = low_bits(len).unbounded_shl(start);
        field.unbounded_shl(start) & mask | base & !mask
    })
}

/// `prmt`
pub(super) fn permute(d: D) -> Decoded {
    d.require(&["b32"])?;
    d.map(Type::B32, |[a, b, selector]: [u32; 3]| {
        let bytes = u64::from(b) << 32 | u64::from(a);
        u32::from_le_bytes([0, 4, 8, 12].map(|shift| {
            let nibble = selector >> shift;
            let byte = (bytes >> (8 * (nibble & 7))) as u8;
            if nibble & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
        }))
    })
}
