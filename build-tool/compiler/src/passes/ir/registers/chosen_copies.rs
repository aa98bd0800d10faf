//! Copies a struct or an array in each arm of an `if` or a `switch`, before the arms meet.
//!
//! For `if (c) a else b`, Zig chooses between the addresses of the two values and then copies one. That keeps both
//! on the stack.
//!
//! ```text
//! Then:
//!   br label %Join
//! Join:
//!   %chosen = phi ptr [ %a, %Then ], [ %b, %Else ]
//!   call void @llvm.memcpy(ptr %result, ptr %chosen, i64 8, i1 false)
//!     ↓
//! Then:
//!   call void @llvm.memcpy(ptr %copy, ptr %a, i64 8, i1 false)
//!   br label %Join
//! Join:
//!   call void @llvm.memcpy(ptr %result, ptr %copy, i64 8, i1 false)
//! ```

use std::collections::HashMap;

use zigkernel_llvm_ir::{
    Attribute, Builder, Call, Function, Instruction, Local, Module, Operation, Type, Value,
};

use super::pointers::LARGEST_VARIABLE;
use crate::passes::context::Context;
use crate::passes::error::Result;

/// A block that goes on to the copy, and the address that is copied when it does.
struct Arm {
    block: usize,
    source: Value,
}

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for function in module.definitions_mut() {
        copy_in_arms(function);
    }
    Ok(())
}

fn copy_in_arms(function: &mut Function) {
    let blocks = function.block_positions();
    let mut variables = None;
    for join in 0..function.blocks.len() {
        let code = &function.blocks[join].instructions;
        let Some(position) = code.iter().position(|each| !is_phi_or_note(each)) else { continue };
        let Some((source, bytes)) = code[position].as_call().and_then(short_copy) else { continue };
        let Some(arms) = arms(function, &blocks, join, source).filter(|arms| arms.len() > 1) else {
            continue;
        };

        let mut copy = code[position].clone();
        let align = copy.as_call().and_then(|call| call.arguments[1].attributes.align());
        let ty = Type::Array { len: bytes, element: Box::new(Type::Integer(8)) };
        let alloca = Operation::Alloca { ty, count: None, align, space: Default::default() };
        let builder = variables.get_or_insert_with(|| Builder::new(function));
        let variable = builder.value(Type::POINTER, alloca).value;

        set_source(&mut function.blocks[join].instructions[position], variable.clone());
        if let Some(call) = copy.as_call_mut() {
            call.arguments[0] = call.arguments[1].clone();
            call.arguments[0].operand.value = variable;
            // LLVM would join the copies again.
            call.attributes.push(Attribute::keyword("nomerge"));
        }
        for Arm { block, source } in arms {
            set_source(&mut copy, source);
            let code = &mut function.blocks[block].instructions;
            code.insert(code.len() - 1, copy.clone());
        }
    }
    if let Some(variables) = variables {
        variables.prepend_to(function);
    }
}

/// The source and the length, if the call copies a value that could be in registers.
fn short_copy(call: &Call) -> Option<(&Value, u64)> {
    let [_, source, len, is_volatile] = &call.arguments[..] else { return None };
    let Value::Integer(len) = len.operand.value else { return None };
    let is_plain = call.intrinsic() == Some("memcpy")
        && call.arguments[..2].iter().all(|pointer| pointer.operand.ty == Type::POINTER)
        && is_volatile.operand.value == Value::Bool(false);
    let len = len.cast_unsigned();
    (is_plain && len <= LARGEST_VARIABLE).then_some((&source.operand.value, len))
}

/// `None` unless `pointer` is a `phi` of the block `join`, and each of its arms can go nowhere else.
fn arms(
    function: &Function,
    blocks: &HashMap<Local, usize>,
    join: usize,
    pointer: &Value,
) -> Option<Vec<Arm>> {
    let code = &function.blocks[join].instructions;
    let phi = code
        .iter()
        .find(|each| each.result.is_some() && each.result.as_ref() == pointer.as_local())?;
    let Operation::Phi { incoming, .. } = &phi.operation else { return None };
    let mut found = Vec::new();
    for (source, label) in incoming {
        let block = *blocks.get(label)?;
        let (last, body) = function.blocks[block].instructions.split_last()?;
        if !matches!(last.operation, Operation::Jump(_)) {
            return None;
        }
        // Each nested block and inline function passes the address on through one more `phi`.
        let passes_on = body.iter().all(is_phi_or_note);
        match passes_on.then(|| arms(function, blocks, block, source)).flatten() {
            Some(earlier) => found.extend(earlier),
            None => found.push(Arm { block, source: source.clone() }),
        }
    }
    Some(found)
}

fn is_phi_or_note(instruction: &Instruction) -> bool {
    matches!(instruction.operation, Operation::Phi { .. } | Operation::DebugRecord { .. })
}

fn set_source(copy: &mut Instruction, source: Value) {
    if let Some(call) = copy.as_call_mut() {
        call.arguments[1].operand.value = source;
    }
}
