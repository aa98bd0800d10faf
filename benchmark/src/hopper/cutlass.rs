//! Compares our GEMM with CUTLASS's for the same tile size, on everything that can be measured
//! without a GPU.

use std::process::Command;

use zigkernel::cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use zigkernel_build::tool::{Config, build_package};
use zigkernel_peers::Program;

use super::gemm::Gemm;
use crate::Result;
use crate::assembly::{Sass, Tools};
use crate::builds::ColdBuilds;
use crate::table::{Ratios, Table, Target};

const INSTRUCTIONS: Target = Target { mean: 1.1, each: Some(1.1) };
const BUILD: Target = Target { mean: 0.05, each: None };
const ONLY_TWIN: &str = "-DONLY_TWIN";

/// The first size is dominated by the main loop over K, the second by the prologue and epilogue.
const SIZES: [(&str, [usize; 3]); 2] =
    [("256 × 512 × 4096", [256, 512, 4096]), ("520 × 776 × 136", [520, 776, 136])];

pub(crate) fn report() -> Result<()> {
    let program = build_twin()?;
    let (table, ratios) = count(&program)?;
    table.print("PTX instructions that warps execute in the GEMM for Hopper, on the emulator");
    println!("Every result is right.\n{}", ratios.summary("Instructions", INSTRUCTIONS));

    let mut table =
        Table::new(&["Kernel", "Registers", "Spilled", "Stack", "SASS", "Serialised `wgmma`"]);
    for (name, sass) in assemble(&program)? {
        let Sass { resources, opcodes, is_serialised } = sass;
        let figures =
            [resources.registers, resources.spill_stores, resources.stack, opcodes.len() as u64];
        let serialised = if is_serialised { "yes" } else { "no" };
        table.row(
            &name,
            figures.map(|figure| figure.to_string()).into_iter().chain([serialised.to_owned()]),
        );
    }
    table.print("What ptxas makes for sm_90a");

    let nvcc = zigkernel_peers::nvcc("cutlass")?;
    let mut theirs = Command::new(&nvcc[0]);
    theirs.args(&nvcc[1..]).args([ONLY_TWIN, "-ptx"]);
    let builds = ColdBuilds::new()?;
    let seconds = builds.time(&mut [builds.ours("hopper", "gemm", "sm_90a")?, theirs], 3)?;
    let mut ratios = Ratios::default();
    ratios.add("GEMM", seconds);
    println!(
        "From source to PTX, as the median of 3: {:.2} s, and {:.1} s for CUTLASS.",
        seconds[0], seconds[1]
    );
    println!("{}", ratios.summary("Build time", BUILD));
    Ok(())
}

fn build_twin() -> Result<Program> {
    let context = crate::emulated::context()?;
    context.bind_to_thread()?;
    Ok(Program::build("cutlass", &[ONLY_TWIN])?)
}

fn count(program: &Program) -> Result<(Table, Ratios)> {
    let context = zigkernel::context(0)?;
    let multiprocessors = context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?.max(2);
    // SAFETY: every function of that file has this type.
    let twin = unsafe { program.function::<zigkernel_peers::Gemm>("rows_by_columns") }?;
    let (mut table, mut ratios) =
        (Table::new(&["Size", "Zig", "CUTLASS", "Ratio", "Bank conflicts"]), Ratios::default());
    for (name, size) in SIZES {
        let mut gemm = Gemm::new(&context.default_stream(), size)?;
        let ours = zigkernel::profile(&context, || gemm.launch())?.total();
        gemm.check()?;
        let ([a, b, d], [m, n, k]) = gemm.operands();
        let launch = || -> Result<()> {
            let status = twin(a, b, d, m, n, k, multiprocessors);
            (status == 0)
                .then_some(())
                .ok_or_else(|| format!("CUTLASS returned status {status}").into())
        };
        let theirs = zigkernel::profile(&context, launch)?.total();
        gemm.check().map_err(|error| format!("CUTLASS: {error}"))?;

        let counts = [ours.instructions, theirs.instructions];
        let ratio = ratios.add(name, counts.map(|count| count as f64));
        let conflicts = format!("{} / {}", ours.bank_conflicts(), theirs.bank_conflicts());
        table
            .row(name, counts.map(|count| count.to_string()).into_iter().chain([ratio, conflicts]));
    }
    Ok((table, ratios))
}

/// Assembles our kernels, and then CUTLASS's.
fn assemble(program: &Program) -> Result<Vec<(String, Sass)>> {
    let (tools, session) = (Tools::install()?, zigkernel_peers::session()?);
    let config = Config::read(concat!(env!("CARGO_MANIFEST_DIR"), "/hopper/Cargo.toml").into())?;
    let modules = build_package(&session, &config).result?;
    let ours = modules
        .iter()
        .map(|module| (module.path.file_stem().unwrap_or_default(), &module.images[0].ptx));
    let all = ours.chain([("CUTLASS", &program.ptx)]);
    all.map(|(name, ptx)| Ok((name.to_owned(), tools.assemble(ptx, "sm_90a")?))).collect()
}

#[test]
#[ignore = "slow: nvcc compiles CUTLASS"]
fn the_gemm_meets_its_targets() -> Result<()> {
    if !zigkernel::is_emulated(&*zigkernel::context(0)?) {
        eprintln!("skipped: only the emulator counts instructions");
        return Ok(());
    }
    let program = build_twin()?;
    let (_, ratios) = count(&program)?;
    assert!(ratios.meets(INSTRUCTIONS), "{}", ratios.summary("Instructions", INSTRUCTIONS));
    for (name, sass) in &assemble(&program)?[..2] {
        assert_eq!((sass.resources.stack, sass.is_serialised), (0, false), "{name}");
    }
    Ok(())
}
