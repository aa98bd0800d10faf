//! The emulator against plain Rust loops: `cargo bench -p zigkernel-tests --bench emulator`.

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use zigkernel_tests::workloads::{ALL, Workloads};

const SIDE: usize = 2048;
const ROUNDS: usize = 9;

fn main() -> Result<(), Box<dyn Error>> {
    if std::env::args().any(|argument| argument == "--measure") {
        return measure();
    }
    let (one, two) = (times_on("1")?, times_on("2")?);
    println!(
        "{:<16}{:>10}{:>12}{:>8}{:>12}{:>10}",
        "best of 9", "Rust", "1 thread", "ratio", "2 threads", "speed-up"
    );
    let (mut ratios, mut speedups) = (1.0, 1.0);
    for (((name, _), one), two) in ALL.iter().zip(one.chunks(2)).zip(two.chunks(2)) {
        let (rust, ratio, speedup) = (one[0], one[1] / one[0], one[1] / two[1]);
        println!(
            "{name:<16}{rust:>7.1} ms{:>9.1} ms{ratio:>8.1}{:>9.1} ms{speedup:>10.2}",
            one[1], two[1]
        );
        (ratios, speedups) = (ratios * ratio, speedups * speedup);
    }
    let mean = |product: f64| product.powf(1.0 / ALL.len() as f64);
    println!("{:<38}{:>8.1}{:>22.2}", "geometric mean", mean(ratios), mean(speedups));
    Ok(())
}

/// The emulator reads its number of threads once, so each has a process of its own.
fn times_on(threads: &str) -> Result<Vec<f64>, Box<dyn Error>> {
    let mut command = Command::new(std::env::current_exe()?);
    let output = command
        .arg("--measure")
        .env("ZIGKERNEL_DEVICE", "emulator")
        .env("ZIGKERNEL_EMULATOR_THREADS", threads)
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?.lines().map(str::parse).collect::<Result<_, _>>()?)
}

/// Prints the milliseconds of each workload, in Rust and then on the emulator.
fn measure() -> Result<(), Box<dyn Error>> {
    let workloads = Workloads::new(SIDE)?;
    for (name, workload) in ALL {
        let agree = workload(&workloads, &mut |run| {
            let mut best = f64::INFINITY;
            for _ in 0..ROUNDS {
                let start = Instant::now();
                run()?;
                best = best.min(start.elapsed().as_secs_f64());
            }
            println!("{}", best * 1e3);
            Ok(())
        })?;
        if !agree {
            return Err(format!("{name} gives other results than Rust").into());
        }
    }
    Ok(())
}
