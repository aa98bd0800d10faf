//! Thread block clusters: the cluster barrier, and addresses in distributed shared memory.

use zigkernel_ptx::{Space, Type};

use crate::address::{in_block, nearest_region, rank_and_region, window};
use crate::decode::decoder::D;
use crate::decode::error::Decoded;
use crate::decode::special::blocks_in_cluster;
use crate::program::{ExitKind, Operation, Register, Rendezvous, Special};

/// `barrier.cluster`
pub(super) fn barrier(d: D) -> Decoded {
    d.require(&["cluster"])?;
    d.flag("aligned");
    let releases = d.one_of(&["release", "acquire", "relaxed"]) != Some("relaxed");
    d.converges = true;
    d.exit = Some(ExitKind::Rendezvous(match d.require(&["arrive", "wait"])? {
        "arrive" => Rendezvous::ArriveInCluster { releases },
        _ => Rendezvous::AwaitCluster,
    }));
    Ok(())
}

/// `mapa`
pub(super) fn map_address(d: D) -> Decoded {
    let (to, (address, start)) = (d.destination()?, shared_address(d)?);
    let operands = [address, d.source(Type::U32)?, own_rank(d), blocks_in_cluster(d)];
    d.assign(to, operands, move |[address, rank, own, blocks]: [u64; 4]| {
        let other = Some(rank as u32 as usize).filter(|&rank| rank as u64 != own);
        // Without a cluster, a module may have more shared regions than `in_block` supports.
        if blocks == 1 && other.is_none() {
            return address;
        }
        in_block(address.wrapping_sub(start), other).wrapping_add(start)
    })
}

/// `getctarank`
pub(super) fn rank_of_address(d: D) -> Decoded {
    let (to, (address, start)) = (d.destination()?, shared_address(d)?);
    let operands = [address, own_rank(d), blocks_in_cluster(d)];
    d.assign(to, operands, move |[address, own, blocks]: [u64; 3]| {
        let (other, _) = rank_and_region(nearest_region(address.wrapping_sub(start)));
        other.filter(|_| blocks > 1).map_or(own, |rank| rank as u64)
    })
}

fn own_rank(d: D) -> Register {
    d.temporary(Operation::Special(Special::RankInCluster), &[])
}

/// Reads an address operand and extends it to 64 bits. Also returns where shared memory starts in
/// that operand's address space.
fn shared_address(d: D) -> Decoded<(Register, u64)> {
    let (ty, start) = (d.ty()?, if d.flag("shared::cluster") { 0 } else { window(Space::Shared) });
    let address = d.source(ty)?;
    Ok((if ty == Type::U32 { d.extended(address, ty, 64) } else { address }, start))
}
