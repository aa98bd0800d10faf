//! Special registers, such as `%tid.x`.

use zigkernel_profile::Multiprocessor;

use super::decoder::D;
use super::error::{DecodeError, Decoded};
use crate::program::{Operation, Register, Special};

pub(super) fn special_register(d: D, name: &str, component: Option<&str>) -> Decoded<Register> {
    let axis = component.and_then(|component| "xyz".find(component)).map(|axis| axis as u8);
    let special = match (name, axis) {
        ("%tid", Some(axis)) => Special::Thread(axis),
        ("%ntid", Some(axis)) => Special::BlockSize(axis),
        ("%ctaid", Some(axis)) => Special::Block(axis),
        ("%nctaid", Some(axis)) => Special::GridSize(axis),
        ("%cluster_nctaid", Some(axis)) => Special::ClusterSize(axis),
        ("%cluster_ctaid", Some(axis)) => {
            return Ok(by_cluster(d, Special::Block(axis), axis, |index, size| index % size));
        }
        ("%clusterid", Some(axis)) => {
            return Ok(by_cluster(d, Special::Block(axis), axis, |index, size| index / size));
        }
        ("%nclusterid", Some(axis)) => {
            return Ok(by_cluster(d, Special::GridSize(axis), axis, |blocks, size| blocks / size));
        }
        ("%cluster_ctarank", _) => Special::RankInCluster,
        ("%cluster_nctarank", _) => return Ok(blocks_in_cluster(d)),
        ("%is_explicit_cluster", _) => Special::IsExplicitCluster,
        ("%envreg2", _) => Special::Workspace,
        ("%laneid", _) => Special::Lane,
        ("%warpid", _) => Special::Warp,
        ("%smid", _) => Special::Multiprocessor,
        ("%nsmid", _) => Special::Multiprocessors,
        ("%dynamic_smem_size", _) => Special::DynamicShared,
        ("%total_smem_size", _) => Special::TotalShared,
        // The emulator does not model timing, but code may rely on a clock that advances.
        ("%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo", _) => Special::Clock,
        _ => return derived(d, name),
    };
    Ok(d.temporary(Operation::Special(special), &[]))
}

fn derived(d: D, name: &str) -> Decoded<Register> {
    let (from, formula): (_, fn(u64) -> u64) = match name {
        "%lanemask_eq" => (Special::Lane, |lane| 1 << lane),
        "%lanemask_lt" => (Special::Lane, |lane| !(!0 << lane)),
        "%lanemask_le" => (Special::Lane, |lane| !(!1 << lane)),
        "%lanemask_gt" => (Special::Lane, |lane| !1 << lane),
        "%lanemask_ge" => (Special::Lane, |lane| !0 << lane),
        "%clock_hi" | "%globaltimer_hi" => (Special::Clock, |clock| clock >> 32),
        "%envreg1" => (Special::Workspace, |address| address >> 32),
        "%nwarpid" => {
            return Ok(d.constant((Multiprocessor::of(d.device()).threads / 32).into()));
        }
        _ => return Err(DecodeError::Lacks(name.to_owned())),
    };
    let from = d.temporary(Operation::Special(from), &[]);
    Ok(d.compute([from], move |[value]: [u64; 1]| formula(value)))
}

fn by_cluster(d: D, value: Special, axis: u8, formula: fn(u32, u32) -> u32) -> Register {
    let operands =
        [value, Special::ClusterSize(axis)].map(|each| d.temporary(Operation::Special(each), &[]));
    d.compute(operands, move |[value, size]: [u32; 2]| formula(value, size.max(1)))
}

pub(super) fn blocks_in_cluster(d: D) -> Register {
    let sizes =
        [0, 1, 2].map(|axis| d.temporary(Operation::Special(Special::ClusterSize(axis)), &[]));
    d.compute(sizes, |[x, y, z]: [u64; 3]| x.wrapping_mul(y).wrapping_mul(z))
}
