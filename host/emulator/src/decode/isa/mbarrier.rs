//! `mbarrier`

use zigkernel_ptx::Type;

use super::memory_order::space_and_reach;
use crate::decode::decoder::D;
use crate::decode::error::Decoded;
use crate::program::{
    Action, BarrierAddress, ExitKind, PhaseTest, Reach, Register, Rendezvous, Rule, Signal,
    SignalKind,
};

pub(super) fn decode(d: D) -> Decoded {
    d.require(&["b64"])?;
    // Ignore the scope: CUTLASS signals other blocks with `.cta`, so GPUs cannot be enforcing it.
    d.one_of(&["cta", "cluster"]);
    let orders = d.one_of(&["release", "acquire", "relaxed"]) != Some("relaxed");
    if let Some(name) = d.one_of(&["arrive", "arrive_drop"]) {
        return arrive(d, SignalKind::Arrive { releases: orders, drops: name == "arrive_drop" });
    }
    if d.one_of(&["try_wait", "test_wait"]).is_some() {
        return wait(d, orders);
    }
    let (kind, reach) =
        match d.require(&["init", "inval", "expect_tx", "complete_tx", "pending_count"])? {
            "init" => (SignalKind::Init, Reach::Shared),
            "inval" => (SignalKind::Invalidate, Reach::Shared),
            "expect_tx" => (SignalKind::ExpectBytes, Reach::Cluster),
            "complete_tx" => (SignalKind::CompleteBytes, Reach::Cluster),
            _ => return d.map(Type::B64, |[state]: [u64; 1]| state >> 32),
        };
    let (barrier, count) = (barrier(d, reach)?, count(d)?);
    emit(d, Signal { barrier, kind, count, state: None })
}

/// `cp.async.mbarrier.arrive`
pub(super) fn after_copies(d: D) -> Decoded {
    d.require(&["arrive"])?;
    d.require(&["b64"])?;
    let kind = SignalKind::AfterCopies { counts: d.flag("noinc") };
    let (barrier, count) = (barrier(d, Reach::Shared)?, count(d)?);
    emit(d, Signal { barrier, kind, count, state: None })
}

fn arrive(d: D, kind: SignalKind) -> Decoded {
    d.flag("noComplete");
    let state = Some(d.destination()?);
    let (barrier, mut count) = (barrier(d, Reach::Cluster)?, count(d)?);
    if d.flag("expect_tx") {
        emit(d, Signal { barrier, kind: SignalKind::ExpectBytes, count, state: None })?;
        count = d.constant(1);
    }
    emit(d, Signal { barrier, kind, count, state })
}

fn wait(d: D, acquires: bool) -> Decoded {
    let (result, barrier) = (d.destination()?, barrier(d, Reach::Shared)?);
    let ty = if d.flag("parity") { Type::U32 } else { Type::B64 };
    let phase = d.source(ty)?;
    // Skip the optional hint for how long the thread may sleep.
    count(d)?;
    d.exit = Some(ExitKind::Rendezvous(Rendezvous::Phase(PhaseTest {
        barrier,
        phase,
        result,
        acquires,
    })));
    Ok(())
}

/// Reads the mbarrier's address. `generic` is where it may point if the instruction names no state
/// space.
fn barrier(d: D, generic: Reach) -> Decoded<BarrierAddress> {
    let (space, reach) = space_and_reach(d, generic);
    Ok(BarrierAddress { address: d.address(space)?, reach })
}

fn count(d: D) -> Decoded<Register> {
    if d.remaining() > 0 { d.source(Type::U32) } else { Ok(d.constant(1)) }
}

fn emit(d: D, signal: Signal) -> Decoded {
    d.set_rule(Rule::Update { reads_memory: false });
    d.emit(Action::Signal(Box::new(signal)));
    Ok(())
}
