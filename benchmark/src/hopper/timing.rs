//! Checks both kernels on a GPU, and times them with events.

use std::sync::Arc;

use zigkernel::cudarc::driver::CudaStream;

use super::attention::Attention;
use super::cublas::Cublas;
use super::gemm::Gemm;
use crate::Result;
use crate::table::{Table, met_or_missed};
use crate::turns::{ROUNDS, time};

/// The fraction of cuBLAS's speed that the GEMM should reach.
const TARGET: f64 = 0.95;

pub(crate) fn report(stream: &Arc<CudaStream>) -> Result<()> {
    if stream.context().compute_capability()? != (9, 0) {
        println!("The kernels for Hopper are left out, since this GPU is not sm_90.");
        return Ok(());
    }
    let (table, share) = measure(stream, Cublas::load(stream)?, [4096, 32], ROUNDS)?;
    table.print(&format!(
        "Hopper's kernels on {}, as the median of {ROUNDS}",
        stream.context().name()?
    ));
    match share {
        Some(share) => println!(
            "GEMM: {share:.3} of cuBLAS's speed. Target {TARGET}: {}.",
            met_or_missed(share >= TARGET)
        ),
        None => println!(
            "cuBLAS is not installed, so the GEMM has no peer. Put its folder in LD_LIBRARY_PATH."
        ),
    }
    Ok(())
}

/// `side` is both the side of the GEMM's square matrices and the number of tokens for attention.
fn measure(
    stream: &Arc<CudaStream>,
    cublas: Option<Cublas>,
    [side, heads]: [usize; 2],
    rounds: usize,
) -> Result<(Table, Option<f64>)> {
    let mut table = Table::new(&["Kernel", "Time", "TFLOP/s"]);
    let mut row = |name: &str, seconds: f64, operations: usize| {
        table.row(
            name,
            [
                format!("{:.3} ms", seconds * 1e3),
                format!("{:.1}", operations as f64 / seconds / 1e12),
            ],
        );
    };

    let mut gemm = Gemm::new(stream, [side; 3])?;
    let launch = |gemm: &mut Gemm, twin| match &cublas {
        // SAFETY: `operands` returns the addresses and sizes of the GEMM's matrices.
        Some(cublas) if twin == 1 => unsafe { cublas.gemm(gemm.operands()) },
        _ => gemm.launch(),
    };
    for twin in 0..2 {
        launch(&mut gemm, twin)?;
        gemm.check().map_err(|error| format!("{}: {error}", ["the GEMM", "its peer"][twin]))?;
    }
    let [ours, theirs] = time(stream, rounds, |twin| launch(&mut gemm, twin))?;
    row(&format!("GEMM, {side}³"), ours, 2 * side.pow(3));
    if cublas.is_some() {
        row("cuBLAS", theirs, 2 * side.pow(3));
    }

    let mut attention = Attention::new(stream, heads, side)?;
    attention.launch()?;
    attention.check().map_err(|error| format!("attention: {error}"))?;
    let [seconds] = time(stream, rounds, |_| attention.launch())?;
    row(&format!("Attention, {heads} heads of {side} tokens"), seconds, attention.operations());
    Ok((table, cublas.map(|_| theirs / ours)))
}

/// A smoke test of the timing code: on the emulator the figures mean nothing.
#[test]
fn both_kernels_get_a_time() -> Result<()> {
    let Some(stream) = super::stream()? else { return Ok(()) };
    assert_eq!(measure(&stream, None, [16, 1], 1)?.0.len(), 2);
    Ok(())
}
