//! Values across the 32 lanes of a warp.

pub(crate) const LANES: usize = 32;

/// A set of lanes, one bit each.
pub(crate) type Mask = u32;

/// One register in every lane. Each type is held widened to 64 bits and read back by truncation,
/// which is also how PTX treats a register that is wider than an instruction's type.
pub(crate) type Row = [u64; LANES];

/// The lanes in `mask`, lowest first.
pub(crate) fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first_lane(mask))?;
        mask &= mask - 1;
        Some(lane)
    })
}

pub(crate) fn first_lane(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % LANES
}

/// The lanes for which `test` holds.
#[inline(always)]
pub(crate) fn mask_where(row: &Row, test: impl Fn(u64) -> bool) -> Mask {
    let mut mask = 0;
    for (lane, &value) in row.iter().enumerate() {
        mask |= u64::from(test(value)) << lane;
    }
    mask as Mask
}

/// Copies the lanes in `mask`.
#[inline(always)]
pub(crate) fn blend(to: &mut Row, from: &Row, mask: Mask) {
    if mask == Mask::MAX {
        *to = *from;
        return;
    }
    for lane in 0..LANES {
        let take = (u64::from(mask) >> lane & 1).wrapping_neg();
        to[lane] = from[lane] & take | to[lane] & !take;
    }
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
