//! Whole kernels, and the lines at which they count.

use zigkernel::cudarc::driver::{LaunchConfig, PushKernelArg};
use zigkernel::cudarc::nvrtc::Ptx;
use zigkernel::{Counts, Error, KernelProfile, ViewMut, profile};
use zigkernel_emulator::instructions_executed;
use zigkernel_profile::{Problem, record};
use zigkernel_tests::kernels::profiled::{self, AddVariant, TransposeVariant};

use crate::nvidia::nvcc_with;
use crate::support::{Device, Outcome, assert_mentions, threads};

/// Those of the one line that has `code`.
#[track_caller]
fn at(kernel: &KernelProfile, code: &str) -> Counts {
    let lines = Vec::from_iter(
        kernel.lines.iter().filter(|(place, _)| kernel.source_at(place).contains(code)),
    );
    assert_eq!(lines.len(), 1, "{code} in {kernel}");
    *lines[0].1
}

/// The figures are from the reports that come with Nsight Compute, which were made on an RTX A4500.
#[test]
fn the_counts_are_those_of_a_card() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    let (module, stream) = (profiled::load(&device.ctx)?, &device.stream);
    let (from, mut to, requests) = (device.zeros(64 * 64), device.zeros(64 * 64), 64 * 64 / 32);
    for (variant, conflicts) in [(TransposeVariant::Row32, 31), (TransposeVariant::Row33, 0)] {
        let total = profile(&device.ctx, || unsafe {
            module.transpose(stream, variant, &from, &mut to, 64)
        })?
        .total();
        assert_eq!(
            [total.global_load_requests, total.global_store_requests, total.shared_load_requests],
            [requests; 3]
        );
        assert_eq!([total.global_load_sectors, total.global_store_sectors], [4 * requests; 2]);
        assert_eq!(
            [total.shared_load_bank_conflicts, total.shared_store_bank_conflicts],
            [conflicts * requests, 0]
        );
        assert_eq!(total.shared_wavefronts(), (2 + conflicts) * requests);
        assert_eq!(total.barriers, 4 * 8);
    }
    let (from, mut to, requests) = (device.zeros(1536), device.zeros(1536), 1536 / 32);
    for (variant, sectors) in [(AddVariant::Fields1, 8), (AddVariant::Fields3, 24)] {
        let profile =
            profile(&device.ctx, || unsafe { module.add(stream, variant, &from, &mut to) })?;
        assert_eq!(
            [profile.global_load_requests(), profile.global_load_sectors()],
            [requests, sectors * requests]
        );
        assert_eq!(
            [profile.global_store_sectors(), profile.ideal_global_store_sectors()],
            [sectors * requests, 8 * requests]
        );
        assert_eq!(
            (profile.float_operations(), profile.total().intensity()),
            (1536, Some(1.0 / 16.0))
        );
    }
    Ok(())
}

#[test]
fn each_waste_is_found_at_its_line() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    let (module, mut x, mut total) =
        (profiled::load(&device.ctx)?, device.zeros(64), device.zeros(1));
    let profile = profile(&device.ctx, || unsafe {
        module.wasteful(&device.stream, threads(64), &mut x, &mut total)
    })?;
    let kernel = profile.kernel("wasteful").unwrap();
    assert_eq!(at(kernel, "i % 4 != 0").divergent_branches, 2);
    let (atomic, fill) = (at(kernel, "atomicAdd"), at(kernel, "entry.* ="));
    assert_eq!([atomic.atomic_collisions, atomic.local_load_requests], [2 * 7, 2]);
    assert_eq!([fill.local_bytes, fill.active_lanes], [16 * 32 * 4, 8 * fill.instructions]);

    let found = Vec::from_iter(
        profile.findings().iter().map(|finding| (finding.problem, kernel.source_at(finding.place))),
    );
    for (problem, code) in [
        (Problem::Divergence, "i % 4"),
        (Problem::LocalMemory, "table[x[i] % 32]"),
        (Problem::AtomicCollisions, "atomicAdd"),
    ] {
        assert!(
            found.iter().any(|(own, line)| *own == problem && line.contains(code)),
            "{profile}"
        );
    }
    let read = record::read(&record::write(&profile)).unwrap();
    assert_eq!(
        (&read[0].lines, read[0].shape, &read[0].ptx),
        (&kernel.lines, kernel.shape, &kernel.ptx)
    );
    Ok(())
}

