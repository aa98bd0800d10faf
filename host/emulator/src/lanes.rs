//! Values across the 32 lanes of a warp.
//!
//! The loops here have a fixed length and no branch, so that the compiler turns them into vector code.

pub(crate) const LANES: usize = 32;

/// A set of lanes, one bit each.
pub(crate) type Mask = u32;

pub(crate) const ALL: Mask = Mask::MAX;

/// 32 bits in every lane.
pub(crate) type Words = [u32; LANES];

/// 64 bits in every lane, in two halves, since most instructions need only the low one.
///
/// A narrower value is read by truncation, and the bits above it may be anything.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Row {
    pub(crate) low: Words,
    pub(crate) high: Words,
}

impl Default for Row {
    /// Not derived: an array's `default` stays a call in a build without LTO.
    #[inline(always)]
    fn default() -> Self {
        Self { low: [0; LANES], high: [0; LANES] }
    }
}

impl Row {
    #[inline(always)]
    pub(crate) fn from_fn(mut value: impl FnMut(usize) -> u64) -> Self {
        let mut row = Self::default();
        for lane in 0..LANES {
            row.set(lane, value(lane));
        }
        row
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> u64 {
        u64::from(self.high[lane]) << 32 | u64::from(self.low[lane])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, bits: u64) {
        (self.low[lane], self.high[lane]) = (bits as u32, (bits >> 32) as u32);
    }
}

#[inline(always)]
pub(crate) fn words(mut value: impl FnMut(usize) -> u32) -> Words {
    let mut words = [0; LANES];
    for (lane, word) in words.iter_mut().enumerate() {
        *word = value(lane);
    }
    words
}

/// The lanes in `mask`, lowest first.
#[inline(always)]
pub(crate) fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first_lane(mask))?;
        mask &= mask - 1;
        Some(lane)
    })
}

#[inline(always)]
pub(crate) fn first_lane(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % LANES
}

#[inline(always)]
pub(crate) fn last_lane(mask: Mask) -> usize {
    (mask | 1).ilog2() as usize
}

#[inline(always)]
pub(crate) fn has_lane(mask: Mask, lane: usize) -> bool {
    mask & 1 << lane != 0
}

/// All ones if `condition` holds, and otherwise zero.
#[inline(always)]
pub(crate) fn ones_if(condition: bool) -> u32 {
    u32::from(condition).wrapping_neg()
}

/// The lanes for which `test` holds.
#[inline(always)]
pub(crate) fn mask_where(test: impl Fn(usize) -> bool) -> Mask {
    let mut mask = 0;
    for lane in 0..LANES {
        mask |= ones_if(test(lane)) & 1 << lane;
    }
    mask
}

/// `first` in the lanes of `mask`, and `second` in the others.
#[inline(always)]
pub(crate) fn choose(mask: Mask, first: &Words, second: &Words) -> Words {
    words(|lane| {
        let takes_first = ones_if(has_lane(mask, lane));
        first[lane] & takes_first | second[lane] & !takes_first
    })
}

/// A type that a register can hold.
pub(crate) trait Value: Copy + Send + Sync + 'static {
    fn from_register(bits: u64) -> Self;
    fn to_register(self) -> u64;
}

macro_rules! value {
    ($($ty:ty),* => |$bits:ident| $from:expr, |$value:ident| $to:expr) => {$(
        impl Value for $ty {
            #[inline(always)]
            fn from_register($bits: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn to_register(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

value!(u8, i8, u16, i16, u32, i32, u64, i64 => |bits| bits as _, |value| value as _);
value!(bool => |bits| bits & 1 != 0, |value| value.into());
value!(f32 => |bits| f32::from_bits(bits as u32), |value| value.to_bits().into());
value!(f64 => |bits| f64::from_bits(bits), |value| value.to_bits());
