//! The types of a row's arguments and results, and the arguments worth trying.

pub(super) trait Value: Copy + 'static {
    const TYPE: Type;
    fn from_word(word: u64) -> Self;
    fn word(self) -> u64;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Type {
    pub(super) zig: &'static str,
    pub(super) cuda: &'static str,
    bits: u32,
}

macro_rules! values {
    ($($ty:ident in $word:ident as $cuda:literal,)*) => {$(
        impl Value for $ty {
            const TYPE: Type = Type { zig: stringify!($ty), cuda: $cuda, bits: $word::BITS };

            fn from_word(word: u64) -> Self {
                Self::from_ne_bytes((word as $word).to_ne_bytes())
            }

            fn word(self) -> u64 {
                $word::from_ne_bytes(self.to_ne_bytes()).into()
            }
        }
    )*};
}

values! {
    u16 in u16 as "unsigned short",
    i32 in u32 as "int",
    u32 in u32 as "unsigned",
    f32 in u32 as "float",
    i64 in u64 as "long long",
    u64 in u64 as "unsigned long long",
    f64 in u64 as "double",
}

impl Type {
    /// At most 48 of them.
    pub(super) fn edges(self) -> Vec<u64> {
        let power = |exponent| 2f64.powi(exponent);
        let floats = [
            0.0,
            0.5,
            0.49999997,
            1.0,
            1.5,
            2.5,
            power(23) - 0.5,
            power(31),
            power(31) - 0.5,
            power(31) + 256.0,
            power(32),
            power(32) - 0.5,
            power(63),
            power(64),
            1.0 + power(-24),
            1e-45,
            1e-40,
            5e-324,
            f32::MAX.into(),
            f64::MAX,
            f64::INFINITY,
            f64::NAN,
        ];
        let signed = floats.into_iter().flat_map(|x| [x, -x]);
        let top = 1u64 << (self.bits - 1);
        match self.zig {
            "f32" => signed.map(|x| (x as f32).word()).collect(),
            "f64" => signed.map(f64::word).collect(),
            // As 16-bit floats.
            "u16" => {
                [0, 1, 0x80, 0x3c00, 0x3f80, 0x3f81, 0x3fc0, 0x7bff, 0x7c00, 0x7f7f, 0x7f80, 0x7fc1]
                    .into_iter()
                    .flat_map(|x| [x, x | top])
                    .collect()
            }
            _ => [
                0,
                1,
                2,
                31,
                32,
                33,
                63,
                64,
                0x80_0000,
                0x100_0001,
                0x100_0003,
                (1 << 53) + 1,
                top - 1,
                top,
            ]
            .into_iter()
            .flat_map(|x: u64| [x, x.wrapping_neg()])
            .collect(),
        }
    }

    /// Random bits are rarely a small integer or an ordinary float, so half of these are made so.
    pub(super) fn sample(self, word: u64) -> u64 {
        let ordinary = (word as i64 >> 11) as f64
            * 2f64.powi((word >> 1) as i32 & 31)
            * 2f64.powi(-56 - (word >> 6 & 1) as i32 * 24);
        match self.zig {
            _ if word & 1 == 0 => word.rotate_right(1),
            "f32" => (ordinary as f32).word(),
            "f64" => ordinary.word(),
            "u16" => (ordinary as f32).word() >> 16,
            _ => (word as i64 >> (word >> 1 & 63)) as u64,
        }
    }

    /// The same for every NaN.
    pub(super) fn canonical(self, word: u64) -> u64 {
        match self.zig {
            "f32" if f32::from_word(word).is_nan() => u64::MAX,
            "f64" if f64::from_word(word).is_nan() => u64::MAX,
            _ => word,
        }
    }
}
