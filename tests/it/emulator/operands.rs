//! Integer types, the registers that hold them, and the values worth trying.

/// Small numbers, and those around each width's limits.
pub(crate) fn integer_edges() -> Vec<u64> {
    let around = [7, 8, 15, 16, 31, 32, 63].into_iter().flat_map(|bit| [(1 << bit) - 1, 1 << bit]);
    let positive: Vec<u64> =
        [0, 1, 2, 5, 15, 16, 24, 31, 32, 33, 63, 64, 65].into_iter().chain(around).collect();
    positive.iter().copied().chain([1, 2, 128, 1 << 15, 1 << 31].map(u64::wrapping_neg)).collect()
}

/// An integer type, with the registers that hold it.
#[derive(Clone, Copy)]
pub(crate) struct Int {
    pub(crate) bits: u32,
    pub(crate) signed: bool,
}

impl Int {
    pub(crate) fn all(widths: &[u32]) -> Vec<Self> {
        widths.iter().flat_map(|&bits| [false, true].map(|signed| Self { bits, signed })).collect()
    }

    /// `text` with `T` as the type, `B` as its untyped form, and `%v` as its registers.
    pub(crate) fn fill(self, text: &str) -> String {
        let name = format!(".{}{}", if self.signed { 's' } else { 'u' }, self.bits);
        text.replace(".T", &name)
            .replace(".B", &format!(".b{}", self.bits))
            .replace("%v", register(self.bits))
    }

    pub(crate) fn value(self, bits: u64) -> i128 {
        let unsigned = i128::from(bits) % (1 << self.bits);
        if unsigned > *self.range().end() { unsigned - (1 << self.bits) } else { unsigned }
    }

    pub(crate) fn range(self) -> std::ops::RangeInclusive<i128> {
        if self.signed {
            -(1 << (self.bits - 1))..=(1 << (self.bits - 1)) - 1
        } else {
            0..=(1 << self.bits) - 1
        }
    }

    pub(crate) fn clamp(self, value: i128) -> u64 {
        value.clamp(*self.range().start(), *self.range().end()) as u64
    }
}

pub(crate) fn register(bits: u32) -> &'static str {
    match bits {
        64 => "%x",
        32 => "%r",
        _ => "%h",
    }
}