#[test]
fn a_librarys_function_counts_at_each_call() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    // So large an angle takes the long way.
    let (module, mut x) = (profiled::load(&device.ctx)?, device.upload(&[1e30; 96]));
    let before = instructions_executed();
    let profile =
        profile(&device.ctx, || unsafe { module.two_calls(&device.stream, threads(64), &mut x) })?;
    assert_eq!(profile.instructions(), instructions_executed() - before);
    let kernel = &profile.kernels[0];
    assert!(
        kernel.ptx.contains("call")
            && kernel.lines.keys().all(|place| place.file.ends_with("profiled.zig")),
        "{profile}"
    );
    let [first, second] =
        ["const first = @sin", "const second"].map(|code| at(kernel, code).float_operations);
    assert!(second > 0 && first == 2 * second, "{profile}");
    Ok(())
}

#[test]
#[ignore = "slow: nvcc compiles it"]
fn nvccs_headers_count_at_the_users_line() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    let source = r#"#include <mma.h>
        using namespace nvcuda::wmma;
        extern "C" __global__ void k(float *x) {
            __shared__ __align__(32) half tile[16 * 64];
            for (int i = threadIdx.x; i < 16 * 64; i += 32) tile[i] = x[i];
            __syncthreads();
            fragment<matrix_a, 16, 16, 16, half, row_major> a; fragment<matrix_b, 16, 16, 16, half, col_major> b;
            fragment<accumulator, 16, 16, 16, float> c; fill_fragment(c, 0);
            load_matrix_sync(a, tile, 64);
            load_matrix_sync(b, tile, 24);
            mma_sync(c, a, b, c);
            store_matrix_sync(x, c, 16, mem_row_major);
            atomicAdd(x + 1023, __shfl_xor_sync(~0u, c.x[0], 1));
        }"#;
    let kernel = device
        .ctx
        .load_module(Ptx::from_src(nvcc_with(source, &["-lineinfo"])))?
        .load_function("k")?;
    let (mut x, shape) = (
        device.zeros::<f32>(1024),
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (32, 1, 1), shared_mem_bytes: 0 },
    );
    let profile = profile(&device.ctx, || {
        Ok::<_, Error>(unsafe { device.stream.launch_builder(&kernel).arg(&mut x).launch(shape) }?)
    })?;
    let lines = &profile.kernels[0].lines;
    assert!(lines.keys().all(|place| place.file.ends_with("k.cu")), "{profile}");
    let line = |number| *lines.iter().find(|(place, _)| place.line == number).unwrap().1;
    assert_eq!(
        [line(9).bank_conflicts(), line(10).bank_conflicts(), line(10).shared_wavefronts()],
        [4 * 7, 0, 4]
    );
    assert_eq!([line(11).tensor_operations, line(12).global_store_sectors], [2 * 16 * 16 * 16, 32]);
    assert_eq!([line(13).atomic_collisions, line(13).sync_instructions], [31, 1]);
    assert_mentions(
        &profile,
        &["k.cu:9: bank conflicts", "8 wavefronts for each request; the ideal is 1."],
    );
    Ok(())
}

#[test]
fn variables_count_where_a_card_would_have_them() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    let (module, mut x) = (profiled::load(&device.ctx)?, device.zeros(32));
    let profile =
        profile(&device.ctx, || unsafe { module.tidy(&device.stream, threads(32), &mut x) })?;
    assert_eq!((profile.shared_store_requests(), profile.findings().len()), (2, 0), "{profile}");
    Ok(())
}

#[test]
fn idle_lanes_are_blamed_on_the_branch_that_leaves_them_idle() -> Outcome {
    let device = Device::new();
    emulator_only!(device);
    let (module, mut x, mut y) = (profiled::load(&device.ctx)?, device.zeros(32), device.zeros(32));
    let view = ViewMut::new(&mut y, [32])?;
    let profile = profile(&device.ctx, || unsafe {
        module.two_branches(&device.stream, threads(32), &mut x, view, 1000)
    })?;
    let (kernel, finding) = (&profile.kernels[0], &profile.findings()[0]);
    assert_eq!(
        (finding.problem, kernel.source_at(finding.place)),
        (Problem::Divergence, "if (i == 0) {")
    );
    // Nothing fills the rest of the array, and nothing is at a line of the library's.
    assert_eq!(profile.local_bytes(), (8 + 1) * 32 * 4, "{profile}");
    let mut lines = kernel.lines.keys();
    assert!(kernel.source_at(lines.next().unwrap()).contains("fn twoBranches"), "{profile}");
    Ok(())
}
