//! Says that the pointers inside a kernel's slices and structs are to global memory.
//!
//! LLVM assumes that only of a pointer that is a parameter by itself. Any other gets generic loads,
//! which are slower and cannot use the read-only cache.
//!
//! ```text
//! define ptx_kernel void @k({ ptr, i64 } %slice)
//!     ↓
//! define ptx_kernel void @k({ ptr addrspace(1), i64 } %global) {
//!   %slice = the same value, with an `addrspacecast` of each pointer
//! ```

use zigkernel_llvm_ir::{Builder, CastOp, Module, Operand, Operation, Type};

use crate::nvptx::{GENERIC, GLOBAL, is_kernel};
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};
use crate::passes::parameters::retype;

/// An array with more pointers is indexed through memory, where the knowledge is lost anyway.
const LONGEST_ARRAY: u64 = 32;

/// The indices that lead to a part of an aggregate.
type Path = Vec<u32>;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for position in 0..module.functions.len() {
        let function = &module.functions[position];
        if !is_kernel(function) || !function.is_definition() {
            continue;
        }
        for index in 0..function.params.len() {
            let old = module.functions[position].params[index].ty.clone();
            let (new, pointers) = with_global_pointers(module, &old)?;
            if old != Type::POINTER && !pointers.is_empty() {
                retype(&mut module.functions[position], index, new, |builder, argument| {
                    with_generic_pointers(builder, argument, old, &pointers)
                })?;
            }
        }
    }
    Ok(())
}

/// The type with its pointers made global, and the path to each of them.
fn with_global_pointers(module: &Module, ty: &Type) -> Result<(Type, Vec<Path>)> {
    let undefined = || PassError::unexpected(format_args!("the undefined type {ty}"));
    let mut pointers = Vec::new();
    let mut add_below = |index: u32, inner: &[Path]| {
        pointers.extend(inner.iter().map(|path| [&[index], &path[..]].concat()));
    };
    let global = match module.resolve(ty).ok_or_else(undefined)? {
        Type::Pointer(GENERIC) => return Ok((Type::Pointer(GLOBAL), vec![Path::new()])),
        &Type::Array { len: len @ ..=LONGEST_ARRAY, ref element } => {
            let (element, inner) = with_global_pointers(module, element)?;
            for index in 0..len as u32 {
                add_below(index, &inner);
            }
            Type::Array { len, element: Box::new(element) }
        }
        &Type::Struct { ref fields, is_packed } => {
            let mut global_fields = Vec::new();
            for (index, field) in (0..).zip(fields) {
                let (field, inner) = with_global_pointers(module, field)?;
                add_below(index, &inner);
                global_fields.push(field);
            }
            Type::Struct { fields: global_fields, is_packed }
        }
        _ => ty.clone(),
    };
    Ok((global, pointers))
}

/// The two types have the same layout, so the value is converted through memory.
fn with_generic_pointers(
    builder: &mut Builder,
    value: Operand,
    ty: Type,
    pointers: &[Path],
) -> Operand {
    let slot = builder.alloca(ty.clone());
    builder.store(value.clone(), slot.clone());
    for path in pointers {
        let extract = Operation::ExtractValue { aggregate: value.clone(), path: path.clone() };
        let global = builder.value(Type::Pointer(GLOBAL), extract);
        let generic = builder.cast(CastOp::AddrSpaceCast, global, Type::POINTER);
        let field = builder.field_pointer(ty.clone(), slot.clone(), path);
        builder.store(generic, field);
    }
    builder.load(ty, slot)
}
