//! `zigkernel-algorithms` against CUB: by counts on the emulator, and by time on a GPU.

mod contest;

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use contest::{Contest, Side, TASKS};
use zigkernel::cudarc::driver::CudaStream;
use zigkernel_build::tool::{Config, Nvidia, build_package, resources_in};
use zigkernel_peers::Program;

use crate::Result;
use crate::table::{Ratios, Table, Target};
use crate::turns::{ROUNDS, time};

const SECTORS: Target = Target { mean: 1.05, each: Some(1.05) };
const INSTRUCTIONS: Target = Target { mean: 1.15, each: Some(1.15) };
const TIME: Target = Target { mean: 1.05, each: Some(1.05) };

const THREADS: &str = "ZIGKERNEL_EMULATOR_THREADS";
const PEER: &str = "cub_twins";

/// The subcommand that precompiles CUB for a machine without nvcc. The benchmark looks for those
/// files beside its executable.
pub(crate) const STORE_PEER: &str = "store-cub";

/// Neither length is a multiple of a tile size.
const EMULATED_LEN: usize = 1_000_003;
const TIMED_LEN: usize = 64 * EMULATED_LEN;

pub(crate) fn store_peer(folder: &str) -> Result<()> {
    Ok(Program::compile(PEER, &[], Path::new(folder))?)
}

fn load_peer(stream: &CudaStream) -> Result<Program> {
    stream.context().bind_to_thread()?;
    let folder = std::env::current_exe()?.with_file_name("");
    let is_stored = folder.join(PEER).with_extension("so").is_file();
    Ok(if is_stored { Program::open(PEER, &folder) } else { Program::build(PEER, &[]) }?)
}

/// Unless `THREADS` is set, reruns this program with `arguments` on one emulator thread and returns
/// `true`. With more threads, the time that one block waits for another varies, and so do the
/// counts.
fn has_run_on_one_thread(arguments: &[&str]) -> Result<bool> {
    if std::env::var_os(THREADS).is_some() {
        return Ok(false);
    }
    let status =
        Command::new(std::env::current_exe()?).args(arguments).env(THREADS, "1").status()?;
    if status.success() {
        Ok(true)
    } else {
        Err(format!("with {THREADS}=1 it ended with {status}").into())
    }
}

pub(crate) fn report_counts() -> Result<()> {
    if has_run_on_one_thread(&["algorithms"])? {
        return Ok(());
    }
    let context = crate::emulated::context()?;
    let stream = context.default_stream();
    let (table, [sectors, instructions]) = count(&stream, &load_peer(&stream)?)?;
    table.print(&format!(
        "The algorithms on {EMULATED_LEN} elements, on the emulator, as ours / CUB's"
    ));
    println!("Every result is right.\n{}", sectors.summary("Global sectors", SECTORS));
    println!("{}", instructions.summary("Instructions", INSTRUCTIONS));
    println!("Kernels with a spill or a stack frame: {:?}", kernels_with_stack()?);
    Ok(())
}

fn count(stream: &Arc<CudaStream>, peer: &Program) -> Result<(Table, [Ratios; 2])> {
    let mut table = Table::new(&["Algorithm", "Global sectors", "Ratio", "Instructions", "Ratio"]);
    let mut ratios = [Ratios::default(), Ratios::default()];
    for task in TASKS {
        let mut contest = Contest::new(stream, peer, task, EMULATED_LEN)?;
        let mut count = |side| -> Result<_> {
            let total = zigkernel::profile(stream.context(), || contest.launch(side))?.total();
            contest.check(side)?;
            Ok([total.global_sectors(), total.instructions])
        };
        let (ours, theirs, mut cells) = (count(Side::Ours)?, count(Side::Cub)?, Vec::new());
        for ((ratios, ours), theirs) in ratios.iter_mut().zip(ours).zip(theirs) {
            cells.extend([
                format!("{ours} / {theirs}"),
                ratios.add(task.name(), [ours as f64, theirs as f64]),
            ]);
        }
        table.row(task.name(), cells);
    }
    Ok((table, ratios))
}

