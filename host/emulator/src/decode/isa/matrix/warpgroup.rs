//! `wgmma`, and `setmaxnreg`, which shares out the registers of a block among its warpgroups.

use zigkernel_ptx::{Operand, Type};

use super::common::{converge, register_type};
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::program::{
    Action, Adder, Element, ExitKind, Factor, GroupProduct, Groups, Home, Rendezvous, Rule,
};

pub(in crate::decode::isa) fn wgmma(d: D) -> Decoded {
    converge(d)?;
    let rendezvous = match d.require(&["mma_async", "fence", "commit_group", "wait_group"])? {
        "mma_async" => return multiply(d),
        // Nothing to do: ptxas inserts this fence where it is missing.
        "fence" => return Ok(()),
        "commit_group" => Rendezvous::CommitProducts,
        _ => Rendezvous::AwaitProducts(d.group_count()?),
    };
    d.exit = Some(ExitKind::Rendezvous(rendezvous));
    Ok(())
}

pub(in crate::decode::isa) fn set_registers(d: D) -> Decoded {
    converge(d)?;
    d.require(&["u32"])?;
    let (grows, count) = (d.require(&["inc", "dec"])? == "inc", d.immediate()?.min(256) as u32);
    d.exit = Some(ExitKind::Rendezvous(Rendezvous::Registers { count, grows }));
    Ok(())
}

fn multiply(d: D) -> Decoded {
    let (columns, depth) = d.modifier(columns_and_depth).ok_or(DecodeError::Unsupported)?;
    let mut element = || d.modifier(Element::from_name).ok_or(DecodeError::Unsupported);
    let (result, a, b) = (element()?, element()?, element()?);
    if depth * a.bits() != 256 || a.bits() != b.bits() || !matches!(result.bits(), 16 | 32) {
        return Err(DecodeError::Unsupported);
    }
    if a == Element::Bit {
        d.require(&["and"])?;
        d.require(&["popc"])?;
    }

    let count = columns / 2 / result.per_register();
    let accumulators = d.updated(count, register_type(result))?;
    let (mut a, mut b) = (factor(d, a)?, factor(d, b)?);
    let accumulates = d.source(Type::Pred)?;
    if d.remaining() > 0 {
        a.is_negated = d.immediate()? != 1;
        b.is_negated = d.immediate()? != 1;
    }
    for factor in [&mut a, &mut b] {
        if let (Home::Shared { is_transposed, .. }, 16) = (&mut factor.home, factor.element.bits())
        {
            *is_transposed = d.immediate()? != 0;
        }
    }
    if let Home::Registers(_) = b.home {
        return Err(DecodeError::Unsupported);
    }

    let (adder, saturates) = (adder(a.element, result, depth), d.flag("satfinite"));
    let product =
        GroupProduct { columns, a, b, result, accumulators, accumulates, adder, saturates };
    d.set_rule(Rule::Matrix);
    d.computes(register_type(result));
    d.draft.function.uses_async_proxy = true;
    d.draft.function.has_group_product = true;
    d.emit(Action::StartProduct(Box::new(product)));
    Ok(())
}

/// Parses N and K from a shape such as `m64n128k16`.
fn columns_and_depth(shape: &str) -> Option<(usize, usize)> {
    let (n, k) = shape.strip_prefix("m64n")?.split_once('k')?;
    let size =
        |text: &str| text.parse().ok().filter(|size| (8..=256).contains(size) && size % 8 == 0);
    size(n).zip(size(k))
}

fn factor(d: D, element: Element) -> Decoded<Factor> {
    let home = match d.peek() {
        Some(Operand::Vector(_)) => Home::Registers(d.source_vector(4, register_type(element))?),
        _ => Home::Shared { descriptor: d.source(Type::B64)?, is_transposed: false },
    };
    Ok(Factor { element, is_negated: false, home })
}

/// All products of one instruction are summed as one group. The rules come from the measurements
/// cited for `mma` in `multiply.rs`.
fn adder(factors: Element, result: Element, len: usize) -> Adder {
    match factors {
        _ if result == Element::Plain(Type::S32) => Adder::InTurn,
        Element::Fp8(_) => Adder::InGroups(Groups { len, fraction_bits: 13, result }),
        _ => Adder::InGroups(Groups { len, fraction_bits: 25, result }),
    }
}
