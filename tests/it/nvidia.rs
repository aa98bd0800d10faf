//! Our output against NVIDIA's assembler, and NVIDIA's compiler against our emulator.

use std::process::Command;

use camino::Utf8Path;
use zigkernel::cudarc::driver::{LaunchConfig, PushKernelArg};
use zigkernel::cudarc::nvrtc::Ptx;
use zigkernel_build::tool::{Config, Library, assemble, build_package};

use crate::recording::recorded_text;
use crate::support::{Device, Outcome, nvidia, session};

#[test]
fn ptxas_accepts_every_kernel_in_the_repository() {
    let repository = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let examples = repository
        .join("examples")
        .read_dir_utf8()
        .unwrap()
        .map(|entry| entry.unwrap().into_path());
    let session = session();
    for package in
        examples.chain(["tests", "benchmark/hopper"].map(|package| repository.join(package)))
    {
        let mut config = Config::read(&package.join("Cargo.toml")).unwrap();
        if package.ends_with("own-types") {
            config.libraries.push(Library {
                crate_name: "zigkernel_algorithms".to_owned(),
                config: Config::read(&repository.join("host/algorithms/Cargo.toml")).unwrap(),
            });
        }
        let modules = build_package(&session, &config).result.unwrap();
        let images = assemble(&session, &nvidia().ptxas, &config, &modules);
        for image in images.unwrap_or_else(|error| panic!("{error}")) {
            assert_eq!(image.warnings, []);
        }

        for image in modules.iter().flat_map(|module| &module.images) {
            assert!(
                image.ptx.contains(&format!(".target {}\n", image.arch)),
                "`debug` turns ptxas's optimiser off"
            );
            let mut files =
                image.ptx.lines().filter(|line| line.trim().starts_with(".file")).peekable();
            assert!(
                files.peek().is_some()
                    && files.all(|line| !line.contains("\"/") && line.ends_with(".zig\""))
            );
        }
    }
}

/// The PTX that nvcc makes of `source`.
pub(crate) fn nvcc(source: &str) -> String {
    nvcc_with(source, &[])
}

pub(crate) fn nvcc_with(source: &str, flags: &[&str]) -> String {
    recorded_text(("nvcc", (flags.join(" "), source)), || {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("k.cu"), source).unwrap();
        let mut command = Command::new(&nvidia().nvcc);
        let output = command
            .current_dir(&folder)
            .args(["-ptx", "-arch=sm_80", "k.cu"])
            .args(flags)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        std::fs::read_to_string(folder.path().join("k.ptx")).unwrap()
    })
}

#[test]
fn plain_cudarc_runs_what_nvcc_compiles() -> Outcome {
    let ptx = nvcc(
        r#"extern "C" __global__ void reverse(int *values) {
            __shared__ int tile[100];
            tile[threadIdx.x] = values[threadIdx.x];
            __syncthreads();
            values[threadIdx.x] = tile[99 - threadIdx.x];
        }"#,
    );
    let device = Device::new();
    let kernel = device.ctx.load_module(Ptx::from_src(ptx))?.load_function("reverse")?;
    let mut values = device.upload(&Vec::from_iter(0..100));
    let config = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (100, 1, 1), shared_mem_bytes: 0 };
    unsafe { device.stream.launch_builder(&kernel).arg(&mut values).launch(config)? };
    assert_eq!(device.read(&values), Vec::from_iter((0..100).rev()));
    Ok(())
}
