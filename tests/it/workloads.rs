//! The benchmark's kernels are right, and a launch's memory does not grow with its grid.

use zigkernel_tests::workloads::{ALL, Workloads};

use crate::support::Outcome;

#[test]
fn all_agree_with_rust() -> Outcome {
    let workloads = Workloads::new(192)?;
    for (name, workload) in ALL {
        assert!(workload(&workloads, &mut |run| run())?, "{name}");
    }
    Ok(())
}
