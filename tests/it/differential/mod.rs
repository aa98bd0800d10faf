//! Random kernels on the device, against the same Zig compiled for the host.
//!
//! `DIFFERENTIAL_SEEDS=100..200` runs other batches, and keeps the source of one that differs.
//! `DIFFERENTIAL_SKIP=PASS` leaves out a pass, to see that the test finds the fault which that repairs.

mod cases;
mod dice;
mod expressions;
mod library;
mod types;

use std::sync::Mutex;
use std::{env, fs, thread};

use dice::Dice;
use expressions::Side;
use libloading::Library;
use zigkernel_build::tool::Float;

use crate::host::{HostBackend, try_host_library};
use crate::pipeline::{MODES, Program, Settings, buffer};

const KERNELS: usize = 25;
const THREADS: usize = 32;
const INPUTS: usize = 8;
const OUTPUTS: usize = 5;

/// LLVM chooses other instructions for each.
const ARCHITECTURES: [&str; 4] = ["sm_80", "sm_90", "sm_75", "sm_90"];

/// A thread's inputs, and then its outputs.
type Io = [u64; INPUTS + OUTPUTS];

#[test]
#[ignore = "slow: a long random run"]
fn the_device_agrees_with_the_host() {
    let seeds = env::var("DIFFERENTIAL_SEEDS").unwrap_or("0..6".to_owned());
    let skipped = env::var("DIFFERENTIAL_SKIP").ok().map(|pass| &*pass.leak());
    let (first, end) = seeds.split_once("..").unwrap();
    let (seeds, failures) =
        (Mutex::new(first.parse().unwrap()..end.parse().unwrap()), Mutex::new(0));
    let next_seed = || seeds.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                for failure in
                    std::iter::from_fn(next_seed).filter_map(|seed| batch(seed, skipped).err())
                {
                    eprintln!("{failure}");
                    *failures.lock().unwrap() += 1;
                }
            });
        }
    });
    assert_eq!(failures.into_inner().unwrap(), 0, "so many batches differ");
}

fn batch(seed: u64, skipped_pass: Option<&'static str>) -> Result<(), String> {
    let settings = Settings {
        arch: ARCHITECTURES[seed as usize % ARCHITECTURES.len()],
        optimize: MODES[seed as usize % MODES.len()],
        float: Float::Ieee,
        skipped_pass,
    };
    let source = cases::program(seed, Side::Device);
    compare(seed, settings, &source).map_err(|failure| {
        let kept = env::temp_dir().join(format!("zigkernel-differential-{seed}.zig"));
        fs::write(&kept, source).unwrap();
        format!("{}, with {settings:?}:\n{failure}", kept.display())
    })
}

fn compare(seed: u64, settings: Settings, source: &str) -> Result<(), String> {
    let program = Program::try_new(settings.try_source(source)?)?;
    let mut dice = Dice::new(!seed);
    let mut differing = Vec::new();
    for number in 0..KERNELS {
        let io = |_| std::array::from_fn(|index| if index < INPUTS { dice.edge_word() } else { 0 });
        let mut launch = Launch { kernel: format!("k{number}"), results: std::array::from_fn(io) };
        program.try_run(&launch.kernel, THREADS, [buffer(&mut launch.results)])?;
        differing.push(launch);
    }

    // Zig's own back end is quick, and shares no mistake with LLVM. But it has some of its own.
    let (host, mut complaints) = (cases::program(seed, Side::Host), Vec::new());
    for backend in [HostBackend::Zig, HostBackend::Llvm] {
        match try_host_library(&host, backend) {
            Ok(library) => differing.retain(|launch| {
                let difference = launch.difference(&library);
                complaints.extend(difference.iter().map(|each| format!("{backend:?}: {each}")));
                difference.is_some()
            }),
            Err(error) => complaints.push(format!("{backend:?}: {error}")),
        }
        if differing.is_empty() {
            return Ok(());
        }
    }
    Err(complaints.join("\n"))
}

struct Launch {
    kernel: String,
    results: [Io; THREADS],
}

impl Launch {
    fn difference(&self, host: &Library) -> Option<String> {
        // SAFETY: that is the signature of every function of the program.
        let function = unsafe { host.get::<extern "C" fn(&mut Io)>(&*self.kernel) }.unwrap();
        self.results.iter().find_map(|got| {
            let mut expected = *got;
            expected[INPUTS..].fill(0);
            function(&mut expected);
            let index = (INPUTS..got.len()).find(|&index| got[index] != expected[index])?;
            Some(format!(
                "output {} of {} is {:#x}, not {:#x}, for the inputs {:x?}",
                index - INPUTS,
                self.kernel,
                got[index],
                expected[index],
                &got[..INPUTS],
            ))
        })
    }
}
