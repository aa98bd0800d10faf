//! Sends `@sin`, `@rem` and the like to the device library's routines.
//!
//! LLVM has no library to call for them on a GPU, and what it does without one is inexact.
//!
//! ```text
//! %y = call float @llvm.sin.f32(float %x)
//!     ↓
//! %y = call float @zigkernel.sin.f32(float %x)
//! define internal float @zigkernel.sin.f32(float) { … }
//! ```

mod routine;

use std::collections::BTreeSet;

use routine::{INTRINSICS, Routine};
use zigkernel_llvm_ir::{
    BinaryOp, Builder, FloatType, Function, Module, Operand, Operation, Parameter, Type,
};

use crate::passes::context::Context;
use crate::passes::error::Result;
use crate::settings::Float;
use crate::zig_name::ZigName;

/// Functions of `std.math` that are wrong for some arguments or less exact than CUDA's. Each is in
/// a file of the same name.
const REPLACED: [&str; 4] = ["pow", "sinh", "tanh", "acosh"];

pub(crate) fn run(module: &mut Module, context: &Context<'_>) -> Result {
    let float = context.float;
    let mut wanted = BTreeSet::new();
    for function in module.definitions_mut() {
        wanted.extend(replace_body(function, float));
        // The user's own `@mulAdd` is refused instead.
        let unfuses = float == Float::Deterministic
            && ZigName::of(&function.symbol).is_some_and(|name| name.is_within("math"));
        for instruction in function.instructions_mut() {
            wanted.extend(redirect(&mut instruction.operation, float, unfuses));
        }
    }

    let mut from_library = BTreeSet::new();
    while let Some(routine) = wanted.pop_last() {
        match routine.simpler() {
            Some(simpler) => {
                module.functions.push(routine.defined_by(&simpler, float));
                wanted.insert(simpler);
            }
            None => _ = from_library.insert(routine.symbol(float)),
        }
    }
    if !from_library.is_empty() {
        module.merge((context.routines)(&from_library)?);
    }
    Ok(())
}

fn redirect(operation: &mut Operation, float: Float, unfuses: bool) -> Option<Routine> {
    match operation {
        Operation::Binary { op: BinaryOp::FRem, left, right, .. } => {
            let routine = Routine::new("rem", &left.ty)?;
            let right = Operand { ty: left.ty.clone(), value: right.clone() };
            let arguments = vec![left.clone(), right];
            *operation = Operation::call(left.ty.clone(), routine.symbol(float), arguments);
            Some(routine)
        }
        Operation::Call(call) => {
            let called = call.intrinsic()?;
            let mut redirected = INTRINSICS.into_iter().chain(unfuses.then_some("fma"));
            let routine = Routine::new(redirected.find(|&name| name == called)?, &call.ty)?;
            call.set_symbol(routine.symbol(float));
            Some(routine)
        }
        _ => None,
    }
}

fn replace_body(function: &mut Function, float: Float) -> Option<Routine> {
    let Type::Float(FloatType::Float | FloatType::Double) = function.result else { return None };
    let path = ZigName::of(&function.symbol)?;
    let name =
        REPLACED.into_iter().find(|&name| path.parents == ["math", name] && path.name == name)?;
    let routine = Routine::new(name, &function.result)?;

    let mut builder = Builder::new(function);
    let arguments = function.params.iter().filter_map(Parameter::operand).collect();
    let result = builder.call(function.result.clone(), routine.symbol(float), arguments);
    builder.effect(Operation::Return(Some(result)));
    builder.become_body_of(function);
    Some(routine)
}
