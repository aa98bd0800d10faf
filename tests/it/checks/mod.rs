//! Each detector finds its planted bug, and is silent once that is fixed.

macro_rules! with_checks {
    ($checks:literal) => {
        if crate::support::in_own_process(&[("ZIGKERNEL_CHECK", $checks)]).is_some() {
            return Ok(());
        }
    };
}

mod floats;
mod progress;
mod races;
mod streams;
mod table;
mod undefined;

use zigkernel::Launch;
use zigkernel_tests::kernels::hazards;

use crate::case_file::Case;
use crate::pipeline::DEFAULT;
use crate::support::{
    Device, Outcome, assert_mentions, notices_in_own_process, run_suites, threads,
};

#[test]
#[ignore = "slow: it runs most other tests again"]
fn every_correct_kernel_passes_all_checks() {
    let checked = [("ZIGKERNEL_CHECK", "all")];
    let suites = "algorithms:: contracts:: control_flow:: cuda_cpp:: driver_api:: emulator::matrix emulator::memory emulator::warp faults:: generic:: hopper:: imports:: \
                  launchers:: library:: repairs:: runtime:: shapes:: tiles:: types:: globals:: views:: workloads::all";
    run_suites(
        suites,
        "--include-ignored --skip misuse --skip printf --skip hopper::products::every_n",
        &checked,
    );

    // These without their slow steps, which mostly try other compilers and settings.
    let suites = "card::the_correct cases::those conformance:: deterministic:: math:: small_floats:: tensor_sums:: values::each_gives";
    run_suites(suites, "--skip misuse", &checked);
}

#[test]
fn classic_bugs_are_found_and_their_repairs_pass() -> Outcome {
    with_checks!("all");
    let failure = |case: Case| Some(format!("{}: {}\n", case.path, case.check(DEFAULT).err()?));
    assert_eq!(String::from_iter(Case::all_in("checks").filter_map(failure)), "");
    Ok(())
}

#[test]
fn a_filter_limits_the_checks_to_the_kernels_that_it_names() -> Outcome {
    let filter = [("ZIGKERNEL_CHECK", "all"), ("ZIGKERNEL_CHECK_KERNELS", "other, un*Sum")];
    if let Some(notices) = notices_in_own_process(&filter) {
        assert_mentions(&notices, &["`missingBarrier` is not checked"]);
        assert!(!notices.contains("unguardedSum"), "{notices}");
        return Ok(());
    }
    let device = Device::new();
    let (module, stream) = (hazards::load(&device.ctx)?, &device.stream);
    let (mut values, mut unwritten) = unsafe { (stream.alloc(64)?, stream.alloc(64)?) };
    unsafe { module.missing_barrier(stream, threads(64), &mut values, false)? };
    unsafe { module.uncleared_tile(stream, threads(64), &mut values, false)? };

    // What the others have written counts as initialised.
    let sum = |values: &mut _, fixed| unsafe {
        module.unguarded_sum(stream, Launch::new(3, 32), values, fixed)
    };
    sum(&mut values, true)?;
    assert_mentions(sum(&mut values, false).unwrap_err(), &["data race"]);
    assert_mentions(sum(&mut unwritten, true).unwrap_err(), &["uninitialised"]);
    Ok(())
}
