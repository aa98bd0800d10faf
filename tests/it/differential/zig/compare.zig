//! Comparisons of numbers or vectors of them.

pub fn less(a: anytype, b: @TypeOf(a)) Like(@TypeOf(a), bool) {
    return a < b;
}
pub fn atMost(a: anytype, b: @TypeOf(a)) Like(@TypeOf(a), bool) {
    return a <= b;
}
pub fn equal(a: anytype, b: @TypeOf(a)) Like(@TypeOf(a), bool) {
    return a == b;
}
pub fn unequal(a: anytype, b: @TypeOf(a)) Like(@TypeOf(a), bool) {
    return a != b;
}
pub fn atLeast(a: anytype, b: @TypeOf(a)) Like(@TypeOf(a), bool) {
    return a >= b;
}
pub fn greater(a: anytype, b: @TypeOf(a)) Like(@TypeOf(a), bool) {
    return a > b;
}
