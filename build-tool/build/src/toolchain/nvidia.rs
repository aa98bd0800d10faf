//! NVIDIA's assembler and compiler. `cubin = true`, `check` and our tests use them.

use camino::Utf8PathBuf;

use super::pins::{CUTLASS, DISASSEMBLER, NVIDIA, TRITON};
use super::programs::{chosen_by, executable, on_path};
use crate::session::Session;
use zigkernel_compiler::diagnostic::Result;

pub(crate) const PTXAS_VARIABLE: &str = "ZIGKERNEL_PTXAS";

/// The pinned NVIDIA tools.
#[derive(Clone, Debug)]
pub struct Nvidia {
    /// The assembler.
    pub ptxas: Utf8PathBuf,
    /// The CUDA C++ compiler.
    pub nvcc: Utf8PathBuf,
}

impl Nvidia {
    /// Installs the tools, unless they are already installed.
    pub fn install(session: &Session<'_>) -> Result<Self> {
        Ok(Self::beside(NVIDIA.install(session)?))
    }

    /// Installs nvdisasm, unless that has been done.
    pub fn install_disassembler(session: &Session<'_>) -> Result<Utf8PathBuf> {
        DISASSEMBLER.install(session)
    }

    /// Installs CUTLASS, unless that has been done, and gives the folder that has its `include`.
    pub fn install_cutlass(session: &Session<'_>) -> Result<Utf8PathBuf> {
        CUTLASS.install(session)?;
        Ok(session.cache.tools().join(CUTLASS.folder).join("cutlass_library/source"))
    }

    /// Installs Triton, unless that has been done, and gives the folder for `PYTHONPATH`.
    pub fn install_triton(session: &Session<'_>) -> Result<Utf8PathBuf> {
        TRITON.install(session)?;
        Ok(session.cache.tools().join(TRITON.folder))
    }

    fn installed(session: &Session<'_>) -> Option<Self> {
        Some(Self::beside(NVIDIA.program_in(&session.cache))).filter(|tools| tools.ptxas.is_file())
    }

    fn beside(ptxas: Utf8PathBuf) -> Self {
        Self { nvcc: ptxas.with_file_name(executable("nvcc")), ptxas }
    }

    /// `ZIGKERNEL_PTXAS`, or else our own ptxas, or else the one on `PATH`.
    pub fn find_ptxas(session: &Session<'_>) -> Result<Option<Utf8PathBuf>> {
        let found = || {
            Self::installed(session).map(|tools| tools.ptxas).or_else(|| on_path("ptxas").next())
        };
        chosen_by(PTXAS_VARIABLE).map_or_else(|| Ok(found()), |chosen| chosen.map(Some))
    }
}
