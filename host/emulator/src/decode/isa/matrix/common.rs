//! Helpers shared by the tensor-core instructions.

use zigkernel_ptx::Type;

use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::program::{Action, Element, Fragment, Operand, Shape};

pub(super) fn shape(d: D) -> Decoded<Shape> {
    let size = |text: &str| text.parse().ok().filter(|size| (4..=32).contains(size));
    let parse = |name: &str| {
        let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        Some(Shape { m: size(m)?, n: size(n)?, k: size(k)? })
    };
    d.modifier(parse).ok_or(DecodeError::Unsupported)
}

/// The type of the registers that hold such elements.
pub(super) fn register_type(element: Element) -> Type {
    match element {
        Element::Plain(Type::F16) => Type::F16x2,
        Element::Plain(Type::Bf16) => Type::Bf16x2,
        Element::Plain(Type::F32) | Element::Tf32 => Type::F32,
        Element::Plain(Type::F64) => Type::F64,
        _ => Type::B32,
    }
}

pub(super) fn source(d: D, fragment: Fragment) -> Decoded<Operand> {
    let registers = d.source_vector(fragment.registers, register_type(fragment.element))?;
    Ok(Operand { fragment, registers })
}

pub(super) fn destination(d: D, fragment: Fragment) -> Decoded<Operand> {
    Ok(Operand { registers: d.destinations(fragment.registers)?, fragment })
}

/// Emits `action`, to run once all lanes of the warp have converged.
pub(super) fn emit_for_warp(d: D, action: Action) -> Decoded {
    converge(d)?;
    d.emit(action);
    Ok(())
}

/// Takes `.sync.aligned`, which makes the instruction wait for all lanes of the warp.
pub(super) fn converge(d: D) -> Decoded {
    d.require(&["sync"])?;
    d.flag("aligned");
    d.converges = true;
    Ok(())
}
