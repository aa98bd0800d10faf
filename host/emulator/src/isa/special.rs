//! Special registers, such as `%tid.x`.

use crate::device;
use crate::lanes::Row;
use crate::machine::Machine;
use crate::program::{DecodeError, Decoded, Source};

use super::D;
use crate::simd::widest_op;

pub(crate) fn special_register(d: D, name: &str, component: Option<&str>) -> Decoded<Source> {
    let axis =
        component.and_then(|component| ["x", "y", "z"].iter().position(|&axis| axis == component));
    let by_lane = |value: fn(u32) -> u32| {
        Source::Constant(std::array::from_fn(|lane| value(lane as u32).into()).into())
    };
    Ok(match (name, axis) {
        ("%tid", Some(axis)) => read(d, move |machine| machine.position.thread[axis]),
        ("%ntid", Some(axis)) => {
            uniform(d, move |machine| machine.position.shape.block[axis].into())
        }
        ("%ctaid", Some(axis)) => uniform(d, move |machine| machine.position.block[axis].into()),
        ("%nctaid", Some(axis)) => {
            uniform(d, move |machine| machine.position.shape.grid[axis].into())
        }
        _ if component.is_some() => return Err(DecodeError::Unsupported),
        ("WARP_SZ", _) => Source::constant(32),
        ("%laneid", _) => by_lane(|lane| lane),
        ("%lanemask_eq", _) => by_lane(|lane| 1 << lane),
        ("%lanemask_lt", _) => by_lane(|lane| !(!0 << lane)),
        ("%lanemask_le", _) => by_lane(|lane| !(!1 << lane)),
        ("%lanemask_gt", _) => by_lane(|lane| !1 << lane),
        ("%lanemask_ge", _) => by_lane(|lane| !0 << lane),
        ("%nwarpid", _) => {
            Source::constant((device::multiprocessor(d.device()).threads / 32).into())
        }
        ("%nsmid", _) => Source::constant(device::multiprocessors().into()),
        ("%smid", _) => {
            uniform(d, |machine| (machine.position.block[0] % device::multiprocessors()).into())
        }
        ("%dynamic_smem_size", _) => {
            uniform(d, |machine| machine.position.shape.dynamic_shared.into())
        }
        ("%warpid", _) => uniform(d, |machine| machine.position.warp.into()),
        // There is no timing to model, but code may count on a clock that advances.
        ("%clock" | "%clock64" | "%globaltimer", _) => uniform(d, |machine| machine.clock),
        _ if is_special(name) => return Err(DecodeError::Unsupported),
        _ => return Err(DecodeError::Invalid(format!("`{name}` is not declared"))),
    })
}

fn is_special(name: &str) -> bool {
    const PREFIXES: &str = "aggr_smem clock cluster current_graph dynamic_smem envreg globaltimer gridid \
                            is_explicit lanemask ncluster nsmid nwarpid pm reserved_smem smid total_smem";
    name.strip_prefix('%')
        .is_some_and(|name| PREFIXES.split(' ').any(|prefix| name.starts_with(prefix)))
}

fn uniform(d: D, value: impl Fn(&Machine<'_, '_>) -> u64 + Send + Sync + 'static) -> Source {
    read(d, move |machine| [value(machine); _])
}

fn read(d: D, values: impl Fn(&Machine<'_, '_>) -> Row + Send + Sync + 'static) -> Source {
    let register = d.scratch();
    d.emit(widest_op(
        #[inline(always)]
        move |machine, mask| {
            machine.registers.write(register, &values(machine), mask);
            Ok(())
        },
    ));
    register.into()
}
