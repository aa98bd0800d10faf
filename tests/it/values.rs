//! The kernels in `zig-kernels/cases/values`, which give a wrong value unless the build repairs them.
//!
//! Each has the kernel `run(in: [*]const u64, out: [*]u64)` for one thread. Its comments give the first
//! words of `in`, those that it must leave in `out` (`want`), and the pass that it `needs`.

use camino::Utf8PathBuf;
use zigkernel_build::tool::known_architectures;

use crate::cases::cases;
use crate::pipeline::{DEFAULT, MODES, Program, Settings, buffer, modes_to_try};
use crate::ptxas::ptxas_objection;
use crate::recording::recorded_text;
use crate::support::in_own_process;

const WORDS: usize = 1024;

struct Case {
    path: Utf8PathBuf,
    source: String,
}

fn all() -> impl Iterator<Item = Case> {
    cases("values").into_iter().map(|(_, path)| Case {
        source: recorded_text(("file", &path), || std::fs::read_to_string(&path).unwrap()),
        path,
    })
}

impl Case {
    fn header(&self, name: &str) -> Option<&str> {
        self.source.lines().find_map(|line| line.strip_prefix(&format!("// {name}: ")))
    }

    fn words(&self, name: &str) -> Vec<u64> {
        let word = |text: &str| match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).unwrap(),
            None => text.parse::<i64>().unwrap().cast_unsigned(),
        };
        self.header(name).unwrap_or_default().split_whitespace().map(word).collect()
    }

    fn check(&self, settings: Settings) -> Result<(), String> {
        let (mut input, wanted) = (self.words("in"), self.words("want"));
        assert!(!wanted.is_empty(), "{} wants nothing", self.path);
        input.resize(WORDS, 0);
        let mut out = [0u64; WORDS];
        let program = Program::try_new(settings.try_file(&self.path)?)?;
        program.try_run("run", 1, [buffer(&mut input), buffer(&mut out)])?;
        match &out[..wanted.len()] {
            got if got == wanted => Ok(()),
            got => Err(format!("it gives {got:x?}, and not {wanted:x?}")),
        }
    }
}

#[test]
fn each_gives_its_values_in_every_mode() {
    for case in all() {
        for &optimize in modes_to_try() {
            let result = case.check(Settings { optimize, ..DEFAULT });
            result.unwrap_or_else(|error| panic!("{}, {optimize:?}: {error}", case.path));
        }
    }
}

#[test]
#[ignore = "slow: compiles the cases again"]
fn each_fails_without_the_pass_that_it_needs() {
    let gets_by = |case: &Case| {
        case.header("needs").is_some_and(|pass| {
            let skipped_pass = Some(&*pass.to_owned().leak());
            case.check(Settings { skipped_pass, ..DEFAULT }).is_ok()
        })
    };
    assert_eq!(Vec::from_iter(all().filter(gets_by).map(|case| case.path)), [""; 0]);
}

/// Each architecture gets a few of the cases, or with `VALUES_EVERYWHERE` all of them.
#[test]
#[ignore = "slow: compiles the cases again"]
fn every_architecture_gives_the_same() {
    if in_own_process(&[("ZIGKERNEL_EMULATOR_ARCH", "sm_121")]).is_some() {
        return;
    }
    let step = if std::env::var_os("VALUES_EVERYWHERE").is_some() { 1 } else { 11 };
    for (turn, arch) in known_architectures().enumerate() {
        let arch = &*arch.to_string().leak();
        let settings = Settings { arch, optimize: MODES[turn % MODES.len()], ..DEFAULT };
        for case in all().skip(turn % step).step_by(step) {
            // With a letter at its end, an architecture runs on no newer GPU.
            let result = match arch.ends_with(char::is_alphabetic) {
                true => (settings.try_file(&case.path))
                    .and_then(|ptx| ptxas_objection(&ptx).map_or(Ok(()), Err)),
                false => case.check(settings),
            };
            result.unwrap_or_else(|error| panic!("{}, {settings:?}: {error}", case.path));
        }
    }
}
