//! The folder through which `watch` hands new PTX to the program, which finds it by
//! `ZIGKERNEL_RELOAD`. Each file appears in one step.
//!
//! | File | Writer | Holds |
//! |---|---|---|
//! | `ID` | `watch` | An update's number and each image of that kernel file, with NULs between |
//! | `newest` | `watch` | The highest number so far |
//! | `ID.PID` | program | The last number that it has dealt with, a NUL, and what went wrong if anything |
//! | `used` | program | Nothing; it appears when new code is first used, and goes with the next update |
//! | `faulted` | program | Nothing; it appears when a kernel's fault has left the context unusable |
//! | `PID` | program | Nothing; it is locked while the process lives |
//!
//! An ID changes with the file's interface and with the tool that built it, so a program never sees
//! PTX that its launchers were not made for.

use std::fs::{self, File};

use camino::{Utf8Path, Utf8PathBuf};

use crate::module::Code;
use zigkernel_compiler::diagnostic::Result;
use zigkernel_compiler::files::write_atomically;

/// The side of the mailbox that `watch` uses.
pub struct Mailbox {
    folder: Utf8PathBuf,
    newest: u64,
}

/// One process's answer about one kernel file.
pub struct Answer {
    /// Whether the answer is about the latest update.
    pub is_current: bool,
    /// Empty if the process has taken the update.
    pub problem: String,
}

impl Mailbox {
    /// The environment variable that gives a program the folder's absolute path.
    pub const VARIABLE: &str = "ZIGKERNEL_RELOAD";

    /// A mailbox in `folder`, to which nothing has been posted yet.
    pub fn new(folder: &Utf8Path) -> Self {
        Self { folder: folder.to_owned(), newest: 0 }
    }

    /// Offers new code for these kernel files.
    pub fn post(&mut self, modules: &[&Code]) -> Result<()> {
        self.newest += 1;
        _ = fs::remove_file(self.folder.join("used"));
        let number = self.newest.to_string();
        for module in modules {
            let parts: Vec<_> =
                [&*number].into_iter().chain(module.images.iter().map(String::as_str)).collect();
            write_atomically(&self.folder.join(&module.id), parts.join("\0").as_bytes())?;
        }
        write_atomically(&self.folder.join("newest"), number.as_bytes())
    }

    /// Whether the code of the last update has been used.
    pub fn was_used(&self) -> bool {
        self.folder.join("used").exists()
    }

    /// Whether only a restart can make the program run kernels again.
    pub fn has_faulted(&self) -> bool {
        self.folder.join("faulted").exists()
    }

    /// The answer of each running process that has loaded the file.
    pub fn answers(&self, id: &str) -> Vec<Answer> {
        let answer = |entry: camino::Utf8DirEntry| {
            let process: u32 =
                entry.file_name().strip_prefix(id)?.strip_prefix('.')?.parse().ok()?;
            File::open(self.folder.join(process.to_string())).ok()?.try_lock().err()?;
            let text = fs::read_to_string(entry.path()).ok()?;
            let (number, problem) = text.split_once('\0')?;
            Some(Answer {
                is_current: number.parse() == Ok(self.newest),
                problem: problem.to_owned(),
            })
        };
        self.folder.read_dir_utf8().into_iter().flatten().flatten().filter_map(answer).collect()
    }
}
