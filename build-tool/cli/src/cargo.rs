//! The Cargo commands that we wrap, and their flags, which are passed on as they came.

use std::ffi::OsString;
use std::process;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::cli::{option, switch};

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
                .about("Compile the kernels, then run `cargo test`")
                .arg(
                    Arg::new("filter")
                        .value_name("TESTNAME")
                        .help("Run only the tests whose names contain this"),
                )
                .arg(rest.last(true).help("Arguments for the test programs")),
            Self::Check => {
                command.about("Compile only the kernels, and have ptxas check them if it is there")
            }
        }
    }

    fn flags(self) -> Vec<Arg> {
        let list = |name, value, help| option(name, value, help).action(ArgAction::Append);
        let mut flags = vec![
            list("package", "SPEC", "The package to build").short('p'),
            option("manifest-path", "PATH", "The path to Cargo.toml"),
            option("jobs", "N", "The number of parallel jobs")
                .short('j')
                .allow_negative_numbers(true),
            list("message-format", "FORMAT", "human, short or json, with Cargo's variants"),
            switch("release", "Build with the release profile").short('r'),
            option("profile", "NAME", "Build with this profile"),
            list("features", "FEATURES", "Features to turn on").short('F'),
            switch("all-features", "Turn on all features"),
            switch("no-default-features", "Leave the default features off"),
            list("target", "TRIPLE", "The host target to build for"),
            option("target-dir", "FOLDER", "Where Cargo puts what it builds"),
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
        ];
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

/// One of Cargo's commands, as the user asked for it.
pub(crate) struct Invocation<'a> {
    pub(crate) verb: Verb,
    pub(crate) matches: &'a ArgMatches,
}

impl Invocation<'_> {
    /// The values of a flag; none if this verb has no such flag.
    pub(crate) fn values(&self, name: &str) -> Vec<String> {
        self.matches.try_get_many(name).into_iter().flatten().flatten().cloned().collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        matches!(self.matches.try_get_one(name), Ok(Some(true)))
    }

    /// The flags in `names` that the user gave, written out again.
    pub(crate) fn forward<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Vec<String> {
        let given = |name: &&str| self.matches.value_source(name) == Some(ValueSource::CommandLine);
        let written = |name: &str| match name {
            "verbose" => vec!["-v".to_owned(); self.matches.get_count(name).into()],
            "unstable" => self.values(name).iter().map(|value| format!("-Z{value}")).collect(),
            _ if self.has(name) => vec![format!("--{name}")],
            _ => self.values(name).iter().map(|value| format!("--{name}={value}")).collect(),
        };
        names.into_iter().filter(given).flat_map(written).collect()
    }

    /// The verb and everything that came with it.
    pub(crate) fn arguments(&self) -> Vec<OsString> {
        let flags = self.verb.flags();
        let names = flags
            .iter()
            .map(|flag| flag.get_id().as_str())
            .chain(["quiet", "verbose", "color", "offline", "frozen"]);
        let words = [self.verb.name().to_owned()]
            .into_iter()
            .chain(self.forward(names))
            .chain(self.values("filter"));
        let mut arguments: Vec<_> = words.map(OsString::from).collect();
        if let Ok(Some(rest)) = self.matches.try_get_many::<OsString>("rest") {
            arguments.push("--".into());
            arguments.extend(rest.cloned());
        }
        arguments
    }
}

/// The Cargo that started us, if one did.
pub(crate) fn program() -> process::Command {
    process::Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

#[test]
fn flags_are_passed_on() {
    let passed = |line: &str| {
        let matches = crate::cli::command().get_matches_from(line.split(' '));
        let (name, matches) = matches.subcommand().unwrap();
        Invocation { verb: Verb::from_name(name).unwrap(), matches }.arguments().join(" ".as_ref())
    };
    assert_eq!(
        passed("z -vv build -rp a -p b -j -1"),
        "build --package=a --package=b --jobs=-1 --release -v -v"
    );
    assert_eq!(passed("z run --offline in.txt --release"), "run --offline -- in.txt --release");
    assert_eq!(passed("z test sum -F gpu -- -q --exact"), "test --features=gpu sum -- -q --exact");
}
