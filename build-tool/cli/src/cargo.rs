//! The Cargo commands that we wrap, and their flags, which are forwarded unchanged.

use std::ffi::{OsStr, OsString};
use std::process;
use std::sync::OnceLock;

use cargo_metadata::{Metadata, MetadataCommand};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use xshell::Shell;
use zigkernel_build::tool::{Diagnostic, Installs, Result};

use crate::cargo_config;
use crate::flags::{option, switch};

/// Chooses the CUDA release for which cudarc is built.
pub(crate) const CUDARC_VARIABLE: &str = "CUDARC_CUDA_VERSION";

/// The value of that variable for every build, where cudarc could not choose by itself.
pub(crate) static CUDARC_RELEASE: OnceLock<u32> = OnceLock::new();

/// The flags that choose among a package's targets.
const RUST_TARGETS: [&str; 10] =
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

    fn flags(self) -> Vec<Arg> {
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
fn parse_jobs(text: &str) -> std::result::Result<isize, &'static str> {
    let number = text.parse().ok().filter(|&jobs| jobs != 0);
    number.or((text == "default").then_some(0)).ok_or("use a whole number other than 0")
}

/// One of Cargo's commands, as the user asked for it.
pub(crate) struct Invocation<'a> {
    pub(crate) verb: Verb,
    pub(crate) matches: &'a ArgMatches,
}

impl<'a> Invocation<'a> {
    /// Parses a command that takes an optional verb; without one, the verb is `default`. `words`
    /// are the command's words before the verb.
    pub(crate) fn with_default(
        default: Verb,
        matches: &'a ArgMatches,
        words: &str,
    ) -> std::result::Result<Self, Diagnostic> {
        let outer = Self { verb: default, matches };
        let Some((name, inner)) = matches.subcommand() else { return Ok(outer) };
        // Flags given before a verb would be lost.
        let flags =
            outer.forward(default.flags().iter().map(|flag| flag.get_id().as_str())).join(" ");
        if !flags.is_empty() {
            let error = Diagnostic::error(format!("`{flags}` must come after `{name}`"));
            return Err(error.help(format!("write `cargo zigkernel {words} {name} {flags}`")));
        }
        Ok(Self { verb: Verb::from_name(name).unwrap_or(default), matches: inner })
    }

    /// The values of a flag; none if this verb has no such flag.
    pub(crate) fn values(&self, name: &str) -> Vec<String> {
        let values = self.matches.try_get_raw(name).into_iter().flatten().flatten();
        values.map(|value| value.to_string_lossy().into_owned()).collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        matches!(self.matches.try_get_one(name), Ok(Some(true)))
    }

    /// Whether Cargo runs after the kernels are compiled.
    pub(crate) fn runs_cargo(&self) -> bool {
        self.verb != Verb::Check && !self.has("device")
    }

    /// Selecting a Rust target skips the `test` blocks, as it skips doctests.
    pub(crate) fn runs_test_blocks(&self) -> bool {
        self.verb == Verb::Test && self.forward(RUST_TARGETS).is_empty()
    }

    /// The flags in `names` that the user gave, written out again.
    pub(crate) fn forward<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Vec<String> {
        let given = |name: &&str| {
            self.matches.try_contains_id(name).is_ok()
                && self.matches.value_source(name) == Some(ValueSource::CommandLine)
        };
        let written = |name: &str| match name {
            "verbose" => vec!["-v".to_owned(); self.matches.get_count(name).into()],
            "unstable" => self.values(name).iter().map(|value| format!("-Z{value}")).collect(),
            _ if self.has(name) => vec![format!("--{name}")],
            _ => self.values(name).iter().map(|value| format!("--{name}={value}")).collect(),
        };
        names.into_iter().filter(given).flat_map(written).collect()
    }

    fn flags_except(&self, unwanted: &str) -> Vec<String> {
        let flags = self.verb.flags();
        let names = flags
            .iter()
            .map(|flag| flag.get_id().as_str())
            .chain(["quiet", "verbose", "color", "offline", "frozen"]);
        self.forward(names.filter(|&name| name != unwanted))
    }

    /// A `cargo build` of what this would run, with its messages as JSON.
    pub(crate) fn arguments_to_build_as_json(&self) -> Vec<OsString> {
        let start = ["build", "--message-format=json-diagnostic-rendered-ansi"].map(String::from);
        start.into_iter().chain(self.flags_except("message-format")).map(OsString::from).collect()
    }

    /// The Cargo command that the user asked for.
    pub(crate) fn command(&self, installs: Installs) -> process::Command {
        self.command_without("", installs)
    }

    /// Like `command`, but without `flag`.
    pub(crate) fn command_without(&self, flag: &str, installs: Installs) -> process::Command {
        let mut command = with_arguments(self.arguments_without(flag), installs);
        command.envs(self.values("check").into_iter().map(|checks| ("ZIGKERNEL_CHECK", checks)));
        command
    }

    /// The verb and everything that came with it.
    pub(crate) fn arguments(&self) -> Vec<OsString> {
        self.arguments_without("")
    }

    fn arguments_without(&self, flag: &str) -> Vec<OsString> {
        let words = [self.verb.name().to_owned()]
            .into_iter()
            .chain(self.flags_except(flag))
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
fn program() -> OsString {
    std::env::var_os("CARGO").unwrap_or("cargo".into())
}

/// A Cargo command that may run for a long time, so its caller may have to cancel it.
pub(crate) fn with_arguments(
    arguments: impl IntoIterator<Item = OsString>,
    installs: Installs,
) -> process::Command {
    let mut command = process::Command::new(program());
    command.args(arguments);
    for (name, value) in cargo_config::replaced() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.envs(CUDARC_RELEASE.get().map(|release| (CUDARC_VARIABLE, release.to_string())));
    // For the kernels of dependencies, and whatever Cargo's configuration says.
    match installs {
        Installs::Offline => _ = command.env("CARGO_NET_OFFLINE", "true"),
        _ if std::env::var_os("ZIGKERNEL_INSTALL").is_none() => {
            _ = command.env("ZIGKERNEL_INSTALL", "1")
        }
        _ => {}
    }
    command
}

/// Runs a short Cargo command and returns its output, or its failure as a diagnostic.
pub(crate) fn output(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
    let shell = Shell::new().map_err(cannot_run)?;
    let mut command = shell.cmd(program()).args(arguments).arg("--color=never");
    for (name, value) in cargo_config::replaced() {
        command = match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let output = command.ignore_status().output().map_err(cannot_run)?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(Diagnostic::error(said.strip_prefix("error: ").unwrap_or(&said)).into())
}

pub(crate) fn metadata(own_flag: &str, flags: &[String]) -> Result<Metadata> {
    let start = ["metadata", "--format-version=1", own_flag];
    let json = output(start.into_iter().chain(flags.iter().map(String::as_str)))?;
    let unreadable = |error| Diagnostic::error(format!("cannot read Cargo's metadata: {error}"));
    Ok(MetadataCommand::parse(json).map_err(unreadable)?)
}

/// The host platform. Without it, `cargo metadata` also downloads the packages of every other
/// platform.
pub(crate) fn host() -> Result<String> {
    let version = output(["-vV"])?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    Ok(host.ok_or_else(|| Diagnostic::error("`cargo -vV` names no host"))?.to_owned())
}

pub(crate) fn cannot_run(error: impl std::error::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run Cargo: {error}"))
}
