//! Bits and integer arithmetic.

use super::table::{Row, check_pure};

/// The positions of the set bits among the low `size`, lowest first.
fn ones(word: u64, size: u32) -> Vec<u32> {
    (0..size).filter(|bit| word >> bit & 1 == 1).collect()
}

fn first(word: u64) -> u32 {
    ones(word, 64).first().map_or(0, |bit| bit + 1)
}

fn nth_set(mask: u64, base: u32, offset: i32) -> u32 {
    let set = ones(mask, 64).into_iter();
    let found = match offset {
        0 => set.clone().find(|&bit| bit == base),
        1.. => set.filter(|&bit| bit >= base).nth(offset as usize - 1),
        _ => set.rev().filter(|&bit| bit <= base).nth(-offset as usize - 1),
    };
    found.unwrap_or(u32::MAX)
}

fn extract(word: u64, offset: u32, width: u32, size: u32) -> u64 {
    let field = offset % size..offset % size + width % size;
    ones(word, size)
        .iter()
        .filter(|bit| field.contains(bit))
        .map(|bit| 1 << (bit - field.start))
        .sum()
}

fn insert(word: u64, new: u64, offset: u32, width: u32, size: u32) -> u64 {
    let field = offset % size..offset % size + width % size;
    let bit =
        |at: u32| if field.contains(&at) { new >> (at - field.start) } else { word >> at } & 1;
    (0..size).map(|at| bit(at) << at).sum()
}

fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn dot(a: impl IntoIterator<Item = i64>, b: impl IntoIterator<Item = i64>, c: u32) -> u32 {
    (a.into_iter().zip(b).map(|(a, b)| a * b).sum::<i64>() + i64::from(c)) as u32
}

fn bytes(word: u32) -> [i64; 4] {
    word.to_le_bytes().map(i64::from)
}

#[test]
fn bits() {
    let mut rows = vec![
        row!("__popc(a)" => |a: u32| a.count_ones()),
        row!("__popcll(a)" => |a: u64| a.count_ones()),
        row!("__clz(a)" => |a: u32| a.leading_zeros()),
        row!("__clzll(a)" => |a: u64| a.leading_zeros()),
        row!("__ffs(a)" => |a: u32| first(a.into())),
        row!("__ffsll(a)" => |a: u64| first(a)),
        row!("__brev(a)" => |a: u32| a.reverse_bits()),
        row!("__brevll(a)" => |a: u64| a.reverse_bits()),
        row!("cuda.__lastbit_u32_u64(a)", "", |a: u64| first(a).wrapping_sub(1)),
        row!("__funnelshift_l(a, b, c)" => |a: u32, b: u32, c: u32| (pair(b, a) << (c & 31) >> 32) as u32),
        row!("__funnelshift_lc(a, b, c)" => |a: u32, b: u32, c: u32| (pair(b, a) << c.min(32) >> 32) as u32),
        row!("__funnelshift_r(a, b, c)" => |a: u32, b: u32, c: u32| (pair(b, a) >> (c & 31)) as u32),
        row!("__funnelshift_rc(a, b, c)" => |a: u32, b: u32, c: u32| (pair(b, a) >> c.min(32)) as u32),
        row!("__byte_perm(a, b, c)" => |a: u32, b: u32, c: u32| {
            u32::from_le_bytes([0, 4, 8, 12].map(|at| pair(b, a).to_le_bytes()[(c >> at & 7) as usize]))
        }),
        row!(
            "cuda.__fns(a, b % 32, @rem(c, 12))",
            "__fns(a, b % 32, c % 12)",
            |a: u32, b: u32, c: i32| nth_set(a.into(), b % 32, c % 12)
        ),
        row!("cuda.__fns32(a, b % 32, c | 1)", "", |a: u32, b: u32, c: i32| nth_set(
            a.into(),
            b % 32,
            c | 1
        )),
        row!("cuda.__fns64(a, b % 64, @rem(c, 24))", "", |a: u64, b: u32, c: i32| nth_set(
            a,
            b % 64,
            c % 24
        )),
        row!("cuda.__bitextract_u32(a, b, c)", "", |a: u32, b: u32, c: u32| extract(
            a.into(),
            b,
            c,
            32
        )),
        row!("cuda.__bitextract_u64(a, b, c)", "", |a: u64, b: u32, c: u32| extract(a, b, c, 64)),
        row!("cuda.bitExtract(a, b, c)", "", |a: i64, b: u32, c: u32| extract(a as u64, b, c, 64)),
        row!("cuda.__bitinsert_u32(a, b, c, d)", "", |a: u32, b: u32, c: u32, d: u32| insert(
            a.into(),
            b.into(),
            c,
            d,
            32
        )),
        row!("cuda.__bitinsert_u64(a, b, c, d)", "", |a: u64, b: u64, c: u32, d: u32| insert(
            a, b, c, d, 64
        )),
        row!("cuda.bitInsert(a, b, c, d)", "", |a: i32, b: i32, c: u32, d: u32| insert(
            a as u64, b as u64, c, d, 32
        )),
        row!("cuda.popcount(fromWord(@Vector(3, u8), a))", "", |a: u32| (a << 8).count_ones()),
        row!("cuda.brev(fromWord(u24, a))", "", |a: u32| a.reverse_bits() >> 8),
        row!("cuda.brev(a)", "", |a: i64| a.reverse_bits()),
    ];
    // Each is a value with the bits of `a`.
    for value in [
        "fromWord(i32, a)",
        "fromWord(f32, a)",
        "fromWord(@Vector(2, u16), a)",
        "@as(enum(u32) { _ }, @fromBackingInt(a))",
        "[1]u32{a}",
    ] {
        rows.extend::<[Row; 3]>([
            row!(format!("cuda.popcount({value})"), "", |a: u32| a.count_ones()),
            row!(format!("cuda.clz({value})"), "", |a: u32| a.leading_zeros()),
            row!(format!("cuda.ffs({value})"), "", |a: u32| first(a.into())),
        ]);
    }
    for value in [
        "fromWord(i64, a)",
        "fromWord(f64, a)",
        "Affine{ .scale = @truncate(a), .shift = @truncate(a >> 32) }",
    ] {
        rows.extend([
            row!(format!("cuda.popcount({value})"), "", |a: u64| a.count_ones()),
            row!(format!("cuda.clz({value})"), "", |a: u64| a.leading_zeros()),
            row!(format!("cuda.ffs({value})"), "", |a: u64| first(a)),
        ]);
    }
    check_pure(&rows);
}

