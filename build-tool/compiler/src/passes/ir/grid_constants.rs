//! Leaves a tensor map among the kernel's parameters, where the copy engine can read it. LLVM would copy it to the stack.
//!
//! The library's `TensorMap` only holds the address of the driver's 128 bytes, which the launcher puts before it.
//!
//! ```text
//! define ptx_kernel void @k({ ptr, [2 x i32], [2 x i32], i64 } %map)
//!     ↓
//! define ptx_kernel void @k(ptr byval([192 x i8]) align 64 "nvvm.grid_constant" %bytes) {
//!   %map = what lies 128 bytes into %bytes, with the address of %bytes as its last field
//! ```
//!
//! Any other struct that is aligned as a tensor map is may be one, so `&parameter` becomes its address there too.

use std::collections::HashSet;

use zigkernel_llvm_ir::{
    Attribute, Builder, CastOp, Function, Instruction, Local, Module, Operand, Operation,
    Parameter, Part, Type, Value, Walk,
};

use crate::interface::{Buffer, Extent, Passing, TENSOR_MAP_ALIGNMENT, TENSOR_MAP_BYTES};
use crate::nvptx::is_kernel;
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};
use crate::passes::parameters::retype;

/// The index of `address` in the library's struct.
const ADDRESS_FIELD: u32 = 3;

pub(crate) fn run(module: &mut Module, context: &Context<'_>) -> Result {
    let (types, has_engine) = (&context.interface.types, context.arch.capability() >= (9, 0));
    for function in module.definitions_mut().filter(|function| is_kernel(function)) {
        let Some(kernel) =
            context.interface.kernels.iter().find(|kernel| function.symbol.is(&kernel.symbol))
        else {
            continue;
        };
        for (index, param) in kernel.params.iter().enumerate().take(function.params.len()) {
            let align = match &param.passing {
                Passing::Buffer(Buffer { extent: Extent::Tiled { .. }, .. }) => {
                    point_to_map(function, index, has_engine)?;
                    TENSOR_MAP_ALIGNMENT
                }
                Passing::Value(data) if has_engine && types.align(data) >= TENSOR_MAP_ALIGNMENT => {
                    leave_in_place(function, index)?;
                    types.align(data)
                }
                _ => continue,
            };
            let attributes = &mut function.params[index].attributes;
            attributes.push(Attribute::WithType(
                "byval".to_owned(),
                Type::bytes(param.passing.size(types)),
            ));
            attributes.push(Attribute::Align(align));
            if has_engine {
                attributes.push(Attribute::Text("nvvm.grid_constant".into(), None));
            }
        }
    }
    Ok(())
}

fn point_to_map(function: &mut Function, index: usize, has_engine: bool) -> Result {
    let ty = function.params[index].ty.clone();
    retype(function, index, Type::POINTER, |builder, bytes| {
        let rest = builder.field_pointer(
            Type::bytes(TENSOR_MAP_BYTES),
            bytes.clone(),
            &[TENSOR_MAP_BYTES as u32],
        );
        let aggregate = builder.load(ty.clone(), rest);
        if !has_engine {
            return aggregate;
        }
        let value = builder.cast(CastOp::PtrToInt, bytes, Type::Integer(64));
        builder.value(ty, Operation::InsertValue { aggregate, value, path: vec![ADDRESS_FIELD] })
    })
}

/// Zig stores the parameter in a variable, and takes its address from a nameless copy of that. Nothing changes either.
fn leave_in_place(function: &mut Function, index: usize) -> Result {
    let Parameter { ty, name: Some(old), .. } = function.params[index].clone() else {
        return Err(PassError::unexpected(format_args!(
            "a nameless parameter of {}",
            function.symbol
        )));
    };
    let (declared, mut copies) = (declared_variables(function), HashSet::new());
    let whole = HashSet::<Local>::from_iter(function.instructions().filter_map(|instruction| {
        instruction.result.clone().filter(
            |_| matches!(&instruction.operation, Operation::Alloca { ty: own, .. } if *own == ty),
        )
    }));
    for block in &mut function.blocks {
        block.instructions.retain(|instruction| {
            let copy = match copied(instruction) {
                Some((to, from)) if *from == old && copies.is_empty() => to,
                Some((to, from)) if copies.contains(from) && !declared.contains(to) => to,
                _ => return true,
            };
            !(whole.contains(copy) && copies.insert(copy.clone()))
        });
    }
    for block in &mut function.blocks {
        block.instructions.retain(|instruction| {
            instruction.result.as_ref().is_none_or(|result| !copies.contains(result))
        });
    }
    retype(function, index, Type::POINTER, |builder: &mut Builder, bytes| builder.load(ty, bytes))?;
    if let Some(new) = function.params[index].name.clone() {
        for copy in &copies {
            function.replace_parameter(copy, &new);
        }
    }
    Ok(())
}

/// The destination and the source of a store or a `memcpy`.
fn copied(instruction: &Instruction) -> Option<(&Local, &Local)> {
    let (to, from) = match &instruction.operation {
        Operation::Store { value, pointer, .. } if value.ty != Type::POINTER => (pointer, value),
        Operation::Call(call) if call.intrinsic() == Some("memcpy") => {
            (&call.arguments[0].operand, &call.arguments[1].operand)
        }
        _ => return None,
    };
    match (to, from) {
        (Operand { value: Value::Local(to), .. }, Operand { value: Value::Local(from), .. }) => {
            Some((to, from))
        }
        _ => None,
    }
}

/// The variables that have a name in the source, and so may be a `var`.
fn declared_variables(function: &mut Function) -> HashSet<Local> {
    let mut declared = HashSet::new();
    for instruction in function.instructions_mut() {
        if let Operation::DebugRecord { .. } = instruction.operation {
            instruction.walk(&mut |part| {
                if let Part::Local(local) = part {
                    declared.insert(local.clone());
                }
            });
        }
    }
    declared
}
