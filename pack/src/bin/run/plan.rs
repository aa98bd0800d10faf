//! Which checks there are, and in which order they run.

use anyhow::{Result, ensure};

use crate::contents::Test;
use crate::options::Options;

/// The package that contains `tests/it`. Every other package with tests in the pack is an example.
const MAIN_TESTS: &str = "zigkernel-tests";

/// The tests whose launches are compared between the card and the emulator.
const INSTRUCTION_TESTS: [&str; 2] = ["emulator::", "cuda_cpp::wmma"];

/// The tests that plant bugs, each with the tool of `compute-sanitizer` for that kind of bug.
const PLANTED_BUGS: [(&str, &str); 8] = [
    ("planted::bad_accesses", "memcheck"),
    ("planted::races", "racecheck"),
    ("planted::uninitialised_reads", "initcheck"),
    ("planted::divergent_barriers", "synccheck"),
    ("emulator::memory::a_bad_access_says_what_and_where", "memcheck"),
    ("emulator::warp::threads_that_cannot_go_on_are_reported", "synccheck"),
    ("checks::races::what_orders_two_accesses_and_what_does_not", "racecheck"),
    ("checks::undefined::an_undefined_value_is_a_fault_only_where_it_matters", "initcheck"),
];

/// The test whose launches are counted by `ncu` too.
const PROFILED: &str = "profile::requests::each_pattern_costs_what_nvidia_says";

/// Prefixes of the tests that would only run the emulator again. They are left out unless listed
/// above.
const EMULATOR_TESTS: [&str; 3] = ["checks::", "faults::", "profile::"];

/// Name prefixes of the checks that `--quick` runs.
const QUICK: [&str; 12] = [
    "examples/intrinsics",
    "examples/saxpy",
    "examples/simt",
    "instructions/emulator::approximations",
    "instructions/emulator::float::single_precision",
    "instructions/emulator::matrix",
    "conformance/conformance::warps",
    "conformance/launchers",
    "conformance/repairs",
    "reload/",
    "profiler/",
    "sanitizer/planted::races",
];

/// The stages in running order. Those that reveal the most in the least time come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Examples,
    Instructions,
    Reload,
    Conformance,
    Benchmark,
    Profiler,
    Sanitizer,
}

impl Stage {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Examples => "examples",
            Self::Instructions => "instructions",
            Self::Reload => "reload",
            Self::Conformance => "conformance",
            Self::Benchmark => "benchmark",
            Self::Profiler => "profiler",
            Self::Sanitizer => "sanitizer",
        }
    }
}

pub(crate) struct Check {
    /// Such as `conformance/types::enums`.
    pub(crate) name: String,
    pub(crate) stage: Stage,
    pub(crate) action: Action,
}

pub(crate) enum Action {
    /// Run the test on the device.
    Test(TestName),
    /// Run it on the emulator, and replay its launches on the device.
    Compare(TestName),
    /// Run it on the emulator, and replay its launches under this tool of the sanitizer.
    Sanitize(TestName, &'static str),
    /// Run it on the emulator, and replay its launches under Nsight Compute.
    Profile(TestName),
    Benchmark,
}

pub(crate) struct TestName {
    pub(crate) program: String,
    pub(crate) test: String,
}

/// The checks that the options ask for, in order.
pub(crate) fn select(tests: &[Test], options: &Options) -> Result<Vec<Check>> {
    let mut checks: Vec<_> = tests.iter().flat_map(checks_of).collect();
    let name = Stage::Benchmark.name().to_owned();
    checks.push(Check { name, stage: Stage::Benchmark, action: Action::Benchmark });
    checks.sort_by_key(|check| check.stage);

    let any_starts = |start: &str| checks.iter().any(|check| check.name.starts_with(start));
    for start in QUICK {
        ensure!(any_starts(start), "`{start}` is in the pack's plan, but no test has that name");
    }
    for (test, _) in PLANTED_BUGS {
        let name = format!("sanitizer/{test}");
        ensure!(any_starts(&name), "`{test}` is in the pack's plan, but no test has that name");
    }

    if options.is_quick {
        checks.retain(|check| QUICK.iter().any(|start| check.name.starts_with(start)));
    }
    let among = if options.is_quick { "quick check" } else { "check" };
    for filter in &options.filters {
        let matches = checks.iter().any(|check| check.name.contains(filter));
        ensure!(matches, "no {among} has `{filter}` in its name; `--list` shows the names");
    }
    if !options.filters.is_empty() {
        checks.retain(|check| options.filters.iter().any(|filter| check.name.contains(filter)));
    }
    Ok(checks)
}

fn checks_of(test: &Test) -> Vec<Check> {
    let name = || TestName { program: test.program.clone(), test: test.name.clone() };
    let check = |stage: Stage, action| Check {
        name: format!("{}/{}", stage.name(), test.name),
        stage,
        action,
    };
    let is_among = |starts: &[&str]| starts.iter().any(|start| test.name.starts_with(start));

    if test.package != MAIN_TESTS {
        let full = format!("examples/{}::{}", test.package, test.name);
        vec![Check { name: full, stage: Stage::Examples, action: Action::Test(name()) }]
    } else if let Some((_, tool)) = PLANTED_BUGS.iter().find(|(name, _)| *name == test.name) {
        vec![check(Stage::Sanitizer, Action::Sanitize(name(), tool))]
    } else if test.name == PROFILED {
        vec![check(Stage::Profiler, Action::Profile(name()))]
    } else if is_among(&EMULATOR_TESTS) {
        Vec::new()
    } else if is_among(&["reload::"]) {
        vec![check(Stage::Reload, Action::Test(name()))]
    } else if is_among(&INSTRUCTION_TESTS) {
        let compare = check(Stage::Instructions, Action::Compare(name()));
        vec![compare, check(Stage::Conformance, Action::Test(name()))]
    } else {
        vec![check(Stage::Conformance, Action::Test(name()))]
    }
}
