//! Machine code for `cubin = true`, so that a program starts without the driver's JIT compiler.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use zigkernel_compiler::diagnostic::{Diagnostic, Error, Result};
use zigkernel_compiler::{Image, Key};

use crate::config::Config;
use crate::module::{Cubin, KernelModule};
use crate::session::{Installs, Session};
use crate::toolchain::Nvidia;
use crate::{jobs, ptxas};

/// Assembles each image of the files that ask for it.
pub fn add(session: &Session<'_>, config: &Config, modules: &mut [KernelModule]) -> Result<()> {
    let is_wanted =
        |module: &&mut KernelModule| module.kernel_count() > 0 && config.wants_cubin(&module.path);
    let wanted = Vec::from_iter(modules.iter_mut().filter(is_wanted));
    if wanted.is_empty() {
        return Ok(());
    }
    let assembler = Assembler::find(session)?;
    let assemble = |module: &KernelModule| {
        Error::gather(
            module.images.iter().map(|image| assembler.assemble(session, config, module, image)),
        )
    };
    let assembled = Error::gather(jobs::map(session, &wanted, |module| assemble(module)))?;
    for (module, cubins) in wanted.into_iter().zip(assembled) {
        module.cubins = cubins;
    }
    Ok(())
}

/// The ptxas that makes the cubins.
pub struct Assembler {
    /// The program.
    pub path: Utf8PathBuf,
    /// All that `--version` prints.
    version: String,
    /// The major version of its CUDA release.
    pub cuda: u32,
}

impl Assembler {
    /// Finds ptxas, and installs it if it is missing and the session allows that.
    pub fn find(session: &Session<'_>) -> Result<Self> {
        let missing = |help| {
            let message = "`cubin = true` needs NVIDIA's ptxas, and none was found";
            Err(Diagnostic::error(message).help(help).into())
        };
        match (Nvidia::find_ptxas(session)?, session.installs) {
            (Some(path), _) => Self::examine(session, &path),
            (None, Installs::Allowed) => Self::examine(session, &Nvidia::install(session)?.ptxas),
            (None, Installs::Offline) => missing(
                "run the command again without `--offline` to download it, or set ZIGKERNEL_PTXAS to a ptxas",
            ),
            (None, Installs::NotAsked) => missing(
                "run `cargo zigkernel setup --nvidia`, or set ZIGKERNEL_PTXAS to a ptxas, or set ZIGKERNEL_INSTALL=1 to let the build download it",
            ),
        }
    }

    fn examine(session: &Session<'_>, path: &Utf8Path) -> Result<Self> {
        let mut command = Command::new(path);
        command.arg("--version");
        let version = String::from_utf8_lossy(&session.run(command)?.stdout).into_owned();
        let major = version
            .split_once("release ")
            .and_then(|(_, release)| release.split('.').next()?.parse().ok());
        let cuda = major.ok_or_else(|| {
            Diagnostic::error(format!("`{path} --version` names no CUDA release"))
                .help("set ZIGKERNEL_PTXAS to NVIDIA's ptxas")
        })?;
        Ok(Self { path: path.to_owned(), version, cuda })
    }

    fn assemble(
        &self,
        session: &Session<'_>,
        config: &Config,
        module: &KernelModule,
        image: &Image,
    ) -> Result<Cubin> {
        let key = Key::of(("cubin", &self.version, &image.arch, &image.ptx));
        let bytes = match session.cache.get(key) {
            Some(bytes) => bytes,
            None => ptxas::machine_code(session, &self.path, config, module, image)
                .inspect(|bytes| session.cache.put(key, bytes))?,
        };
        Ok(Cubin { arch: image.arch.clone(), cuda: self.cuda, bytes })
    }
}
