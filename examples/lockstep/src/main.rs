//! A chaotic simulation that ends in the same bits on every GPU, and prints their hash.
//!
//! `lockstep host` runs it in plain Rust, and `lockstep fused` with nvcc's default float rules.

mod host;

use std::process::ExitCode;

use kernels::model::Cell;
use zigkernel::{Error, Launch};

mod kernels {
    zigkernel::include_kernels!();
}

const BLOCKS: usize = 4;
const BLOCK: usize = 64;
const STEPS: usize = 3000;

fn start() -> Vec<Cell> {
    let cell = |index| Cell { x: index as f32 / 16.0 - 8.0, y: 1.0, z: 20.0, charge: 1.0 };
    (0..BLOCKS * BLOCK).map(cell).collect()
}

fn on_device(is_fused: bool) -> Result<Vec<Cell>, Error> {
    let ctx = zigkernel::context(0)?;
    let stream = ctx.default_stream();
    let (deterministic, fused) = (kernels::deterministic::load(&ctx)?, kernels::fused::load(&ctx)?);
    let (mut cells, mut mean) = (stream.clone_htod(&start())?, stream.alloc_zeros(1)?);
    let (mut partials, mut arrivals) = (stream.alloc_zeros(BLOCKS)?, stream.alloc_zeros(1)?);
    let launch = Launch::new(BLOCKS as u32, BLOCK as u32);
    for _ in 0..STEPS {
        // SAFETY: there is a cell for each thread, and a partial sum for each block.
        unsafe {
            if is_fused {
                fused.step(&stream, launch, &mut cells, &mut mean, &mut partials, &mut arrivals)?;
            } else {
                deterministic.step(
                    &stream,
                    launch,
                    &mut cells,
                    &mut mean,
                    &mut partials,
                    &mut arrivals,
                )?;
            }
        }
    }
    Ok(stream.clone_dtoh(&cells)?)
}

/// FNV-1a.
fn hash(cells: &[Cell]) -> u64 {
    let bytes = cells
        .iter()
        .flat_map(|cell| [cell.x, cell.y, cell.z, cell.charge])
        .flat_map(f32::to_le_bytes);
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

fn main() -> Result<ExitCode, Error> {
    let cells = match std::env::args().nth(1).as_deref() {
        None => on_device(false)?,
        Some("fused") => on_device(true)?,
        Some("host") => host::simulate(start()),
        Some(_) => {
            eprintln!("usage: lockstep [fused | host]");
            return Ok(ExitCode::from(2));
        }
    };
    println!(
        "after {STEPS} steps the first cell is at x = {}, and the hash is {:016x}",
        cells[0].x,
        hash(&cells)
    );
    Ok(ExitCode::SUCCESS)
}
