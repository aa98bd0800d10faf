//! The Cargo commands that we wrap, and the flags that each takes.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command, value_parser};

use crate::flags::{option, switch};

/// The flags that choose among a package's targets.
pub(super) const RUST_TARGETS: [&str; 10] =
    ["lib", "bin", "bins", "example", "examples", "test", "tests", "bench", "benches", "doc"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Build,
    Run,
    Test,
    Check,
}

impl Verb {
    pub(crate) const ALL: [Self; 4] = [Self::Build, Self::Run, Self::Test, Self::Check];

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|verb| verb.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Build => "build",
            Self::Run => "run",
            Self::Test => "test",
            Self::Check => "check",
        }
    }

    pub(crate) fn command(self) -> Command {
        let rest =
            Arg::new("rest").value_name("ARGS").num_args(0..).value_parser(value_parser!(OsString));
        let command = Command::new(self.name()).args(self.flags());
        match self {
            Self::Build => command.about("Compile the kernels, then run `cargo build`"),
            Self::Run => command
                .about("Compile the kernels, then run `cargo run`")
                .arg(rest.trailing_var_arg(true).help("Arguments for the program")),
            Self::Test => command
                .about("Compile the kernels, run their `test` blocks, then run `cargo test`")
                .arg(
                    Arg::new("filter")
                        .value_name("TESTNAME")
                        .help("Run only the tests whose names contain this"),
                )
                .arg(rest.last(true).help("Arguments for the test programs"))
                .arg(
                    switch(
                        "device",
                        "Run only the `test` blocks, as kernels on the GPU or the emulator",
                    )
                    .conflicts_with_all(RUST_TARGETS)
                    .conflicts_with("rest"),
                )
                .arg(
                    option(
                        "check",
                        "CHECKS",
                        "Turn on the emulator's slower checks; by default `all`, which is `race` and `init`",
                    )
                    .value_parser(["race", "init", "all", "nan"])
                    .num_args(0..=1)
                    .require_equals(true)
                    .default_missing_value("all"),
                ),
            Self::Check => {
                command.about("Compile only the kernels, and check them with ptxas if it is installed")
            }
        }
    }

    pub(super) fn flags(self) -> Vec<Arg> {
        let mut flags = Vec::from(selection_flags());
        flags.extend([
            option("jobs", "N", "The number of parallel jobs")
                .short('j')
                .env("CARGO_BUILD_JOBS")
                .hide_env(true)
                .allow_negative_numbers(true)
                .value_parser(parse_jobs),
            list(
                "message-format",
                "FORMAT",
                "The message format: human, short or json, with Cargo's variants",
            ),
            switch("release", "Build with the release profile").short('r'),
            option("profile", "NAME", "Build with this profile"),
            list("features", "FEATURES", "Features to turn on").short('F'),
            switch("all-features", "Turn on all features"),
            switch("no-default-features", "Leave the default features off"),
            list("target", "TRIPLE", "The host target to build for"),
            option("target-dir", "FOLDER", "The folder for Cargo's build output"),
            list("bin", "NAME", "Only this binary"),
            list("example", "NAME", "Only this example"),
            switch("locked", "Leave Cargo.lock as it is"),
            switch("ignore-rust-version", "Ignore `rust-version`"),
            switch("timings", "Report how long each crate took"),
            list("config", "KEY=VALUE", "Override a value of Cargo's configuration"),
            Arg::new("unstable")
                .short('Z')
                .value_name("FLAG")
                .help("An unstable flag of Cargo")
                .action(ArgAction::Append),
        ]);
        if self != Self::Run {
            flags.extend([
                switch("workspace", "Every package in the workspace").alias("all"),
                list("exclude", "SPEC", "Leave this package out").requires("workspace"),
                switch("lib", "Only the library"),
                switch("bins", "All binaries"),
                switch("examples", "All examples"),
                list("test", "NAME", "Only this test target"),
                switch("tests", "All test targets"),
                list("bench", "NAME", "Only this benchmark"),
                switch("benches", "All benchmarks"),
                switch("all-targets", "All targets"),
                switch("future-incompat-report", "Report code that a future Rust will refuse"),
            ]);
        }
        flags.extend(match self {
            Self::Test => vec![
                switch("doc", "Only the documentation's tests"),
                switch("no-run", "Compile the tests, but do not run them"),
                switch("no-fail-fast", "Run every test target, even after a failure"),
            ],
            _ => vec![switch("keep-going", "Build as much as can be built")],
        });
        flags
    }
}

fn list(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    option(name, value, help).action(ArgAction::Append)
}

pub(crate) fn selection_flags() -> [Arg; 2] {
    [
        list("package", "SPEC", "The package to work on").short('p'),
        option("manifest-path", "PATH", "The path to Cargo.toml"),
    ]
}

/// 0 stands for `default`: a job for each core.
fn parse_jobs(text: &str) -> Result<isize, &'static str> {
    let number = text.parse().ok().filter(|&jobs| jobs != 0);
    number.or((text == "default").then_some(0)).ok_or("use a whole number other than 0")
}
