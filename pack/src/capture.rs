//! A test's launches and their outcomes, saved in a folder for replay.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Launch, Outcome};

/// The environment variable that names the folder in which a test saves its launches.
pub const CAPTURE_VARIABLE: &str = "ZIGKERNEL_TESTS_CAPTURE";

/// The 64-bit words per thread, in the layouts that have one row per thread.
pub const ROW_WORDS: usize = 8;

/// A launch on the emulator.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Capture {
    /// What the launch tests, such as the text of an instruction.
    pub label: String,
    /// The kernel and its arguments.
    pub launch: Launch,
    /// Which words of the buffer are results.
    pub layout: Layout,
    /// How the launch ended on the emulator.
    pub outcome: Outcome,
}

/// Which words of a buffer are results. The others may hold addresses, which differ on a card.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Layout {
    /// In each thread's row, word 0 is the result of one instruction on words 1 to 4.
    Instruction {
        /// How many low bits of each operand word the instruction reads.
        operand_bits: [u32; 4],
    },
    /// Word 0 of each thread's row.
    FirstWords,
    /// Every word.
    AllWords,
}

impl Capture {
    /// Adds a capture to the folder that [`CAPTURE_VARIABLE`] names, if it is set.
    pub fn keep_if_asked(capture: impl FnOnce() -> Self) -> io::Result<()> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let Some(folder) = std::env::var_os(CAPTURE_VARIABLE) else { return Ok(()) };
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        store(&Path::new(&folder).join(format!("{number:06}.capture")), &capture())
    }

    /// The captures in `folder`, in the order of their launches.
    pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "capture") {
                files.push(path);
            }
        }
        files.sort();
        Ok(files)
    }
}

/// Writes a capture or an outcome, compressed: one test's files could otherwise take 200 MB.
pub fn store(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
    zstd::stream::copy_encode(&bytes[..], File::create(path)?, 1)
}

/// Reads what [`store`] wrote.
pub fn load<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    postcard::from_bytes(&zstd::decode_all(File::open(path)?)?).map_err(io::Error::other)
}
