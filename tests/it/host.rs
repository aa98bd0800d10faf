//! Compiles references for the host, and loads them.

use std::fs;
use std::process::Command;

use libloading::Library;

use crate::recording::recorded;
use crate::support::{folder, session};

#[derive(Clone, Copy, Debug)]
pub(crate) enum HostBackend {
    Zig,
    Llvm,
}

#[track_caller]
pub(crate) fn host_library(source: &str) -> Library {
    try_host_library(source, HostBackend::Llvm).unwrap_or_else(|error| panic!("{error}"))
}

/// Zig compiled for the host. It is unoptimised, so that a mistake of the optimiser's is not made on
/// both sides.
pub(crate) fn try_host_library(source: &str, backend: HostBackend) -> Result<Library, String> {
    let library = concat!(
        "-Mzcuda_kernel=",
        env!("CARGO_MANIFEST_DIR"),
        "/../zig-kernels/zcuda_kernel/root.zig"
    );
    let (name, flag) = match backend {
        HostBackend::Zig => ("own.zig", "-fno-llvm"),
        HostBackend::Llvm => ("host.zig", "-fllvm"),
    };
    shared_library(name, source, || {
        let mut command = Command::new(&session().zig().unwrap().path);
        // Not for this very CPU, since it may be shipped.
        command.args(
            "build-lib -dynamic -mcpu baseline -ODebug -fstrip -femit-bin=host.so".split(' '),
        );
        command.args([flag, "--dep", "zcuda_kernel", &format!("-Mroot={name}"), library]);
        command.args(session().cache.zig_flags());
        command
    })
}

/// `compiler` makes `host.so` of the file `name`, which holds `source`.
pub(crate) fn shared_library(
    name: &str,
    source: &str,
    compiler: impl FnOnce() -> Command,
) -> Result<Library, String> {
    const FAILED: &[u8] = b"failed: ";
    let (_guard, folder) = folder();
    let bytes = recorded((name, source), || {
        fs::write(folder.join(name), source).unwrap();
        let output = compiler().current_dir(&folder).output().unwrap();
        match output.status.success() {
            true => fs::read(folder.join("host.so")).unwrap(),
            false => [FAILED, &output.stderr].concat(),
        }
    });
    if bytes.starts_with(FAILED) {
        return Err(String::from_utf8_lossy(&bytes).into_owned());
    }
    fs::write(folder.join("loaded.so"), bytes).unwrap();
    // SAFETY: it is made from a test's own source, which runs nothing when it is loaded.
    unsafe { Library::new(folder.join("loaded.so").as_str()) }.map_err(|error| format!("{error:?}"))
}
