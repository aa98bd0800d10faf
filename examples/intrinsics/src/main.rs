//! Runs five groups of CUDA intrinsics, checks each against plain Rust, and prints a table.

mod checks;
mod inputs;

use std::process::ExitCode;

mod kernels {
    zigkernel::include_kernels!();
}

fn main() -> Result<ExitCode, zigkernel::Error> {
    let ctx = zigkernel::context(0)?;
    println!("device: {}\n", ctx.name()?);

    let outcomes = checks::run_all(&ctx)?;
    println!("{:<14}{:<22}{:>6}  result", "group", "intrinsic", "values");
    for outcome in &outcomes {
        let result = outcome.mismatch.as_deref().unwrap_or("ok");
        println!("{:<14}{:<22}{:>6}  {result}", outcome.group, outcome.intrinsic, outcome.values);
    }
    let all_agree = outcomes.iter().all(|outcome| outcome.mismatch.is_none());
    Ok(if all_agree { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[test]
fn every_intrinsic_agrees_with_rust() -> Result<(), zigkernel::Error> {
    assert_eq!(main()?, ExitCode::SUCCESS);
    Ok(())
}