#[test]
fn arithmetic() {
    let halves = |word: u32| [word & 0xffff, word >> 16].map(i64::from);
    let signed = |word: i32| word.to_le_bytes().map(|byte| i64::from(byte as i8));
    let sum = |a: i128, b: i128, c: i128| (a + b + c).div_euclid(2);
    check_pure(&[
        row!("__mul24(a, b)" => |a: i32, b: i32| (a << 8 >> 8).wrapping_mul(b << 8 >> 8)),
        row!("__umul24(a, b)" => |a: u32, b: u32| (a << 8 >> 8).wrapping_mul(b << 8 >> 8)),
        row!("__mulhi(a, b)" => |a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        row!("__umulhi(a, b)" => |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        row!("__mul64hi(a, b)" => |a: i64, b: i64| ((i128::from(a) * i128::from(b)) >> 64) as i64),
        row!("__umul64hi(a, b)" => |a: u64, b: u64| ((u128::from(a) * u128::from(b)) >> 64) as u64),
        row!("__sad(a, b, c)" => |a: i32, b: i32, c: u32| a.abs_diff(b).wrapping_add(c)),
        row!("__usad(a, b, c)" => |a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c)),
        row!("cuda.sad(a, b, c)", "", |a: i64, b: i64, c: u64| a.abs_diff(b).wrapping_add(c)),
        row!("__hadd(a, b)" => |a: i32, b: i32| sum(a.into(), b.into(), 0) as i32),
        row!("__rhadd(a, b)" => |a: i32, b: i32| sum(a.into(), b.into(), 1) as i32),
        row!("__uhadd(a, b)" => |a: u32, b: u32| sum(a.into(), b.into(), 0) as u32),
        row!("__urhadd(a, b)" => |a: u32, b: u32| sum(a.into(), b.into(), 1) as u32),
        row!("cuda.hadd(a, b)", "", |a: i64, b: i64| sum(a.into(), b.into(), 0) as i64),
        row!("cuda.rhadd(a, b)", "", |a: u64, b: u64| sum(a.into(), b.into(), 1) as u64),
        row!("__dp4a(a, b, c)" => |a: u32, b: u32, c: u32| dot(bytes(a), bytes(b), c)),
        row!("cuda.__dp4a_s32(a, b, c)", "__dp4a(a, b, c)", |a: i32, b: i32, c: i32| dot(
            signed(a),
            signed(b),
            c as u32
        )),
        row!("__dp2a_lo(a, b, c)" => |a: u32, b: u32, c: u32| dot(halves(a), bytes(b), c)),
        row!("__dp2a_hi(a, b, c)" => |a: u32, b: u32, c: u32| dot(halves(a), bytes(b >> 16), c)),
    ]);
}
