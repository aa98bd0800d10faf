//! Keeps the profile of the whole process in a file, for `cargo zigkernel profile`.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use zigkernel_profile::{Profile, record};

use super::recorder::Recorder;
use crate::lock::lock;

/// How often the file is written. A program that is killed loses only the launches since then.
const INTERVAL: Duration = Duration::from_millis(250);

/// Receives every launch of a process that is being profiled.
pub(crate) static OF_PROCESS: LazyLock<Recorder> = LazyLock::new(Recorder::default);

static EXPORT: OnceLock<Mutex<Export>> = OnceLock::new();

struct Export {
    path: PathBuf,
    profile: Profile,
    has_failed: bool,
}

/// The first call starts a thread that periodically writes the file if launches have ended. The
/// file is also written when the process exits.
pub(crate) fn start_exporting(folder: &Path) {
    EXPORT.get_or_init(|| {
        // SAFETY: the function is there for as long as this code is.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        unsafe {
            libc::atexit(export)
        };
        // If the thread cannot be spawned, only the write at exit remains.
        _ = thread::Builder::new().name("zigkernel profile".to_owned()).spawn(export_at_intervals);
        // The time distinguishes processes that had the same ID, and sorts their files.
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = folder.join(format!("{time}-{}.{}", std::process::id(), record::EXTENSION));
        Mutex::new(Export { path, profile: Profile::default(), has_failed: false })
    });
}

fn export_at_intervals() {
    let mut spent = Duration::ZERO;
    loop {
        // Back off for a large profile, so that writing it takes only a small share of the time.
        thread::sleep(INTERVAL.max(10 * spent));
        let start = Instant::now();
        export();
        spent = start.elapsed();
    }
}

extern "C" fn export() {
    let Some(export) = EXPORT.get() else { return };
    let Export { path, profile, has_failed } = &mut *lock(export);
    if !OF_PROCESS.move_into(profile) {
        return;
    }
    let partial = path.with_extension("partial");
    if let Err(error) =
        fs::write(&partial, record::write(profile)).and_then(|()| fs::rename(&partial, &path))
        && !std::mem::replace(has_failed, true)
    {
        eprintln!(
            "zigkernel emulator: cannot write {}: {error}; set {} to a folder",
            path.display(),
            record::FOLDER_VARIABLE
        );
    }
}
