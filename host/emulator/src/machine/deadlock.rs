//! Reports which warps wait for what in a deadlocked cluster.

use super::block::ThreadBlock;
use super::commons::Commons;
use super::paths::Path;
use super::rendezvous::{late_warp, rendezvous_at, spare_registers};
use super::warp::Warp;
use crate::fault::{Cause, Fault};
use crate::lanes::{Mask, first_lane, lanes};
use crate::program::{ExitKind, Register, Rendezvous};

pub(super) fn report<'l>(blocks: &[ThreadBlock<'l>], commons: &mut Commons<'l>) -> Box<Fault> {
    let mut waits = Vec::new();
    for block in blocks {
        let mut alike = Vec::<(Mask, String)>::new();
        for (index, warp) in block.warps.iter().enumerate() {
            for path in
                warp.at_collective.iter().chain(warp.waiting.iter()).chain(warp.held_paths())
            {
                let origin = warp.site(path).blame(&path.exit(warp.launch.kernel).step).origin;
                let text = format!("at {origin}\n    for {}", awaited(warp, path, commons));
                match alike.iter_mut().find(|(_, own)| *own == text) {
                    Some((warps, _)) => *warps |= 1 << index,
                    None => alike.push((1 << index, text)),
                }
            }
        }
        let name = <(u32, u32, u32)>::from(block.warps[0].position.block_index);
        waits.extend(alike.into_iter().map(|(warps, text)| {
            let verb = if warps.is_power_of_two() { "waits" } else { "wait" };
            format!("{} of block {name:?} {verb} {text}", name_warps(warps))
        }));
    }

    // Blame the wait with the narrowest scope. It is the likeliest cause, because warps at barriers
    // are usually just waiting for it.
    let warps = || blocks.iter().flat_map(|block| &block.warps);
    let at_collectives = warps().map(|warp| (warp, warp.at_collective.first()));
    let at_others = warps().map(|warp| (warp, warp.waiting.first()));
    let at_barriers = warps().map(|warp| (warp, warp.held_paths().next()));
    let stuck = at_collectives
        .chain(at_others)
        .chain(at_barriers)
        .find_map(|(warp, path)| Some((warp, path?)));
    let (warp, path) = stuck.expect("a lane that is alive and cannot run waits somewhere");
    let group = if blocks.len() > 1 { "cluster" } else { "block" };
    warp.path_fault(Cause::Deadlock { group, waits }, path)
}

fn awaited<'l>(warp: &Warp<'l>, path: &Path<'l>, commons: &mut Commons<'l>) -> String {
    let (launch, lane) = (warp.launch, first_lane(path.mask));
    let value =
        |register: Register| warp.registers[path.first_register() + register.index()].lane(lane);
    let rendezvous = match &path.exit(launch.kernel).kind {
        ExitKind::Barrier(barrier) => {
            let threads =
                barrier.threads.map_or("all".to_owned(), |count| (value(count) as u32).to_string());
            return format!("{threads} threads to reach barrier {}", value(barrier.id) as u32);
        }
        ExitKind::Collective(_) => {
            return format!(
                "the lanes {:#010x} to reach the same warp-level operation",
                warp.exchange.members[lane]
            );
        }
        _ => rendezvous_at(path, launch.kernel),
    };
    let standings = commons.standings(launch, warp.position.rank);
    match *rendezvous {
        Rendezvous::Phase(ref test) => {
            let address = test.barrier.address.at(value(test.barrier.address.base));
            let barrier = commons.mbarriers.get(&warp.site(path).barrier_at(address));
            barrier.map_or("an mbarrier that has been invalidated".to_owned(), |barrier| {
                barrier.describe()
            })
        }
        Rendezvous::AwaitProducts(newest) => {
            let late = late_warp(standings, warp.position.warp, newest).unwrap_or_default();
            format!(
                "warp {late} to commit the same `wgmma`; all four warps of a warpgroup must commit it"
            )
        }
        Rendezvous::Registers { count, .. } => {
            let granted = launch.kernel.granted_registers.unwrap_or(0);
            let spare = spare_registers(standings, granted);
            format!(
                "{count} registers per thread; each warp started with {granted}, and only {spare} are spare"
            )
        }
        _ => "all threads of the cluster to arrive at its barrier".to_owned(),
    }
}

fn name_warps(warps: Mask) -> String {
    let (first, count) = (first_lane(warps), warps.count_ones() as usize);
    match count {
        1 => format!("warp {first}"),
        3.. if (warps >> first).trailing_ones() as usize == count => {
            format!("warps {first} to {}", first + count - 1)
        }
        _ => format!(
            "warps {}",
            Vec::from_iter(lanes(warps).map(|warp| warp.to_string())).join(", ")
        ),
    }
}
