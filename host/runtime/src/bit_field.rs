//! The fields of packed structs.

use half::f16;

use crate::Error;

/// A type that can be a field of a packed struct.
pub trait BitField: Copy {
    /// Builds a value from the low `width` bits of `bits`; the other bits are zero.
    fn unpack(bits: u128, width: u32) -> Self;

    /// Returns the value's bits. A negative number is sign-extended.
    fn pack(self) -> u128;

    /// Whether this value is valid for the Zig type.
    fn is_valid(self) -> bool {
        true
    }

    /// Returns `self` if it is valid.
    fn checked(self) -> Option<Self> {
        self.is_valid().then_some(self)
    }
}

macro_rules! numbers {
    ($($($ty:ty)* => |$bits:ident, $width:pat_param| $unpack:expr, |$value:ident| $pack:expr;)*) => {$($(
        impl BitField for $ty {
            fn unpack($bits: u128, $width: u32) -> Self {
                $unpack
            }

            fn pack(self) -> u128 {
                let $value = self;
                $pack
            }
        }
    )*)*};
}

numbers! {
    u8 u16 u32 u64 u128 usize => |bits, _| bits as Self, |value| value as u128;
    i8 i16 i32 i64 i128 isize => |bits, width| ((bits << (128 - width)).cast_signed() >> (128 - width)) as Self, |value| value as u128;
    f16 f32 f64 => |bits, _| Self::from_bits(bits as _), |value| value.to_bits().into();
    bool => |bits, _| bits != 0, |value| value.into();
}

fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

/// The field of `width` bits that starts at bit `offset` of `raw`.
pub fn extract<T: BitField>(raw: impl BitField, offset: u32, width: u32) -> T {
    T::unpack(raw.pack() >> offset & mask(width), width)
}

/// Returns `raw` with the field of `width` bits at `offset` replaced by `value`.
pub fn insert<Raw: BitField>(raw: Raw, offset: u32, width: u32, value: impl BitField) -> Raw {
    Raw::unpack(raw.pack() & !(mask(width) << offset) | (value.pack() & mask(width)) << offset, 128)
}

/// Whether `value` is the same when cut to `width` bits.
pub fn fits<T: BitField>(value: T, width: u32) -> bool {
    extract::<T>(value, 0, width).pack() == value.pack()
}

/// Like [`fits`], but returns an error that names the field.
pub fn require_fit<T: BitField + ToString>(
    field: &'static str,
    value: T,
    bits: u32,
) -> Result<(), Error> {
    if fits(value, bits) {
        Ok(())
    } else {
        Err(Error::TooWide { field, value: value.to_string(), bits })
    }
}
