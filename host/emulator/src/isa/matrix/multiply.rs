//! `D = A × B + C`
//!
//! The ISA leaves the order and the rounding of the sums open. Here they are made in `f64` and
//! rounded once, so the last bits can differ from a GPU's.

use zigkernel_ptx::Type;

use super::element::Element;
use super::fragment::{Fragment, Role};
use super::{Shape, emit_for_warp, shape};
use crate::isa::D;
use crate::lanes::Mask;
use crate::program::{DecodeError, Decoded, Source};

pub(in crate::isa) fn mma(d: D) -> Decoded {
    let shape = shape(d)?;
    let layouts = [d.require(&["row", "col"])?, d.require(&["row", "col"])?];
    match (layouts, &types(d)[..]) {
        (["row", "col"], &[result, a, b, c]) => {
            multiply(d, shape, [result, a, b, c], Fragment::new)
        }
        _ => Err(DecodeError::Unsupported),
    }
}

pub(in crate::isa) fn wmma_mma(d: D) -> Decoded {
    let shape = shape(d)?;
    // The loads have already put the elements in their places.
    (0..2).try_for_each(|_| d.require(&["row", "col"]).map(drop))?;
    let half = Element::Plain(Type::F16);
    match types(d)[..] {
        [result, c] => multiply(d, shape, [result, half, half, c], Fragment::for_wmma),
        [result, a, b, c] => multiply(d, shape, [result, a, b, c], Fragment::for_wmma),
        _ => Err(DecodeError::Unsupported),
    }
}

fn types(d: D) -> Vec<Element> {
    std::iter::from_fn(|| d.modifier(Element::from_name)).collect()
}

fn multiply(
    d: D,
    shape: Shape,
    types: [Element; 4],
    layout: fn(Role, Shape, Element) -> Decoded<Fragment>,
) -> Decoded {
    d.flag("rn");
    let saturates = types[0] == Element::Plain(Type::S32) && d.flag("satfinite");
    let result = layout(Role::Accumulator, shape, types[0])?;
    let targets = d.destinations(result.registers)?;
    let mut operand = |role, element: Element| -> Decoded<(Fragment, Vec<Source>)> {
        let fragment = layout(role, shape, element)?;
        let ty =
            if let Element::Plain(ty @ (Type::F32 | Type::F64)) = element { ty } else { Type::B32 };
        let sources = d.source_vector(fragment.registers, ty)?;
        Ok((fragment, sources))
    };
    let operands = [
        operand(Role::A, types[1])?,
        operand(Role::B, types[2])?,
        operand(Role::Accumulator, types[3])?,
    ];

    emit_for_warp(d, move |machine| {
        let [a, b, c] = operands.each_ref().map(|(fragment, sources)| {
            fragment.gather(&Vec::from_iter(
                sources.iter().map(|source| *machine.registers.read(source)),
            ))
        });
        let element = |(row, column): (usize, usize)| {
            let sum = (0..shape.k).fold(c[row * shape.n + column], |sum, k| {
                a[row * shape.k + k].mul_add(b[k * shape.n + column], sum)
            });
            result.element.encode(sum, saturates)
        };
        let elements: Vec<_> =
            result.positions.iter().map(|positions| positions.map(element)).collect();
        targets
            .iter()
            .zip(result.pack(&elements))
            .for_each(|(&to, values)| machine.registers.write(to, &values, Mask::MAX));
        Ok(())
    })
}