/// Returns the kernels to which ptxas gives a stack frame, on the oldest supported GPU and two
/// later ones.
fn kernels_with_stack() -> Result<Vec<String>> {
    let session = zigkernel_peers::session()?;
    let ptxas = Nvidia::install(&session)?.ptxas;
    let config =
        Config::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../host/algorithms/Cargo.toml").into())?;
    let (modules, mut found) = (build_package(&session, &config).result?, Vec::new());
    for arch in ["sm_75", "sm_80", "sm_90"] {
        let device = arch.parse()?;
        let images = Vec::from_iter(
            modules
                .iter()
                .flat_map(|module| &module.images)
                .map(|image| (image.ptx.as_str(), device)),
        );
        for kernels in resources_in(&session, &ptxas, &images)? {
            if kernels.is_empty() {
                return Err(format!("ptxas refuses one of the files for {arch}").into());
            }
            let with_stack = kernels.into_iter().filter(|(_, resources)| resources.stack > 0);
            found.extend(with_stack.map(|(name, _)| format!("{name} for {arch}")));
        }
    }
    Ok(found)
}

pub(crate) fn report_times(stream: &Arc<CudaStream>) -> Result<()> {
    if stream.context().compute_capability()? != (9, 0) {
        println!("The algorithms are left out, since CUB's twins are built for sm_90.");
        return Ok(());
    }
    let (table, ratios) = measure(stream, &load_peer(stream)?, TIMED_LEN, ROUNDS)?;
    table.print(&format!(
        "The algorithms on {TIMED_LEN} elements, on {}, as the median of {ROUNDS}",
        stream.context().name()?
    ));
    println!("Every result is right.\n{}", ratios.summary("Time", TIME));
    Ok(())
}

fn measure(
    stream: &Arc<CudaStream>,
    peer: &Program,
    len: usize,
    rounds: usize,
) -> Result<(Table, Ratios)> {
    let (mut table, mut ratios) =
        (Table::new(&["Algorithm", "Ours", "CUB", "Ratio"]), Ratios::default());
    for task in TASKS {
        let mut contest = Contest::new(stream, peer, task, len)?;
        for side in [Side::Ours, Side::Cub] {
            contest.launch(side)?;
            contest.check(side)?;
        }
        // Our sort works in place, so each run first copies its keys. That copy's time is
        // subtracted.
        let [ours, theirs, copy] = time(stream, rounds, |turn| match turn {
            0 => contest.launch(Side::Ours),
            1 => contest.launch(Side::Cub),
            _ => contest.copy_input(),
        })?;
        let seconds = [ours - if task.is_in_place() { copy } else { 0.0 }, theirs];
        let cells = seconds.map(|seconds| format!("{:.3} ms", seconds * 1e3));
        table.row(task.name(), cells.into_iter().chain([ratios.add(task.name(), seconds)]));
    }
    Ok((table, ratios))
}

#[test]
#[ignore = "slow: nvcc compiles CUB"]
fn the_algorithms_meet_their_targets() -> Result<()> {
    let thread = std::thread::current();
    if has_run_on_one_thread(&[
        thread.name().unwrap_or_default(),
        "--exact",
        "--ignored",
        "--nocapture",
    ])? {
        return Ok(());
    }
    let stream = zigkernel::context(0)?.default_stream();
    if !zigkernel::is_emulated(stream.context()) {
        eprintln!("skipped: only the emulator counts instructions");
        return Ok(());
    }
    let peer = load_peer(&stream)?;
    let (_, [sectors, instructions]) = count(&stream, &peer)?;
    assert!(sectors.meets(SECTORS), "{}", sectors.summary("Sectors", SECTORS));
    assert!(
        instructions.meets(INSTRUCTIONS),
        "{}",
        instructions.summary("Instructions", INSTRUCTIONS)
    );
    assert_eq!(kernels_with_stack()?, [""; 0]);
    // A smoke test of the timing code: on the emulator the times mean nothing.
    assert_eq!(measure(&stream, &peer, 1001, 1)?.0.len(), TASKS.len());
    Ok(())
}
