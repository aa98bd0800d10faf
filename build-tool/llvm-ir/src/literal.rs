//! The bits of a number.

use crate::code::Value;
use crate::keyword::FloatType;
use crate::types::Type;

impl Value {
    /// The little-endian bytes of a number of the type `ty`. The last byte may have spare sign
    /// bits. `None` if the value is not such a number.
    pub fn to_le_bytes(&self, ty: &Type) -> Option<Vec<u8>> {
        let len = usize::try_from(ty.bits()?.div_ceil(8)).ok()?;
        match (self, ty) {
            (Self::Bool(is_set), Type::Integer(1)) => Some(vec![u8::from(*is_set)]),
            (Self::Integer(number), Type::Integer(_)) => {
                let sign = std::iter::repeat(if *number < 0 { 0xff } else { 0 });
                Some(number.to_le_bytes().into_iter().chain(sign).take(len).collect())
            }
            (Self::WideInteger(decimal), Type::Integer(_)) => integer_bytes(decimal, len),
            (Self::Float(text), Type::Float(format)) => {
                Some(float_bits(text, *format)?.to_le_bytes()[..len].to_vec())
            }
            _ => None,
        }
    }
}

fn integer_bytes(decimal: &str, len: usize) -> Option<Vec<u8>> {
    let (sign, digits) = decimal.strip_prefix('-').map_or((1, decimal), |digits| (-1, digits));
    let mut bytes = vec![0; len];
    for digit in digits.chars() {
        let mut carry = sign * i64::from(digit.to_digit(10)?);
        for byte in &mut bytes {
            let sum = 10 * i64::from(*byte) + carry;
            (*byte, carry) = (sum as u8, sum >> 8);
        }
    }
    Some(bytes)
}

fn float_bits(text: &str, format: FloatType) -> Option<u128> {
    let after = |prefix| u128::from_str_radix(text.strip_prefix(prefix)?, 16).ok();
    let double = || match after("0x") {
        Some(bits) => u64::try_from(bits).ok(),
        None => text.parse().map(f64::to_bits).ok(),
    };
    match format {
        FloatType::Half => after("0xH"),
        FloatType::BFloat => after("0xR"),
        FloatType::Float => Some(narrowed(double()?).into()),
        FloatType::Double => Some(double()?.into()),
        FloatType::X87 => after("0xK"),
        // The low half is written first.
        FloatType::Quad => Some(after("0xL")?.rotate_left(64)),
        FloatType::DoubleDouble => Some(after("0xM")?.rotate_left(64)),
    }
}

/// A `float` is written as the `double` of the same value. A cast could change the bits of a NaN.
fn narrowed(bits: u64) -> u32 {
    let value = f64::from_bits(bits);
    if !value.is_nan() {
        return (value as f32).to_bits();
    }
    let (sign, fraction) = ((bits >> 63) as u32, (bits >> 29) as u32 & 0x007f_ffff);
    sign << 31 | 0x7f80_0000 | fraction
}

#[test]
fn numbers_have_the_bits_that_the_language_reference_gives_them() {
    let float = |text: &str, format| Value::Float(text.into()).to_le_bytes(&Type::Float(format));
    assert_eq!(float("-1.500000e+00", FloatType::Float).unwrap(), (-1.5f32).to_le_bytes());
    assert_eq!(float("0x36A0000000000000", FloatType::Float).unwrap(), [1, 0, 0, 0]);
    assert_eq!(float("0xFFF0000020000000", FloatType::Float).unwrap(), [1, 0, 0x80, 0xff]);
    assert_eq!(float("0xH4500", FloatType::Half).unwrap(), [0, 0x45]);
    let one = float("0xL00000000000000003FFF000000000000", FloatType::Quad);
    assert_eq!(one.unwrap(), (0x3fffu128 << 112).to_le_bytes());
    for number in [i128::MIN, -(1 << 64) - 255, 1 << 63, i128::MAX] {
        let bytes = Value::WideInteger(number.to_string()).to_le_bytes(&Type::Integer(128));
        assert_eq!(bytes.unwrap(), number.to_le_bytes());
    }
    assert_eq!(Value::Integer(-2).to_le_bytes(&Type::Integer(72)).unwrap()[7..], [0xff, 0xff]);
}
