//! Operations on a `bool` or a vector of them.

pub fn both(a: anytype, b: @TypeOf(a)) @TypeOf(a) {
    return a & b;
}
pub fn either(a: anytype, b: @TypeOf(a)) @TypeOf(a) {
    return a | b;
}
pub fn differ(a: anytype, b: @TypeOf(a)) @TypeOf(a) {
    return a != b;
}
pub fn not(a: anytype) @TypeOf(a) {
    return !a;
}
