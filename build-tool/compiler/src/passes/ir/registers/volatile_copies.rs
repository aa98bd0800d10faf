//! Makes only one side of a `volatile` copy volatile, where the other side is a value of Zig's own.
//!
//! Zig loads or stores a struct through a `volatile` pointer by a volatile `memcpy`, which keeps the value on the stack.
//!
//! ```text
//! call void @llvm.memcpy(ptr align 4 %out, ptr align 4 %value, i64 4, i1 true)
//!     ↓
//! %word = load i32, ptr %value
//! store volatile i32 %word, ptr %out
//! ```

use zigkernel_llvm_ir::{
    Access, Builder, Call, Definitions, Function, Module, Operation, Type, Value,
};

use super::pointers::base_of;
use super::words::{Words, align_at};
use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let has_copy = |function: &&mut Function| {
        function.instructions().any(|each| each.as_call().and_then(words_of).is_some())
    };
    for function in module.definitions_mut().filter(has_copy) {
        let definitions = function.definitions();
        let own = Vec::from_iter(
            definitions
                .keys()
                .map(|&name| Value::Local(name.clone()))
                .filter(|pointer| is_in_own_variable(pointer, &definitions)),
        );
        function.edit(|instruction, builder| -> Result {
            if let Some(call) = instruction.as_call()
                && let Some(words) = words_of(call)
            {
                let is_volatile =
                    [0, 1].map(|side| !own.contains(&call.arguments[side].operand.value));
                if is_volatile[0] != is_volatile[1] {
                    copy(builder, call, words, is_volatile);
                    builder.drop_edited();
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// `None` unless the call is a short volatile copy.
fn words_of(call: &Call) -> Option<Words> {
    let [_, _, len, is_volatile] = &call.arguments[..] else { return None };
    let (Value::Integer(len @ 1..), Value::Bool(true)) =
        (&len.operand.value, &is_volatile.operand.value)
    else {
        return None;
    };
    // An aligned struct of 8 bytes stays one access, which another thread cannot see half done.
    let words = Words::up_to(8, call, len.cast_unsigned());
    (call.intrinsic() == Some("memcpy") && words.are_few()).then_some(words)
}

fn is_in_own_variable(pointer: &Value, definitions: &Definitions<'_>) -> bool {
    let definition =
        base_of(pointer, definitions).as_local().and_then(|base| definitions.get(base));
    matches!(definition, Some(Operation::Alloca { .. }))
}

/// `is_volatile` is for the destination and the source.
fn copy(builder: &mut Builder, call: &Call, words: Words, is_volatile: [bool; 2]) {
    let ty = Type::Integer(words.bits());
    for offset in words.offsets() {
        let [(to, writing), (from, reading)] = [0, 1].map(|side| {
            let argument = &call.arguments[side];
            let access = Access {
                is_volatile: is_volatile[side],
                atomic: None,
                align: Some(align_at(argument, offset)),
            };
            (builder.byte_pointer(argument.operand.clone(), offset.cast_signed()), access)
        });
        let value = builder
            .value(ty.clone(), Operation::Load { ty: ty.clone(), pointer: from, access: reading });
        builder.effect(Operation::Store { value, pointer: to, access: writing });
    }
}
