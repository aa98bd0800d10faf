//! The second tier of the tests: the inherently slow ones, which have `#[ignore]`, and the slower
//! steps of the others.

use anyhow::Result;
use xshell::{Shell, cmd};

pub(crate) fn run(shell: &Shell) -> Result<()> {
    // Only the quick tests of `tests/it` have slower steps, so no others need to run again.
    cmd!(shell, "cargo test --workspace --locked --test it -- --include-ignored").run()?;
    cmd!(shell, "cargo test --workspace --locked --lib --bins --test command -- --ignored")
        .run()?;

    // The examples again, under the emulator's slower checks and with their work deferred.
    // `tests/it` has tests that do the same for its kernels.
    let timed = ["timing::", "trial::", "assembly::", "hopper::cutlass", "algorithms::"]
        .map(|name| format!("--skip={name}"));
    let examples = cmd!(
        shell,
        "cargo test --workspace --locked --bins --test hashes --test inside --test output --test tiny -- --include-ignored"
    )
    .args(timed);
    Ok(examples.env("ZIGKERNEL_CHECK", "all").env("ZIGKERNEL_EMULATOR_DEFER", "1").run()?)
}
