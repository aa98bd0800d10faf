//! What is known of a number that is computed at run time, such as `12 * (row % 3) + 4`.

use zigkernel_llvm_ir::{BinaryOp, CastOp, Definitions, Operand, Operation, Type, Value};

/// How many operations deep an index is followed.
const DEPTH: u32 = 6;

/// An offset beyond this is as good as unknown, and nothing below it wraps.
const LARGEST: i64 = 1 << 20;

/// `first`, and the numbers that differ from it by a multiple of `stride`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Offsets {
    first: i64,
    /// 0 if there is only `first`.
    stride: u64,
    /// If this is known, none is above it or below `first`.
    last: Option<i64>,
}

impl Offsets {
    const ANY: Self = Self { first: 0, stride: 1, last: None };

    pub(super) fn exactly(first: i64) -> Self {
        Self { first, stride: 0, last: Some(first) }.checked()
    }

    fn up_to(last: i64) -> Self {
        Self { last: Some(last), ..Self::ANY }.checked()
    }

    /// The values that an index of 64 bits can have.
    pub(super) fn of(index: &Operand, definitions: &Definitions<'_>) -> Self {
        match index.value {
            Value::Integer(constant) => Self::exactly(constant),
            _ => Self::unsigned(&index.ty, &index.value, definitions, DEPTH),
        }
    }

    fn unsigned(ty: &Type, value: &Value, definitions: &Definitions<'_>, depth: u32) -> Self {
        let bits = ty.bits().unwrap_or(64);
        let whole_type = if bits < 16 { Self::up_to((1 << bits) - 1) } else { Self::ANY };
        let operation =
            value.as_local().and_then(|name| definitions.get(name)).filter(|_| depth > 0);
        let inner = |value: &Value| Self::unsigned(ty, value, definitions, depth - 1);
        let found = match (value, operation) {
            (Value::Integer(constant @ 0..), _) => Self::exactly(*constant),
            (_, Some(Operation::Cast { op: CastOp::ZExt, value, .. })) => {
                return Self::unsigned(&value.ty, &value.value, definitions, depth - 1);
            }
            (_, Some(Operation::Binary { op, left, right, .. })) => {
                Self::combine(*op, inner(&left.value), inner(right))
            }
            (_, Some(Operation::Select { if_true, if_false, .. })) => {
                inner(&if_true.value).join(inner(&if_false.value))
            }
            (_, Some(Operation::Phi { incoming, .. })) if incoming.len() <= 4 => incoming
                .iter()
                .map(|(value, _)| inner(value))
                .reduce(Self::join)
                .unwrap_or(whole_type),
            (_, Some(Operation::Call(call))) if call.intrinsic() == Some("umin") => {
                let limits =
                    call.arguments.iter().filter_map(|each| inner(&each.operand.value).last);
                limits.min().map_or(whole_type, Self::up_to)
            }
            _ => whole_type,
        };
        // In a narrow type it may have wrapped.
        let fits = found.last.map_or(bits == 64, |last| last >> bits.min(63) == 0);
        if fits { found } else { whole_type }
    }

    fn combine(op: BinaryOp, left: Self, right: Self) -> Self {
        match (op, right.last.filter(|_| right.stride == 0)) {
            (BinaryOp::Add, _) => left.plus(right),
            (BinaryOp::Mul, Some(factor)) => left.times(factor),
            (BinaryOp::Shl, Some(bits @ 0..16)) => left.times(1 << bits),
            (BinaryOp::And, Some(mask @ 1..)) => {
                Self { stride: 1 << mask.trailing_zeros(), ..Self::up_to(mask) }
            }
            (BinaryOp::URem, Some(count @ 1..)) => Self::up_to(count - 1),
            (BinaryOp::LShr, Some(bits @ 0..16)) => {
                left.last.map_or(Self::ANY, |last| Self::up_to(last >> bits))
            }
            // Neither sets a bit that is above those of both.
            (BinaryOp::Or | BinaryOp::Xor, _) => match left.last.zip(right.last) {
                Some((a, b)) => {
                    Self::up_to((a.max(b) as u64 + 1).next_power_of_two().cast_signed() - 1)
                }
                None => Self::ANY,
            },
            _ => Self::ANY,
        }
    }

    pub(super) fn contains(self, offset: i64) -> bool {
        let is_between = self.last.is_none_or(|last| (self.first..=last).contains(&offset));
        is_between && self.first.abs_diff(offset).is_multiple_of(self.stride)
    }

    /// Whether it is known that none is below 0 or above `limit`.
    pub(super) fn stays_within(self, limit: i64) -> bool {
        self.first >= 0 && self.last.is_some_and(|last| last <= limit)
    }

    pub(super) fn plus(self, other: Self) -> Self {
        let last = self.last.zip(other.last).map(|(a, b)| a + b);
        Self { first: self.first + other.first, stride: gcd(self.stride, other.stride), last }
            .checked()
    }

    /// `factor` is not negative.
    pub(super) fn times(self, factor: i64) -> Self {
        // A product that may wrap is still a multiple of a power of two, but of nothing else.
        match self.last {
            _ if factor > LARGEST => Self::ANY,
            Some(last) => Self {
                first: self.first * factor,
                stride: self.stride * factor.unsigned_abs(),
                last: Some(last * factor),
            }
            .checked(),
            None => Self { stride: 1 << factor.trailing_zeros().min(16), ..Self::ANY },
        }
    }

    /// All of both.
    pub(super) fn join(self, other: Self) -> Self {
        let stride = gcd(gcd(self.stride, other.stride), self.first.abs_diff(other.first));
        match self.last.zip(other.last) {
            Some((a, b)) => {
                Self { first: self.first.min(other.first), stride, last: Some(a.max(b)) }
            }
            None => Self { first: self.first, stride, last: None },
        }
    }

    pub(super) fn unbounded(self) -> Self {
        Self { last: None, ..self }
    }

    fn checked(self) -> Self {
        let is_small = |number: i64| (-LARGEST..=LARGEST).contains(&number);
        let is_fine = is_small(self.first)
            && self.last.is_none_or(is_small)
            && self.stride <= LARGEST.unsigned_abs();
        if is_fine { self } else { Self::ANY }
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
