//! The archive beside this program. `xtask/src/ship.rs` writes it, and describes its layout.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// The archive, unpacked into a temporary folder that is deleted on drop.
pub(crate) struct Contents(TempDir);

/// One test of one test program.
pub(crate) struct Test {
    /// The package that it tests.
    pub(crate) package: String,
    /// The program's file name.
    pub(crate) program: String,
    pub(crate) name: String,
}

impl Contents {
    pub(crate) fn unpack(pack: &Path) -> Result<Self> {
        let archive = pack.join("contents.tar.zst");
        let file = File::open(&archive).with_context(|| {
            format!("cannot read {} (copy all that `cargo xtask ship` made)", archive.display())
        })?;
        let advice = "set TMPDIR to a folder with 1 GB to spare";
        let folder = TempDir::with_prefix("zigkernel-pack-")
            .with_context(|| format!("cannot make a temporary folder ({advice})"))?;
        let unpack = || tar::Archive::new(zstd::Decoder::new(file)?).unpack(&folder);
        unpack().with_context(|| {
            format!("cannot unpack {} (copy the pack again, or {advice})", archive.display())
        })?;
        Ok(Self(folder))
    }

    pub(crate) fn tests(&self) -> Result<Vec<Test>> {
        let list = fs::read_to_string(self.0.path().join("tests.txt"))?;
        let parse = |line: &str| match Vec::from_iter(line.split(' '))[..] {
            [package, program, name] => {
                Ok(Test { package: package.into(), program: program.into(), name: name.into() })
            }
            _ => anyhow::bail!("the pack's list of tests has the line `{line}`"),
        };
        list.lines().map(parse).collect()
    }

    /// The commit from which the pack was made.
    pub(crate) fn commit(&self) -> io::Result<String> {
        fs::read_to_string(self.0.path().join("commit.txt"))
    }

    pub(crate) fn test_program(&self, name: &str) -> PathBuf {
        self.0.path().join("tests").join(name)
    }

    pub(crate) fn binary(&self, name: &str) -> PathBuf {
        self.0.path().join("bin").join(name)
    }

    /// Returns the `CARGO_BIN_EXE_*` variables, through which Cargo tells a test where its
    /// package's binaries are.
    pub(crate) fn binary_variables(&self) -> io::Result<Vec<(String, PathBuf)>> {
        let variable = |entry: fs::DirEntry| {
            (format!("CARGO_BIN_EXE_{}", entry.file_name().display()), entry.path())
        };
        fs::read_dir(self.0.path().join("bin"))?.map(|entry| entry.map(variable)).collect()
    }

    pub(crate) fn scratch(&self) -> io::Result<TempDir> {
        TempDir::new_in(&self.0)
    }
}
