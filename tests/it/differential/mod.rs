//! Random kernels on the device, against the same Zig compiled for the host.
//!
//! `DIFFERENTIAL_SEEDS=100..200` runs other batches, and keeps the source of one that differs.
//! The test is slow, so it runs only with `--include-ignored`.

mod generator;

use std::fmt::Write;

use zigkernel_build::tool::Float;

use crate::pipeline::{DEFAULT, MODES, Settings, buffer, host_library};
use crate::support::random;

const KERNELS: usize = 20;
const THREADS: usize = 32;

/// What a case reads, and then overwrites with its results.
type Words = [u64; generator::WORDS];

#[test]
#[ignore = "slow: a long random run"]
fn the_device_agrees_with_the_host() {
    let seeds = std::env::var("DIFFERENTIAL_SEEDS").unwrap_or("0..3".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let failures: Vec<_> = (first.parse().unwrap()..end.parse().unwrap())
        .filter_map(|seed| batch(seed).err())
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn batch(seed: u64) -> Result<(), String> {
    let shared = generator::cases(seed, KERNELS);
    let (mut device, mut host) = (shared.clone(), shared);
    for case in 0..KERNELS {
        _ = writeln!(
            device,
            "export fn k{case}(io: [*]Words) callconv(.kernel) void {{ case{case}(&io[@workItemId(0)]); }}"
        );
        _ = writeln!(host, "export fn k{case}(io: *Words) void {{ case{case}(io); }}");
    }
    let kept = format!("{}/zigkernel-differential-{seed}.zig", std::env::temp_dir().display());
    std::fs::write(&kept, &device).unwrap();
    let program = Settings { optimize: MODES[seed as usize % 3], float: Float::Ieee, ..DEFAULT }
        .load(&device);

    let library = host_library(&host);

    // Small and extreme values are as likely as any others.
    let mut words = random(seed).map(|word| match word % 5 {
        0 => word >> 60,
        1 => !(word >> 60),
        2 => word << 56,
        _ => word,
    });
    for case in 0..KERNELS {
        let name = format!("k{case}");
        let inputs: [Words; THREADS] =
            std::array::from_fn(|_| std::array::from_fn(|_| words.next().unwrap()));
        let (mut got, mut expected) = (inputs, inputs);

        let function = unsafe { library.get::<unsafe extern "C" fn(&mut Words)>(&*name) }.unwrap();
        expected.iter_mut().for_each(|words| unsafe { function(words) });
        program.run(&name, THREADS, [buffer(&mut got)]);
        if let Some(thread) = (0..THREADS).find(|&thread| got[thread] != expected[thread]) {
            return Err(format!(
                "{name} of {kept}\n  from {:x?}\n  gives {:x?}\n  not {:x?}",
                inputs[thread], got[thread], expected[thread]
            ));
        }
    }
    std::fs::remove_file(kept).unwrap();
    Ok(())
}
