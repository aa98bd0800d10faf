//! A command as the user typed it, whose flags are forwarded to Cargo unchanged.

use std::ffi::OsString;
use std::process;

use clap::ArgMatches;
use clap::parser::ValueSource;
use zigkernel_build::tool::{Diagnostic, Installs};

use super::process::with_arguments;
use super::verb::{RUST_TARGETS, Verb};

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
    ) -> Result<Self, Diagnostic> {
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
