//! Compiles Zig while a test runs, with any settings, and launches it through plain cudarc.

use std::process::Command;
use std::sync::Arc;

use bytemuck::Pod;
use camino::{Utf8Path, Utf8PathBuf};
use libloading::Library;
use tempfile::TempDir;
use zigkernel::cudarc::driver::{CudaModule, CudaSlice, LaunchConfig, PushKernelArg};
use zigkernel::cudarc::nvrtc::Ptx;
use zigkernel_build::tool::{Config, Float, Optimize, build_file, parse_arch};

use crate::recording::{recorded, recorded_result, recorded_text};
use crate::support::{Device, is_thorough, nvidia, session};

pub(crate) const MODES: [Optimize; 3] = [Optimize::Fast, Optimize::Safe, Optimize::Small];

/// For a test with many kernels, which tries the other modes only among the slow tests.
pub(crate) fn modes_to_try() -> &'static [Optimize] {
    if is_thorough() { &MODES } else { &MODES[..1] }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) arch: &'static str,
    pub(crate) optimize: Optimize,
    pub(crate) float: Float,
}

pub(crate) const DEFAULT: Settings =
    Settings { arch: "sm_80", optimize: Optimize::Fast, float: Float::Fused };

pub(crate) fn folder() -> (TempDir, Utf8PathBuf) {
    let guard = TempDir::new().unwrap();
    let path = Utf8Path::from_path(guard.path()).unwrap().to_owned();
    (guard, path)
}

impl Settings {
    /// The PTX of a file in the repository, or the errors as a user sees them.
    pub(crate) fn try_file(self, path: &Utf8Path) -> Result<String, String> {
        recorded_result((format!("{self:?}"), path), || self.compile(path))
    }

    /// The source is `k.zig`.
    pub(crate) fn try_source(self, source: &str) -> Result<String, String> {
        recorded_result((format!("{self:?}"), source), || {
            let (_guard, folder) = folder();
            std::fs::write(folder.join("k.zig"), source).unwrap();
            self.compile(&folder.join("k.zig"))
        })
    }

    fn compile(self, path: &Utf8Path) -> Result<String, String> {
        let mut config = Config::standalone(path.parent().unwrap()).unwrap();
        config.forced.arch = Some(vec![parse_arch(self.arch).unwrap()]);
        (config.forced.optimize, config.forced.float) = (Some(self.optimize), Some(self.float));
        let module =
            build_file(&session(), &config, path).result.map_err(|error| error.to_string())?;
        Ok(module.images[0].ptx.clone())
    }

    #[track_caller]
    pub(crate) fn load(self, source: &str) -> Program {
        Program::new(self.try_source(source).unwrap_or_else(|error| panic!("{self:?}\n{error}")))
    }
}

/// Zig compiled for the host. It is unoptimised, so that a mistake of the optimiser's is not made on
/// both sides.
pub(crate) fn host_library(source: &str) -> Library {
    let library = concat!(
        "-Mzcuda_kernel=",
        env!("CARGO_MANIFEST_DIR"),
        "/../zig-kernels/zcuda_kernel/root.zig"
    );
    shared_library("host.zig", source, || {
        let mut command = Command::new(&session().zig().unwrap().path);
        // Not for this very CPU, since it may be shipped.
        command.args(
            "build-lib -dynamic -mcpu baseline -ODebug -fllvm -fstrip -femit-bin=host.so"
                .split(' '),
        );
        command.args(["--dep", "zcuda_kernel", "-Mroot=host.zig", library]);
        command.args(session().cache.zig_flags());
        command
    })
}

/// `compiler` makes `host.so` of the file `name`, which holds `source`.
pub(crate) fn shared_library(
    name: &str,
    source: &str,
    compiler: impl FnOnce() -> Command,
) -> Library {
    let (_guard, folder) = folder();
    let bytes = recorded((name, source), || {
        std::fs::write(folder.join(name), source).unwrap();
        let output = compiler().current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        std::fs::read(folder.join("host.so")).unwrap()
    });
    std::fs::write(folder.join("loaded.so"), bytes).unwrap();
    unsafe { Library::new(folder.join("loaded.so").as_str()) }.unwrap()
}

