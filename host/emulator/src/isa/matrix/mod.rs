//! Tensor-core instructions, in which a warp holds matrices spread over its lanes.

mod element;
mod fragment;
mod movement;
mod multiply;

pub(super) use movement::{load_or_store, wmma_access};
pub(super) use multiply::{mma, wmma_mma};

use super::D;
use crate::check::Rule;
use crate::fault::{Cause, Trap};
use crate::lanes::{Mask, first_lane};
use crate::machine::Machine;
use crate::program::{DecodeError, Decoded};

/// `m16n8k16`
#[derive(Clone, Copy)]
struct Shape {
    m: usize,
    n: usize,
    k: usize,
}

fn shape(d: D) -> Decoded<Shape> {
    let size = |text: &str| text.parse().ok().filter(|size| (4..=32).contains(size));
    let parse = |name: &str| {
        let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        Some(Shape { m: size(m)?, n: size(n)?, k: size(k)? })
    };
    d.modifier(parse).ok_or(DecodeError::Unsupported)
}

/// Emits `op` for a warp whose lanes have all come together.
fn emit_for_warp(
    d: D,
    op: impl Fn(&mut Machine<'_, '_>) -> Result<(), Box<Trap>> + Send + Sync + 'static,
) -> Decoded {
    d.require(&["sync"])?;
    d.flag("aligned");
    d.converge();
    d.set_rule(Rule::Opaque);
    d.emit(Box::new(move |machine, mask| match mask {
        Mask::MAX => op(machine),
        _ => Err(Cause::PartialWarp { mask }.in_lane(first_lane(mask))),
    }));
    Ok(())
}
