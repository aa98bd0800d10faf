//! Builds the kernels in this folder with nvcc and Triton. They are known to be correct on GPUs, so
//! they test the emulator and serve as baselines for our own kernels.

#![cfg(unix)]

use std::ffi::{CString, c_char};
use std::path::Path;

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW, Symbol};
use xshell::{Shell, cmd};
use zigkernel_build::tool::{Cache, Installs, Nvidia, Session};

const SOURCES: &str = env!("CARGO_MANIFEST_DIR");

/// Why a peer's kernels cannot be built or loaded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A tool cannot be installed.
    #[error(transparent)]
    Install(#[from] zigkernel_build::tool::Error),
    /// A compiler has failed.
    #[error(transparent)]
    Compile(#[from] xshell::Error),
    /// There is no folder to build in.
    #[error(transparent)]
    Folder(#[from] std::io::Error),
    /// The library does not load, or lacks a function.
    #[error(transparent)]
    Link(#[from] libloading::Error),
    /// The driver refuses the PTX.
    #[error("the PTX does not load: error {0} of the driver")]
    Load(i32),
    /// Triton's script printed unexpected output.
    #[error("Triton's script did not print a launch shape followed by PTX")]
    Output,
}

/// Returns a build session that installs missing tools in the user's cache.
pub fn session() -> Result<Session<'static>, Error> {
    Ok(Session::new(Cache::of_user()?, Installs::Allowed, &|_| {}))
}

/// Returns the nvcc command line that compiles `NAME.cu` for sm_90a.
pub fn nvcc(name: &str) -> Result<Vec<String>, Error> {
    let (nvcc, cutlass) =
        (Nvidia::install(&session()?)?.nvcc, Nvidia::install_cutlass(&session()?)?);
    let flags = [
        "-std=c++17",
        "-DNDEBUG",
        "--expt-relaxed-constexpr",
        "-gencode=arch=compute_90a,code=compute_90a",
    ];
    let headers = ["include", "tools/util/include"].map(|folder| format!("-I{cutlass}/{folder}"));
    let words = [nvcc.into_string()].into_iter().chain(flags.map(String::from)).chain(headers);
    Ok(words.chain([format!("{SOURCES}/{name}.cu")]).collect())
}

/// A file of CUDA C++ with its host code, which launches its kernels through the process's driver.
pub struct Program {
    library: Library,
    /// The PTX of all the program's kernels.
    pub ptx: String,
}

impl Program {
    /// Builds `NAME.cu` with these further `flags`, and loads it in the current context.
    pub fn build(name: &str, flags: &[&str]) -> Result<Self, Error> {
        let folder = tempfile::tempdir()?;
        Self::compile(name, flags, folder.path())?;
        Self::open(name, folder.path())
    }

    /// Writes `NAME.so` and `NAME.ptx` to `folder`.
    pub fn compile(name: &str, flags: &[&str], folder: &Path) -> Result<(), Error> {
        let (shell, work, nvcc) = (Shell::new()?, tempfile::tempdir()?, nvcc(name)?);
        let folder = std::path::absolute(folder)?;
        shell.change_dir(work.path());
        let (nvcc, arguments) = (&nvcc[0], &nvcc[1..]);
        let linking =
            ["-shared", "-Xcompiler=-fPIC", "-cudart=none", "-cudadevrt=none", "--no-device-link"];
        cmd!(
            shell,
            "{nvcc} {arguments...} {flags...} {linking...} {SOURCES}/runtime.cpp --keep -o {name}.so"
        )
        .quiet()
        .run()?;
        for extension in ["so", "ptx"] {
            shell.copy_file(format!("{name}.{extension}"), &folder)?;
        }
        Ok(())
    }

    /// Loads what [`compile`](Self::compile) has written, in the current context.
    pub fn open(name: &str, folder: &Path) -> Result<Self, Error> {
        let ptx = std::fs::read_to_string(folder.join(format!("{name}.ptx")))?;

        // SAFETY: the driver is loaded already, and this only makes its symbols visible. The
        // library is ours.
        let library = unsafe {
            Library::open(Some("libcuda.so"), RTLD_NOW | RTLD_GLOBAL)?.into_raw();
            Library::new(folder.join(format!("{name}.so")))?
        };
        let text = CString::new(ptx.as_str()).map_err(std::io::Error::from)?;
        // SAFETY: `runtime.cpp` defines `load` with this type.
        match unsafe { library.get::<extern "C" fn(*const c_char) -> i32>("load") }?(text.as_ptr())
        {
            0 => Ok(Self { library, ptx }),
            status => Err(Error::Load(status)),
        }
    }

    /// Looks up one of the program's `extern "C"` functions.
    ///
    /// # Safety
    ///
    /// `F` must be that function's type, and the program must outlive the result.
    pub unsafe fn function<F>(&self, name: &str) -> Result<Symbol<F>, Error> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.library.get(name) }?)
    }
}

/// The type of each function in `cutlass.cu`: A, B and D, then M, N and K, and the multiprocessors
/// to use.
pub type Gemm = extern "C" fn(u64, u64, u64, i32, i32, i32, i32) -> i32;

/// The type of each function in `cub_twins.cu`: scratch memory and its size, two inputs, two
/// outputs and a length.
pub type Algorithm = extern "C" fn(u64, &mut usize, u64, u64, u64, u64, i32) -> i32;

/// A kernel that Triton has compiled.
pub struct Matmul {
    /// The number of threads per block.
    pub threads: u32,
    /// The bytes of dynamic shared memory per block.
    pub shared_bytes: u32,
    /// The PTX, for sm_90a.
    pub ptx: String,
}

impl Matmul {
    /// Compiles the kernel `name` of `triton_matmul.py` for an `element` type such as `fp16`.
    pub fn build(name: &str, element: &str) -> Result<Self, Error> {
        let (shell, cache) = (Shell::new()?, tempfile::tempdir()?);
        shell.set_var("PYTHONPATH", Nvidia::install_triton(&session()?)?);
        shell.set_var("TRITON_CACHE_DIR", cache.path());
        shell.set_var("TRITON_DEFAULT_FP_FUSION", "1");
        let output = cmd!(shell, "python3 {SOURCES}/triton_matmul.py {name} {element}").read()?;
        let parse = || {
            let (shape, ptx) = output.split_once('\n')?;
            let (threads, bytes) = shape.split_once(' ')?;
            Some(Self {
                threads: threads.parse().ok()?,
                shared_bytes: bytes.parse().ok()?,
                ptx: ptx.to_owned(),
            })
        };
        parse().ok_or(Error::Output)
    }
}
