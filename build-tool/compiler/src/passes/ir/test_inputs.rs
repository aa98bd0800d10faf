//! Hides a test's inputs from the optimiser, which would otherwise work the whole test out and leave the
//! GPU nothing to do.
//!
//! Each number that the user's code stores or passes on is loaded from memory instead, and LLVM is told
//! that the host may have changed every constant there.
//!
//! ```text
//! %y = call float @root(float 2.0)
//!     ↓
//! %x = load float, ptr @input
//! %y = call float @root(float %x)
//! ```

use zigkernel_llvm_ir::{
    Callee, Function, Global, Linkage, Module, Operand, Operation, Type, Value,
};

use crate::nvptx::GENERIC;
use crate::passes::context::Context;
use crate::passes::error::Result;
use crate::reserved::FOR_TESTS;

pub(crate) fn run(module: &mut Module, context: &Context<'_>) -> Result {
    if !context.has_tests {
        return Ok(());
    }
    let Module { functions, globals, nodes, .. } = module;
    let is_users =
        |function: &&mut Function| context.user_files.wrote(nodes, &function.attachments);
    for function in functions.iter_mut().filter(is_users) {
        function.edit(|instruction, builder| -> Result {
            for input in
                inputs(&mut instruction.operation).into_iter().filter(|each| is_number(each))
            {
                let symbol = FOR_TESTS.symbol(&format!("input.{}", globals.len()));
                let address = Operand { ty: Type::POINTER, value: Value::Symbol(symbol.clone()) };
                let loaded = builder.load(input.ty.clone(), address);
                let Operand { ty, value } = std::mem::replace(input, loaded);
                let plain = Global::external(symbol, GENERIC, ty);
                globals.push(Global {
                    linkage: Some(Linkage::Private),
                    initializer: Some(value),
                    ..plain
                });
            }
            Ok(())
        })?;
    }
    for global in globals.iter_mut().filter(|global| global.has_value()) {
        global.is_externally_initialized = true;
    }
    Ok(())
}

/// Inline PTX and intrinsics may need their constants.
fn inputs(operation: &mut Operation) -> Vec<&mut Operand> {
    match operation {
        Operation::Store { value, .. } => vec![value],
        Operation::Call(call) => {
            let is_plain = matches!(call.callee, Callee::Value(_)) && call.intrinsic().is_none();
            call.arguments.iter_mut().filter(|_| is_plain).map(|each| &mut each.operand).collect()
        }
        _ => Vec::new(),
    }
}

fn is_number(operand: &Operand) -> bool {
    matches!(operand.ty.lane(), Type::Integer(_) | Type::Float(_))
        && !matches!(
            operand.value,
            Value::Local(_) | Value::Expression(_) | Value::Undef | Value::Poison
        )
}
