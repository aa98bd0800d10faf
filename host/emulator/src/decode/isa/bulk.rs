//! `cp.async.bulk` and `cp.reduce.async.bulk`

use zigkernel_ptx::{Space, Type};

use super::atomic::reduction;
use super::memory_order::{skip_cache_hints, space_and_reach};
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::program::{Action, BarrierAddress, BulkCopy, Delivery, Extent, Reach, Rule, Update};

pub(super) fn decode(d: D) -> Decoded {
    match d.one_of(&["commit_group", "wait_group", "prefetch"]) {
        None => return start(d),
        Some("commit_group") => d.emit(Action::CommitBulk),
        Some("wait_group") => {
            let (newest, only_reads) = (d.group_count()?, d.flag("read"));
            d.emit(Action::AwaitBulk { newest, only_reads });
        }
        Some(_) => return d.ignore_rest(),
    }
    Ok(())
}

fn start(d: D) -> Decoded {
    skip_cache_hints(d);
    let is_tile = d.flag("tensor");
    let rank = d.modifier(|name| name.strip_suffix('d')?.parse::<usize>().ok()).filter(|_| is_tile);
    d.flag("tile");
    let (to, from) = (space_and_reach(d, Reach::Anywhere), space_and_reach(d, Reach::Anywhere));
    let delivers = d.require(&["mbarrier::complete_tx::bytes", "bulk_group"])? != "bulk_group";
    let ((shared_space, reach), (other_space, _)) = if delivers { (to, from) } else { (from, to) };
    if shared_space != Some(Space::Shared) {
        return Err(DecodeError::Unsupported);
    }

    let destination = delivers.then(|| d.address(shared_space)).transpose()?;
    let (address, coordinates) = match rank {
        Some(rank) => d.tile_address(rank).map(|(map, coordinates)| (map, Some(coordinates)))?,
        None => (d.address(other_space)?, None),
    };
    let shared = destination.map_or_else(|| d.address(shared_space), Ok)?;
    let other = match coordinates {
        Some(coordinates) => Extent::Tile { map: address, coordinates },
        None => Extent::Bytes { address, len: d.source(Type::U32)? },
    };
    let delivery = delivers.then(|| delivery(d, reach)).transpose()?;
    let updates = d.flag("reduce").then(|| updates(d)).transpose()?;

    d.set_rule(Rule::Copy);
    d.draft.function.uses_async_proxy = true;
    d.emit(Action::StartBulk(Box::new(BulkCopy { shared, reach, other, delivery, updates })));
    Ok(())
}

fn delivery(d: D, reach: Reach) -> Decoded<Delivery> {
    let barrier = BarrierAddress { address: d.address(Some(Space::Shared))?, reach };
    let ranks = d.flag("multicast::cluster").then(|| d.source(Type::U16)).transpose()?;
    Ok(Delivery { barrier, ranks })
}

/// Returns the reduction for each possible element type, since a tile's type is known only from its
/// tensor map at run time.
fn updates(d: D) -> Decoded<Vec<(Type, Update)>> {
    use Type::{Bf16, F16, F32, F64, S32, S64, U32, U64};
    let operation = d.require(&["add", "min", "max", "and", "or", "xor", "inc", "dec"])?;
    d.flag("noftz");
    let types = d.ty().map_or(vec![U32, S32, U64, S64, F16, Bf16, F32, F64], |ty| vec![ty]);
    Ok(types.into_iter().filter_map(|ty| Some((ty, reduction(operation, ty).ok()?))).collect())
}
