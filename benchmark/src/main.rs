//! Kernels in Zig and in CUDA C++: checks that both are right, and compares them.
//!
//! On a GPU it times them, and needs nothing but the driver. Elsewhere it compares what can be
//! known without one. docs/performance.md explains the figures.

mod algorithms;
mod assembly;
mod builds;
mod emulated;
mod executed;
mod hopper;
mod memory;
mod problems;
mod table;
mod timing;
mod trial;
mod turns;
mod twins;

use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str =
    "usage: zigkernel-benchmark [executed | assembly | builds | hopper | algorithms | times]...
With no part, it takes `times` on a GPU, and the others on the emulator.";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match run(&Vec::from_iter(arguments.iter().map(String::as_str))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<()> {
    let parts = match arguments {
        [builds::ONE_BUILD, package, file, arch] => return builds::build_one(package, file, arch),
        [algorithms::STORE_PEER, folder] => return algorithms::store_peer(folder),
        [] if zigkernel::is_emulated(&*zigkernel::context(0)?) => {
            &["executed", "assembly", "builds", "hopper", "algorithms"]
        }
        [] => &["times"][..],
        parts => parts,
    };
    let find = |&part: &&str| match part {
        "executed" => Ok(executed::report as fn() -> _),
        "assembly" => Ok(assembly::report as _),
        "builds" => Ok(builds::report as _),
        "hopper" => Ok(hopper::report as _),
        "algorithms" => Ok(algorithms::report_counts as _),
        "times" => Ok(timing::report as _),
        _ => Err(format!("there is no part `{part}`\n{USAGE}")),
    };
    let reports: std::result::Result<Vec<_>, _> = parts.iter().map(find).collect();
    reports?.iter().try_for_each(|report| report())
}