/// What ptxas has against `ptx`, if anything.
pub(crate) fn ptxas_objection(ptx: &str) -> Option<String> {
    let arch = ptx.lines().find_map(|line| line.strip_prefix(".target ")).unwrap();
    Some(ptxas(ptx, &[&format!("-arch={arch}"), "-O1"])).filter(|said| !said.is_empty())
}

/// What it prints, and a word if it fails.
pub(crate) fn ptxas(ptx: &str, flags: &[&str]) -> String {
    recorded_text((flags, ptx), || {
        let (_guard, folder) = folder();
        std::fs::write(folder.join("k.ptx"), ptx).unwrap();
        let output = Command::new(&nvidia().ptxas)
            .current_dir(&folder)
            .args(flags)
            .arg("k.ptx")
            .output()
            .unwrap();
        String::from_utf8(output.stderr).unwrap()
            + if output.status.success() { "" } else { "FAILED" }
    })
}

/// PTX on the device. Among the slow tests, ptxas must accept it first.
pub(crate) struct Program {
    pub(crate) ptx: String,
    pub(crate) device: Device,
    pub(crate) module: Arc<CudaModule>,
}

pub(crate) enum Argument<'a> {
    /// Its bytes, of which the driver reads as many as the parameter has.
    Value(u128),
    /// It is copied to the device and back, and also serves as a slice of this many elements.
    Buffer(&'a mut [u8], usize),
}

pub(crate) fn value(value: impl Into<u128>) -> Argument<'static> {
    Argument::Value(value.into())
}

pub(crate) fn buffer<T: Pod>(values: &mut [T]) -> Argument<'_> {
    let len = values.len();
    Argument::Buffer(bytemuck::cast_slice_mut(values), len)
}

impl Program {
    #[track_caller]
    pub(crate) fn new(ptx: String) -> Self {
        if is_thorough() {
            assert_eq!(ptxas_objection(&ptx), None);
        }
        let device = Device::new();
        let module = device
            .ctx
            .load_module(Ptx::from_src(&ptx))
            .unwrap_or_else(|error| panic!("{error:?}\n{ptx}"));
        Self { ptx, device, module }
    }

    /// In blocks of at most 256 threads, with 1 KiB of dynamic shared memory.
    #[track_caller]
    pub(crate) fn run<const N: usize>(
        &self,
        kernel: &str,
        threads: usize,
        arguments: [Argument<'_>; N],
    ) {
        let (stream, function) = (&self.device.stream, self.module.load_function(kernel).unwrap());
        let copies: [Option<CudaSlice<u8>>; N] =
            arguments.each_ref().map(|argument| match argument {
                Argument::Buffer(bytes, _) => Some(self.device.upload(bytes)),
                Argument::Value(_) => None,
            });
        let words: Vec<u128> = (arguments.iter().zip(&copies))
            .map(|pair| match pair {
                (Argument::Buffer(_, len), Some(copy)) => {
                    (*len as u128) << 64
                        | u128::from(
                            zigkernel::cudarc::driver::DevicePtr::device_ptr(copy, stream).0,
                        )
                }
                (Argument::Value(value), _) => *value,
                _ => unreachable!(),
            })
            .collect();
        let mut builder = stream.launch_builder(&function);
        words.iter().for_each(|word| _ = builder.arg(word));
        let block = threads.min(256);
        assert!(threads.is_multiple_of(block));
        let config = LaunchConfig {
            grid_dim: ((threads / block) as u32, 1, 1),
            block_dim: (block as u32, 1, 1),
            shared_mem_bytes: 1024,
        };
        unsafe { builder.launch(config) }.unwrap();
        for (argument, copy) in arguments.into_iter().zip(copies) {
            if let (Argument::Buffer(bytes, _), Some(copy)) = (argument, copy) {
                bytes.copy_from_slice(&self.device.read(&copy));
            }
        }
    }

    /// Runs `k` with a thread for each element of its one buffer, and gives what is then in it.
    #[track_caller]
    pub(crate) fn map<T: Pod, const N: usize>(&self, mut values: [T; N]) -> [T; N] {
        self.run("k", N, [buffer(&mut values)]);
        values
    }

    /// How often the PTX has `text`.
    pub(crate) fn count(&self, text: &str) -> usize {
        self.ptx.matches(text).count()
    }
}
