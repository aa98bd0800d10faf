//! What the user sees: status lines, progress and errors, in Cargo's style.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anstream::ColorChoice;
use anstyle::AnsiColor;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{CompilerMessage, Package};
use clap::ArgMatches;
use indicatif::{ProgressBar, ProgressStyle};
use zigkernel_build::tool::{Diagnostic, Event, Result};

use crate::json;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Human,
    Short,
    Json {
        color: bool,
    },
    /// JSON from Cargo, with errors for people on stderr.
    JsonAndHuman,
}

pub(crate) struct Terminal {
    quiet: bool,
    verbose: bool,
    format: Format,
    folder: Option<Utf8PathBuf>,
    progress: Mutex<Option<ProgressBar>>,
}

impl Terminal {
    pub(crate) fn new(matches: &ArgMatches) -> Self {
        match matches.get_one::<String>("color").map(String::as_str) {
            Some("always") => ColorChoice::Always.write_global(),
            Some("never") => ColorChoice::Never.write_global(),
            _ => {}
        }
        let formats =
            matches.try_get_many::<String>("message-format").into_iter().flatten().flatten();
        let formats: Vec<_> = formats.flat_map(|list| list.split(',')).collect();
        let format = match &formats[..] {
            _ if formats.contains(&"json-render-diagnostics") => Format::JsonAndHuman,
            [first, ..] if first.starts_with("json") => {
                Format::Json { color: formats.contains(&"json-diagnostic-rendered-ansi") }
            }
            ["short"] => Format::Short,
            _ => Format::Human,
        };
        Self {
            quiet: matches.get_flag("quiet"),
            verbose: matches.get_count("verbose") > 0,
            format,
            folder: std::env::current_dir().ok().and_then(|folder| folder.try_into().ok()),
            progress: Mutex::new(None),
        }
    }

    /// `path`, relative to the working folder if it is in it.
    pub(crate) fn short<'p>(&self, path: &'p Utf8Path) -> &'p Utf8Path {
        self.folder.as_ref().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path)
    }

    pub(crate) fn is_json(&self) -> bool {
        matches!(self.format, Format::Json { .. } | Format::JsonAndHuman)
    }

    pub(crate) fn is_verbose(&self) -> bool {
        self.verbose
    }

    pub(crate) fn status(&self, verb: &str, message: impl Display) {
        if !self.quiet {
            self.line(AnsiColor::Green, &format!("{verb:>12}"), message);
        }
    }

    pub(crate) fn failure(&self, verb: &str, message: impl Display) {
        self.line(AnsiColor::Red, &format!("{verb:>12}"), message);
    }

    pub(crate) fn note(&self, message: impl Display) {
        if !self.quiet {
            self.line(AnsiColor::Cyan, "note:", message);
        }
    }

    pub(crate) fn warn(&self, message: impl Display) {
        self.line(AnsiColor::Yellow, "warning:", message);
    }

    fn line(&self, color: AnsiColor, label: &str, message: impl Display) {
        let style = color.on_default().bold();
        self.print(&format!("{style}{label}{style:#} {message}\n"));
    }

    /// Shows a message of rustc's that Cargo gave us as JSON.
    pub(crate) fn pass_on(&self, message: &CompilerMessage) {
        match self.format {
            Format::Json { .. } => json::print_compiler_message(message),
            _ => self.print(message.message.rendered.as_deref().unwrap_or_default()),
        }
    }

    /// `origin` is the package that the diagnostics are about, and the root of its workspace.
    pub(crate) fn report(&self, diagnostics: &[Diagnostic], origin: Option<(&Package, &Utf8Path)>) {
        self.end_progress();
        for diagnostic in diagnostics {
            let rendered = diagnostic.render(self.folder.as_deref(), true);
            match (self.format, origin) {
                (Format::Json { color }, Some((package, root))) => {
                    json::print_message(diagnostic, package, root, color)
                }
                (Format::Short, _) => {
                    self.print(rendered.split_inclusive('\n').next().unwrap_or_default())
                }
                _ => self.print(&rendered),
            }
        }
    }

    /// Ends the JSON stream in the cases where Cargo does not run to do so.
    pub(crate) fn build_finished(&self, success: bool) {
        if self.is_json() {
            json::print_build_finished(success);
        }
    }

    pub(crate) fn show(&self, event: Event<'_>) {
        match event {
            Event::Installing(tool) => {
                self.status("Installing", tool);
                let spinner = self.start_progress(0, "{spinner:>12.cyan} {elapsed} {wide_msg}");
                spinner.enable_steady_tick(Duration::from_millis(100));
            }
            Event::InstallerSays(line) => match line.trim().strip_prefix("Downloading ") {
                _ if self.verbose => self.print(&format!("{line}\n")),
                Some(file) => self.status("Downloading", file),
                None => self
                    .progress()
                    .iter()
                    .for_each(|spinner| spinner.set_message(line.trim().to_owned())),
            },
            Event::WaitingForInstall(tool) => {
                self.status("Blocking", format_args!("waiting for another build to install {tool}"))
            }
            Event::Installed(tool, folder) => {
                self.end_progress();
                self.status("Installed", format_args!("{tool} in {folder}"));
            }
            Event::Planned(files) => {
                _ = self.start_progress(
                    files as u64,
                    "    Building [{bar:26}] {pos}/{len} kernel files",
                )
            }
            Event::Compiling(file) => self.status("Compiling", self.short(file)),
            Event::Finished(_) => self.progress().iter().for_each(|bar| bar.inc(1)),
            Event::Running(command) => self.show_command(command),
        }
    }

    pub(crate) fn show_command(&self, command: &Command) {
        if self.verbose {
            let words = [command.get_program()].into_iter().chain(command.get_args());
            let words: Vec<_> = words.map(|word| shell_word(&word.to_string_lossy())).collect();
            self.status("Running", format_args!("`{}`", words.join(" ")));
        }
    }

    pub(crate) fn end_progress(&self) {
        self.progress().take().inspect(|bar| bar.finish_and_clear());
    }

    /// indicatif draws nothing where stderr is not a terminal.
    fn start_progress(&self, len: u64, template: &str) -> ProgressBar {
        self.end_progress();
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(len) };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style.progress_chars("=> "));
        }
        self.progress().insert(bar).clone()
    }

    fn progress(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn print(&self, text: &str) {
        // If stderr is closed, there is nowhere to say so.
        let write = || _ = anstream::stderr().write_all(text.as_bytes());
        match &*self.progress() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

/// Writes a command's result to stdout.
pub(crate) fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        // A closed pipe only means that the reader has had enough, as under `| head`.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::io("write to", "stdout".into(), error).into())
        }
        _ => Ok(()),
    }
}

fn shell_word(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=/.,:+@".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// "1 kernel", "2 kernels".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
