//! `mma` and `wmma.mma`

use zigkernel_ptx::{Arch, Type};

use super::common::{destination, emit_for_warp, register_type, shape, source};
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::program::{Action, Adder, Element, Fragment, Groups, Product, Role, Rule, Shape};

pub(in crate::decode::isa) fn mma(d: D) -> Decoded {
    let shape = shape(d)?;
    let layouts = [d.require(&["row", "col"])?, d.require(&["row", "col"])?];
    match (layouts, &types(d)[..]) {
        (["row", "col"], &[result, a, b, c]) => multiply(d, shape, [result, a, b, c], false),
        _ => Err(DecodeError::Unsupported),
    }
}

pub(in crate::decode::isa) fn wmma_mma(d: D) -> Decoded {
    let shape = shape(d)?;
    // The layouts do not matter here, since `wmma.load` has already arranged the elements.
    (0..2).try_for_each(|_| d.require(&["row", "col"]).map(drop))?;
    let half = Element::Plain(Type::F16);
    match types(d)[..] {
        [result, c] => multiply(d, shape, [result, half, half, c], true),
        [result, a, b, c] => multiply(d, shape, [result, a, b, c], true),
        _ => Err(DecodeError::Unsupported),
    }
}

fn types(d: D) -> Vec<Element> {
    std::iter::from_fn(|| d.modifier(Element::from_name)).collect()
}

fn multiply(d: D, shape: Shape, [result, a, b, c]: [Element; 4], is_wmma: bool) -> Decoded {
    let layout = if is_wmma { Fragment::for_wmma } else { Fragment::new };
    let fragment = |role, element| layout(role, shape, element).ok_or(DecodeError::Unsupported);
    d.flag("rn");
    let product = Product {
        d: destination(d, fragment(Role::Accumulator, result)?)?,
        a: source(d, fragment(Role::A, a)?)?,
        b: source(d, fragment(Role::B, b)?)?,
        c: source(d, fragment(Role::Accumulator, c)?)?,
        adder: adder(d.device(), a, result, is_wmma),
        saturates: result == Element::Plain(Type::S32) && d.flag("satfinite"),
    };
    d.set_rule(Rule::Matrix);
    d.computes(register_type(result));
    emit_for_warp(d, Action::Multiply(Box::new(product)))
}

/// Chooses how products are accumulated. The ISA leaves that unspecified, so the rules come from
/// measurements: Khattak and Mikaitis's MATLAB-tensor-core, and Microsoft's MMA-Sim.
fn adder(device: Arch, factors: Element, result: Element, is_wmma: bool) -> Adder {
    let groups = |len, fraction_bits| Groups { len, fraction_bits, result };
    let (halves, fraction_bits) = match device.capability() {
        (..=7, ..5) => (4, 23),
        (..=8, _) => (8, 24),
        _ => (16, 25),
    };
    Adder::InGroups(match (factors, device.capability().0) {
        (Element::Plain(Type::F16 | Type::Bf16), _) => groups(halves, fraction_bits),
        (Element::Plain(_) | Element::Bit, _) => return Adder::InTurn,
        // ptxas lowers TF32 `wmma` to instructions with half the K dimension.
        (Element::Tf32, _) if is_wmma => groups(4, fraction_bits),
        (Element::Tf32, _) => groups(halves / 2, fraction_bits),
        (Element::Fp8(_), ..=8) => groups(16, 13),
        (Element::Fp8(_), 9..=11) => return Adder::AsHalves(groups(halves, fraction_bits)),
        (Element::Fp8(_), _) => groups(32, fraction_bits),
    })
}
