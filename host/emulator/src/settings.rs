//! The emulator's settings, read from environment variables once when it is installed.

use std::path::PathBuf;
use std::sync::OnceLock;

use zigkernel_profile::record::FOLDER_VARIABLE;
use zigkernel_ptx::Arch;

use crate::check::Selection;

/// An environment variable with an invalid value.
pub(crate) struct BadSetting {
    pub(crate) variable: &'static str,
    pub(crate) value: String,
    pub(crate) expected: &'static str,
}

pub(crate) struct Settings {
    /// The GPUs that the emulator presents.
    pub(crate) devices: Vec<Arch>,
    /// The instructions after which a thread counts as endless.
    pub(crate) steps: u64,
    /// The host threads over which a launch's blocks are spread. They stand for multiprocessors.
    pub(crate) threads: u32,
    /// The CUDA release whose driver the emulator presents.
    pub(crate) driver: (u32, u32),
    /// Whether queued work runs only when something waits for it.
    pub(crate) defers: bool,
    pub(crate) checks: Selection,
    /// Where the profile of all launches goes, if one is wanted.
    pub(crate) profile_folder: Option<PathBuf>,
    /// The names of the kernels to check, in which `*` stands for any text.
    checked_kernels: Vec<String>,
}

impl Settings {
    pub(crate) fn checks_for(&self, kernel: &str) -> Selection {
        let is_named = self.checked_kernels.iter().any(|pattern| matches(pattern, kernel));
        if is_named { self.checks } else { Selection::default() }
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((before, after)) = pattern.split_once('*') else { return pattern == name };
    let Some(rest) = name.strip_prefix(before) else { return false };
    (0..=rest.len()).filter_map(|start| rest.get(start..)).any(|end| matches(after, end))
}

static SETTINGS: OnceLock<Settings> = OnceLock::new();

pub(crate) fn get() -> &'static Settings {
    SETTINGS.get().expect("no driver call arrives before `install`")
}

pub(crate) fn read() -> Result<(), BadSetting> {
    let expected = "sm_70 or a later architecture, or to several with commas between them";
    let devices = variable("ZIGKERNEL_EMULATOR_ARCH", expected, |text| {
        let device = |name: &str| {
            let (major, minor) = name.trim().parse::<Arch>().ok()?.capability();
            (major >= 7).then_some(Arch::new(major, minor))
        };
        text.split(',').map(device).collect()
    })?;
    let steps = variable("ZIGKERNEL_EMULATOR_STEPS", "a number of instructions above 0", |text| {
        text.replace('_', "").parse().ok().filter(|&steps| steps > 0)
    })?;
    let threads = variable("ZIGKERNEL_EMULATOR_THREADS", "a number from 1 to 1024", |text| {
        text.parse().ok().filter(|threads| (1..=1024).contains(threads))
    })?;
    let expected = "a release of CUDA from 11.4 on, such as 12.4";
    let driver = variable("ZIGKERNEL_EMULATOR_DRIVER", expected, |text| {
        let (major, minor) = text.trim().split_once('.')?;
        let release = (major.parse().ok()?, minor.parse().ok()?);
        (((11, 4)..(100, 0)).contains(&release) && release.1 < 100).then_some(release)
    })?;
    let defers = variable("ZIGKERNEL_EMULATOR_DEFER", "1 or 0", |text| match text {
        "1" => Some(true),
        "0" => Some(false),
        _ => None,
    })?;
    let expected = "`race`, `init`, `all` or `nan`, or to several with commas between them";
    let checks = variable("ZIGKERNEL_CHECK", expected, |text| {
        text.split(',').try_fold(Selection::default(), |checks, name| match name.trim() {
            "race" => Some(Selection { race: true, ..checks }),
            "init" => Some(Selection { init: true, ..checks }),
            "all" => Some(Selection { race: true, init: true, ..checks }),
            "nan" => Some(Selection { nan: true, ..checks }),
            _ => None,
        })
    })?;
    let expected =
        "the names of kernels with commas between them, in which `*` stands for any text";
    let checked_kernels = variable("ZIGKERNEL_CHECK_KERNELS", expected, |text| {
        let is_name = |name: &&str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_$*".contains(c))
        };
        text.split(',').map(|name| Some(name.trim()).filter(is_name).map(str::to_owned)).collect()
    })?;
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    SETTINGS.get_or_init(|| Settings {
        devices: devices.unwrap_or(vec![Arch::new(9, 0)]),
        steps: steps.unwrap_or(100_000_000),
        threads: threads.unwrap_or_else(cores),
        driver: driver.unwrap_or((13, 0)),
        defers: defers.unwrap_or(false),
        checks: checks.unwrap_or_default(),
        profile_folder: std::env::var_os(FOLDER_VARIABLE)
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from),
        checked_kernels: checked_kernels.unwrap_or(vec!["*".to_owned()]),
    });
    Ok(())
}

fn variable<T>(
    variable: &'static str,
    expected: &'static str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, BadSetting> {
    let Some(value) = std::env::var_os(variable).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    let value = value.to_string_lossy().into_owned();
    parse(&value).map(Some).ok_or(BadSetting { variable, value, expected })
}
