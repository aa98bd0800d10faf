//! Shifts integers of more than 64 bits by a variable count, in steps of less than a word and of whole words.
//!
//! LLVM's own way counts on a GPU's shift giving 0 for a count of 64 or more. Its later steps then assume
//! that no count is that large, so `~(1 << n)` becomes a rotation, which clears a bit in both words.
//! Here every variable count is below 64.
//!
//! ```text
//! %y = shl i128 %x, %n
//!     ↓
//! %moved = shl i64 %low, (%n & 63)
//! %y.low = select (%n & 64), 0, %moved
//! …
//! ```

use zigkernel_llvm_ir::BinaryOp::{AShr, And, LShr, Or, Shl, Xor};
use zigkernel_llvm_ir::{BinaryOp, Builder, CastOp, Module, Operand, Operation, Type, Value};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    module.edit(|instruction, builder, _| {
        let result = match &instruction.operation {
            Operation::Binary { op: op @ (Shl | LShr | AShr), left, right, .. }
                if is_wide(&left.ty) && !matches!(right, Value::Integer(_) | Value::Splat(_)) =>
            {
                shift(builder, *op, left, &Operand { ty: left.ty.clone(), value: right.clone() })
            }
            Operation::Call(call) if is_wide(&call.ty) => {
                let back = match call.intrinsic() {
                    Some("ushl.sat") => LShr,
                    Some("sshl.sat") => AShr,
                    _ => return Ok(()),
                };
                let [value, count] = &call.arguments[..] else { return Ok(()) };
                saturating_shift(builder, back, &value.operand, &count.operand)
            }
            _ => return Ok(()),
        };
        instruction.operation = Operation::copy(result);
        Ok(())
    })
}

fn is_wide(ty: &Type) -> bool {
    matches!(ty.lane(), Type::Integer(65..))
}

fn shift(builder: &mut Builder, op: BinaryOp, value: &Operand, count: &Operand) -> Operand {
    match *value.ty.lane() {
        Type::Integer(bits @ 129..) => shift_many_words(builder, op, value, count, bits),
        _ => shift_two_words(builder, op, value, count),
    }
}

/// At such a width, LLVM makes the first step word by word, or through the stack. Both ways are right.
fn shift_many_words(
    builder: &mut Builder,
    op: BinaryOp,
    value: &Operand,
    count: &Operand,
    bits: u32,
) -> Operand {
    let within_word = builder.binary_by(And, count.clone(), 63);
    let mut result = builder.binary(op, value.clone(), within_word);
    for step in (6..=(bits - 1).ilog2()).map(|power| 1 << power) {
        let part = builder.binary_by(And, count.clone(), step);
        let is_taken = builder.compare("ne", part, Operand::integer(&count.ty, 0).value);
        let further = builder.binary_by(op, result.clone(), step);
        result = builder.select(is_taken, further, result);
    }
    result
}

fn shift_two_words(
    builder: &mut Builder,
    op: BinaryOp,
    value: &Operand,
    count: &Operand,
) -> Operand {
    let [word, both] = [64, 128].map(|bits| value.ty.with_lane(Type::Integer(bits)));
    let is_full = value.ty == both;
    let widening = if op == AShr { CastOp::SExt } else { CastOp::ZExt };
    let whole =
        if is_full { value.clone() } else { builder.cast(widening, value.clone(), both.clone()) };
    let upper = builder.binary_by(LShr, whole.clone(), 64);
    let [low, high, count] =
        [whole, upper, count.clone()].map(|wide| builder.cast(CastOp::Trunc, wide, word.clone()));

    // Bits cross from the source to the destination. They do so in two steps, since the count may be 0.
    let (source, destination, forwards, backwards) =
        if op == Shl { (low, high, Shl, LShr) } else { (high, low, LShr, Shl) };
    let within = builder.binary_by(And, count.clone(), 63);
    let rest = builder.binary_by(Xor, within.clone(), 63);
    let crossing = builder.binary_by(backwards, source.clone(), 1);
    let crossing = builder.binary(backwards, crossing, rest);
    let staying = builder.binary(forwards, destination, within.clone());
    let joined = builder.binary(Or, staying, crossing);
    let moved = builder.binary(op, source.clone(), within);

    let zero = Operand::integer(&word, 0);
    let fill = if op == AShr { builder.binary_by(AShr, source, 63) } else { zero.clone() };
    let whole_word = builder.binary_by(And, count, 64);
    let is_far = builder.compare("ne", whole_word, zero.value);
    let new_source = builder.select(is_far.clone(), fill, moved.clone());
    let new_destination = builder.select(is_far, moved, joined);

    let words =
        if op == Shl { [new_source, new_destination] } else { [new_destination, new_source] };
    let [low, high] = words.map(|word| builder.cast(CastOp::ZExt, word, both.clone()));
    let high = builder.binary_by(Shl, high, 64);
    let whole = builder.binary(Or, high, low);
    if is_full { whole } else { builder.cast(CastOp::Trunc, whole, value.ty.clone()) }
}

/// `back` is the right shift that undoes the left shift, unless that overflowed.
fn saturating_shift(
    builder: &mut Builder,
    back: BinaryOp,
    value: &Operand,
    count: &Operand,
) -> Operand {
    let shifted = shift(builder, Shl, value, count);
    let restored = shift(builder, back, &shifted, count);
    let fits = builder.compare("eq", restored, value.value.clone());
    let mut limit = Operand::integer(&value.ty, -1);
    if back == AShr {
        let [smallest, largest] = builder.signed_limits(&value.ty);
        let is_negative = builder.compare("slt", value.clone(), Value::Zero);
        limit = builder.select(is_negative, smallest, largest);
    }
    builder.select(fits, shifted, limit)
}
