//! What the environment asks of the emulator, read once when it is installed.

use std::borrow::Cow;
use std::sync::OnceLock;

use zigkernel_ptx::Arch;

use crate::InstallError;

pub(crate) struct Settings {
    /// The GPUs that the emulator presents.
    pub(crate) devices: Cow<'static, [Arch]>,
    /// The instructions after which a thread counts as endless.
    pub(crate) steps: u64,
    /// The host threads over which a launch's blocks are spread; `None` for one on each core.
    pub(crate) threads: Option<u32>,
    pub(crate) checks_races: bool,
    pub(crate) checks_init: bool,
}

static DEFAULT: Settings = Settings {
    devices: Cow::Borrowed(&[Arch::new(9, 0)]),
    steps: 100_000_000,
    threads: None,
    checks_races: false,
    checks_init: false,
};

static SETTINGS: OnceLock<Settings> = OnceLock::new();

pub(crate) fn get() -> &'static Settings {
    SETTINGS.get().unwrap_or(&DEFAULT)
}

pub(crate) fn read() -> Result<(), InstallError> {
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
    let checks = variable("ZIGKERNEL_CHECK", "`race`, `init` or `all`", |text| {
        text.split(',').try_fold((false, false), |(races, init), name| match name.trim() {
            "race" => Some((true, init)),
            "init" => Some((races, true)),
            "all" => Some((true, true)),
            _ => None,
        })
    })?;
    let (checks_races, checks_init) = checks.unwrap_or_default();
    let (devices, steps) =
        (devices.unwrap_or(DEFAULT.devices.clone()), steps.unwrap_or(DEFAULT.steps));
    SETTINGS.get_or_init(|| Settings { devices, steps, threads, checks_races, checks_init });
    Ok(())
}

fn variable<T>(
    variable: &'static str,
    expected: &'static str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, InstallError> {
    let Some(value) = std::env::var_os(variable).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    let value = value.to_string_lossy().into_owned();
    parse(&value).map(Some).ok_or(InstallError::Setting { variable, value, expected })
}
