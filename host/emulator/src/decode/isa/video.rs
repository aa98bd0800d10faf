//! The video instructions, which work on the bytes, the halves or the whole of 32-bit registers.

use zigkernel_ptx::Type;

use super::compare::test_named;
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};

/// A bit field of a word, and whether it is signed.
#[derive(Clone, Copy)]
struct Field {
    start: u32,
    bits: u32,
    is_signed: bool,
}

impl Field {
    /// Returns the field for a selector such as `.b2` or `.h1`, or the whole word for `None`.
    fn selected(selector: Option<&str>, is_signed: bool) -> Decoded<Self> {
        let (bits, index) = match selector.map(str::as_bytes) {
            None => (32, 0),
            Some(&[b'b', digit @ b'0'..=b'3']) => (8, digit - b'0'),
            Some(&[b'h', digit @ b'0'..=b'1']) => (16, digit - b'0'),
            Some(_) => return Err(DecodeError::Unsupported),
        };
        Ok(Self { start: bits * u32::from(index), bits, is_signed })
    }

    fn read(self, word: u64) -> i128 {
        let top = word << (64 - self.start - self.bits);
        if self.is_signed {
            (top as i64 >> (64 - self.bits)).into()
        } else {
            (top >> (64 - self.bits)).into()
        }
    }

    fn clamp(self, value: i128) -> i128 {
        let least = if self.is_signed { -1 << (self.bits - 1) } else { 0 };
        value.clamp(least, least + (1 << self.bits) - 1)
    }

    fn insert(self, value: i128, word: u64) -> u64 {
        let mask = ((1 << self.bits) - 1) << self.start;
        (value as u64) << self.start & mask | word & !mask
    }
}

type Operation = Box<dyn Fn(i128, i128) -> i128 + Send + Sync>;

fn operation(d: D, name: &str) -> Decoded<Operation> {
    Ok(match name {
        "add" => Box::new(|a, b| a + b),
        "sub" => Box::new(|a, b| a - b),
        "absdiff" => Box::new(|a, b| (a - b).abs()),
        "avrg" => Box::new(|a, b| (a + b + i128::from(a + b >= 0)) >> 1),
        "min" => Box::new(i128::min),
        "max" => Box::new(i128::max),
        "set" => {
            let test = d.modifier(test_named).ok_or(DecodeError::Unsupported)?;
            Box::new(move |a, b| test.holds(a, b).into())
        }
        "shl" | "shr" => {
            let (wraps, is_left) = (d.require(&["clamp", "wrap"])? == "wrap", name == "shl");
            Box::new(move |a, b| {
                let count = if wraps { b & 31 } else { b.clamp(0, 32) };
                if is_left { a << count } else { a >> count }
            })
        }
        _ => return Err(DecodeError::Unsupported),
    })
}

/// Whether the result and the two operands are signed.
fn signs(d: D, has_result_type: bool) -> Decoded<[bool; 3]> {
    let result = has_result_type && d.ty()?.is_signed();
    Ok([result, d.ty()?.is_signed(), d.ty()?.is_signed()])
}

/// Decodes every video instruction except `vmad`.
pub(super) fn combine(d: D, opcode: &str) -> Decoded {
    let name = opcode[1..].trim_end_matches(['2', '4']);
    let (signs, operation) = (signs(d, name != "set")?, operation(d, name)?);
    match opcode.chars().last() {
        Some('2') => in_parts(d, 2, signs, operation),
        Some('4') => in_parts(d, 4, signs, operation),
        _ => in_one(d, signs, operation),
    }
}

/// The scalar form. If there is a third operand, the result is merged into it or combined with it.
fn in_one(d: D, signs: [bool; 3], first: Operation) -> Decoded {
    let saturates = d.flag("sat");
    let second = d.one_of(&["add", "min", "max"]).map(|name| operation(d, name)).transpose()?;
    let ((to, result), (a, left, _), (b, right, _)) =
        (d.selected_destination()?, d.selected_source()?, d.selected_source()?);
    let c = if d.remaining() > 0 { d.source(Type::B32)? } else { d.constant(0) };
    let (result, whole) = (Field::selected(result, signs[0])?, Field::selected(None, signs[0])?);
    let (left, right) = (Field::selected(left, signs[1])?, Field::selected(right, signs[2])?);
    d.assign(to, [a, b, c], move |[a, b, c]: [u64; 3]| {
        let value = first(left.read(a), right.read(b));
        let value = if saturates { result.clamp(value) } else { value };
        result.insert(second.as_ref().map_or(value, |second| second(value, whole.read(c))), c)
    })
}

/// The SIMD forms. Each of the `count` results is merged into the third operand, or added to it.
fn in_parts(d: D, count: u32, signs: [bool; 3], operation: Operation) -> Decoded {
    let (saturates, sums) = (d.flag("sat"), d.flag("add"));
    let ((to, mask), (a, left, _), (b, right, _)) =
        (d.selected_destination()?, d.selected_source()?, d.selected_source()?);
    let c = d.source(Type::B32)?;

    // The parts of `b` are numbered after those of `a`. A selector lists the highest part first.
    let bits = 32 / count;
    let fields = |selector: Option<&str>, first: u32, is_signed| {
        let indices = match selector {
            Some(selector) => {
                Vec::from_iter(selector[1..].chars().rev().filter_map(|c| c.to_digit(2 * count)))
            }
            None => Vec::from_iter(first..first + count),
        };
        Vec::from_iter(indices.into_iter().map(|index| Field {
            start: bits * index,
            bits,
            is_signed,
        }))
    };
    let (left, right) = (fields(left, 0, signs[1]), fields(right, count, signs[2]));
    let mut results = fields(mask, 0, signs[0]);
    results.dedup_by_key(|field| field.start);
    if [&left, &right].iter().any(|each| each.len() != count as usize)
        || results.iter().any(|field| field.start >= 32)
    {
        return Err(DecodeError::Unsupported);
    }
    d.assign(to, [a, b, c], move |[a, b, c]: [u32; 3]| {
        let both = u64::from(b) << 32 | u64::from(a);
        results.iter().fold(c.into(), |word: u64, result| {
            let part = (result.start / bits) as usize;
            let value = operation(left[part].read(both), right[part].read(both));
            let value = if saturates { result.clamp(value) } else { value };
            if sums { word.wrapping_add(value as u64) } else { result.insert(value, word) }
        })
    })
}

/// `vmad`
pub(super) fn multiply_add(d: D) -> Decoded {
    let (signs, saturates, adds_one) = (signs(d, true)?, d.flag("sat"), d.flag("po"));
    let shift =
        d.modifier(|name| name.strip_prefix("shr")?.parse::<u8>().ok().filter(|&shift| shift < 32));
    let to = d.destination()?;
    let ((a, left, negates_a), (b, right, negates_b), (c, _, subtracts)) =
        (d.selected_source()?, d.selected_source()?, d.selected_source()?);
    let (left, right) = (Field::selected(left, signs[1])?, Field::selected(right, signs[2])?);
    let negates = negates_a != negates_b;
    let whole = Field::selected(None, signs[1] || signs[2] || negates || subtracts)?;
    d.assign(to, [a, b, c], move |[a, b, c]: [u64; 3]| {
        let (product, addend) = (left.read(a) * right.read(b), whole.read(c));
        let sum =
            if negates { -product } else { product } + if subtracts { -addend } else { addend };
        let value = (sum + i128::from(adds_one)) >> shift.unwrap_or(0);
        (if saturates { whole.clamp(value) } else { value }) as u64
    })
}
