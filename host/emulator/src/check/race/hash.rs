//! The hash function of the race check's tables.

/// Fibonacci hashing. The high bits of the result are the well-mixed ones, and no two keys collide
/// in all 64.
#[inline(always)]
pub(super) fn hash(key: u64) -> u64 {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
