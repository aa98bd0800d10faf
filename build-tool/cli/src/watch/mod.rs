//! `watch`: rebuilds on every change, until Ctrl-C.
//!
//! The files' state is noted before a build starts, and a change during the build starts it again,
//! so the last save always wins.

mod changes;
mod group;
mod program;
mod repeats;
mod scope;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{BufReader, Seek};
use std::process::{Command, ExitCode, ExitStatus};
use std::rc::Rc;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use cargo_metadata::Message;
use changes::{Changes, Interruption, Sensitivity};
use clap::ArgMatches;
use group::Group;
use program::{Build, Program};
use repeats::Repeats;
use scope::Scope;
use zigkernel_build::tool::{Code, Diagnostic, Error, Event, Installs, Result};
use zigkernel_profile::Profile;

use crate::cargo::{self, Invocation, Verb};
use crate::profile::{self, Recording};
use crate::terminal::Terminal;
use crate::workspace::Workspace;
use crate::{kernels, session};

/// Why a rebuild did not finish.
enum Stop {
    Interrupted(Interruption),
    /// An error that has yet to be shown.
    Error(Error),
    /// An error that has already been shown.
    Failed,
}

impl From<Interruption> for Stop {
    fn from(interruption: Interruption) -> Self {
        Self::Interrupted(interruption)
    }
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

/// The result of a successful rebuild.
enum Done {
    /// With the program to start, if there is one.
    Built(Option<Box<Build>>),
    /// The running program has the new kernels.
    Reloaded,
}

type Step<T = ()> = std::result::Result<T, Stop>;

struct Watch<'a> {
    invocation: Invocation<'a>,
    terminal: &'a Terminal,
    changes: Changes<'a>,
    /// The program under `watch run`. It runs until a new build is ready to replace it.
    program: Option<Program>,
    /// Whether it is `watch profile`.
    profiles: bool,
    last_profile: Option<Profile>,
    /// The first build shows its progress; later ones only their errors and one line.
    is_first: bool,
}

pub(crate) fn run(matches: &ArgMatches, terminal: &Terminal) -> Result<ExitCode> {
    let profiles = matches.subcommand_name() == Some("profile");
    let invocation = Invocation::with_default(Verb::Build, matches, "watch").and_then(
        |invocation| match profiles {
            true => profile::invocation(invocation.matches, "watch profile"),
            false => Ok(invocation),
        },
    );
    let invocation = match invocation {
        Ok(invocation) => invocation,
        Err(mistake) => {
            terminal.report(&[mistake], None);
            return Ok(ExitCode::from(2));
        }
    };
    let changes = Changes::new(matches.get_flag("poll"), terminal)?;
    let mut watch = Watch {
        invocation,
        terminal,
        changes,
        program: None,
        profiles,
        last_profile: None,
        is_first: true,
    };
    // Without a package there is nothing to watch. Later errors only wait for the next change.
    Workspace::find(&watch.invocation)?;

    let (mut changed, mut repeats) = (BTreeSet::new(), Repeats::default());
    loop {
        let started = Instant::now();
        let (interruption, could_be_ours) = match watch.rebuild() {
            Err(Stop::Interrupted(interruption)) => {
                if let Interruption::Changed(paths) = &interruption {
                    terminal
                        .status("Restarting", format_args!("the build{}", cause(paths, terminal)));
                }
                (interruption, true)
            }
            outcome => {
                let starts_program = matches!(outcome, Ok(Done::Built(Some(_))));
                watch.announce(outcome, &std::mem::take(&mut changed), started);
                let announced = Instant::now();
                let interruption = watch.idle();
                (interruption, starts_program && announced.elapsed() < repeats::PROMPT)
            }
        };
        let Interruption::Changed(paths) = interruption else { return Ok(ExitCode::SUCCESS) };
        repeats.note(&paths, could_be_ours, terminal);
        watch.program.iter_mut().for_each(|program| program.note_changes(&paths));
        changed.extend(paths);
    }
}

/// The end of a status line, which names the changed files.
fn cause(changed: &BTreeSet<Utf8PathBuf>, terminal: &Terminal) -> String {
    let names: Vec<_> = changed.iter().map(|path| terminal.short(path).as_str()).collect();
    match &names[..] {
        [] => String::new(),
        [first, second, third, rest @ ..] if !rest.is_empty() => {
            format!(" after changes to {first}, {second}, {third} and {} more", rest.len())
        }
        [only] => format!(" after a change to {only}"),
        _ => format!(" after changes to {}", names.join(", ")),
    }
}

impl Watch<'_> {
    fn rebuild(&mut self) -> Step<Done> {
        if self.reload()? {
            return Ok(Done::Reloaded);
        }
        let workspace = Rc::new(Workspace::find(&self.invocation)?);
        let meanwhile = self.changes.restart(Scope::of(&workspace, &self.invocation));
        self.program.iter_mut().for_each(|program| program.note_changes(&meanwhile));
        let (modules, installs) = self.compile_kernels(&workspace)?;

        let is_loud = self.is_first || self.terminal.is_verbose() || self.invocation.has("quiet");
        let quiet = (!is_loud).then_some(OsString::from("--quiet"));
        let cargo = |arguments: Vec<OsString>| {
            cargo::with_arguments(quiet.clone().into_iter().chain(arguments), installs)
        };
        match self.invocation.verb {
            _ if self.profiles => self.profile(&workspace, &modules)?,
            Verb::Check => {}
            _ if !self.invocation.runs_cargo() => {}
            Verb::Build => self.run_cargo(cargo(self.invocation.arguments()))?,
            // `--quiet` would also silence the tests' names.
            Verb::Test => self.run_cargo(self.invocation.command(installs))?,
            Verb::Run => {
                // Windows cannot replace a program that is running.
                self.program.take_if(|_| cfg!(windows));
                let mut build = self.invocation.arguments_to_build_as_json();
                // `cargo build` would take every binary, and `cargo run` only one.
                if self.invocation.forward(["bin", "example"]).is_empty()
                    && let Some(name) = workspace.default_binary(&self.invocation)
                {
                    build.push(format!("--bin={name}").into());
                }
                self.build_program(cargo(build))?;
                let command = cargo(self.invocation.arguments());
                return Ok(Done::Built(Some(Box::new(Build { command, workspace, modules }))));
            }
        }
        Ok(Done::Built(None))
    }

    fn profile(&mut self, workspace: &Workspace, modules: &[Code]) -> Step {
        let (session, recording) =
            (session::from_flags(self.invocation.matches, &|_| {})?, Recording::new()?);
        // A failed run gets no report, since it would be a misleading baseline for the next
        // comparison.
        self.run_cargo(recording.command(&self.invocation, session.installs, self.terminal))?;
        let new = recording.finish(workspace, &self.invocation, modules, &session)?;
        profile::show(&new, self.last_profile.as_ref(), &self.invocation, self.terminal)?;
        self.last_profile = Some(new);
        Ok(())
    }

    /// Sends edited kernels to the running program, and returns whether that was enough.
    fn reload(&mut self) -> Step<bool> {
        let Some(workspace) = self.program.as_ref().and_then(Program::workspace) else {
            return Ok(false);
        };
        let (modules, _) = self.compile_kernels(&workspace)?;
        let Some(program) = &mut self.program else { return Ok(false) };
        let Some(offered) = program.offer(&modules)? else { return Ok(false) };
        let mut note_due = Some(Instant::now() + Duration::from_secs(2));
        let reloaded = self.changes.wait(Sensitivity::AnyWrite, || {
            if note_due.take_if(|due| *due < Instant::now()).is_some() {
                self.terminal.status(
                    "Waiting",
                    "for the program's running kernels to finish, so that its globals can be copied",
                );
            }
            program.reload_result(&offered).or(program.has_faulted().then_some(Ok(())))
        })?;
        if program.has_faulted() {
            self.terminal.status(
                "Restarting",
                "the program, since a kernel's fault has left its context unusable",
            );
            return Ok(false);
        }
        reloaded?;
        Ok(program.exit_status().is_none())
    }

    fn compile_kernels(&mut self, workspace: &Workspace) -> Step<(Vec<Code>, Installs)> {
        let (invocation, terminal) = (&self.invocation, self.terminal);
        let shows_files = self.is_first || terminal.is_verbose();
        let observer = |event: Event<'_>| match event {
            Event::Compiling(_) if !shows_files => {}
            event => terminal.show(event),
        };
        let session = session::from_flags(invocation.matches, &observer)?;
        let compiled = std::thread::scope(|scope| {
            let compiling = scope.spawn(|| {
                kernels::compile(workspace, invocation, &session, kernels::Cubins::InBuildScript)
            });
            let waited =
                self.changes.wait(Sensitivity::AnyWrite, || compiling.is_finished().then_some(()));
            waited.inspect_err(|_| session.cancel())?;
            Step::Ok(compiling.join().map_err(|_| Diagnostic::error("the build panicked"))??)
        });
        terminal.end_progress();
        let compiled = compiled?;
        self.changes.add_inputs(&compiled.inputs, compiled.is_complete());
        if compiled.report(terminal) && compiled.report_tests(terminal) {
            return Ok((compiled.into_code(), session.installs));
        }
        terminal.build_finished(false);
        Err(Stop::Failed)
    }

    /// `cargo run` will show the warnings, so this build hides its messages unless it fails.
    fn build_program(&mut self, mut command: Command) -> Step {
        let failed = |error| Diagnostic::error(format!("cannot use a temporary file: {error}"));
        let mut messages = tempfile::tempfile().map_err(failed)?;
        command.stdout(messages.try_clone().map_err(failed)?);
        let outcome = self.run_cargo(command);
        if let Err(Stop::Failed) = outcome {
            messages.rewind().map_err(failed)?;
            for message in Message::parse_stream(BufReader::new(messages)) {
                if let Ok(Message::CompilerMessage(message)) = message {
                    self.terminal.pass_on(&message);
                }
            }
        }
        outcome
    }

    fn run_cargo(&mut self, command: Command) -> Step {
        self.terminal.show_command(&command);
        let mut cargo = Group::spawn(command).map_err(cargo::cannot_run)?;
        let status = self.changes.wait(Sensitivity::AnyWrite, || cargo.exit_status())?;
        if status.success() { Ok(()) } else { Err(Stop::Failed) }
    }

    fn announce(&mut self, outcome: Step<Done>, changed: &BTreeSet<Utf8PathBuf>, started: Instant) {
        let cause = cause(changed, self.terminal);
        let line = format!("in {:.2}s{cause}", started.elapsed().as_secs_f32());
        let verb = match self.invocation.verb {
            _ if self.profiles => "Profiled",
            Verb::Build | Verb::Run => "Built",
            Verb::Test => "Tested",
            Verb::Check => "Checked",
        };
        self.is_first = false;

        match outcome {
            Ok(Done::Reloaded) => self.terminal.status("Reloaded", line),
            Ok(Done::Built(build)) => {
                // Stop the old program first, to release its files, ports and device memory.
                self.program = None;
                self.terminal.status(verb, line);
                build.iter().for_each(|build| self.terminal.show_command(&build.command));
                let started = build.map(|build| Program::start(*build)).transpose();
                self.program = started
                    .inspect_err(|error| self.terminal.report(&error.0, None))
                    .unwrap_or(None);
            }
            Err(stop) => {
                if let Stop::Error(error) = stop {
                    self.terminal.report(&error.0, None);
                }
                self.terminal.failure("Failed", line);
            }
        }
    }

    fn idle(&mut self) -> Interruption {
        loop {
            let exited = || self.program.as_mut().and_then(Program::exit_status);
            match self.changes.wait(Sensitivity::NewContents, exited) {
                Ok(_) if self.program.take_if(|program| program.has_unused_code()).is_some() => {
                    self.terminal.status(
                        "Restarting",
                        "the program, which ended before it ran the new kernels",
                    );
                    return Interruption::Changed(BTreeSet::new());
                }
                Ok(status) => self.program_ended(status),
                Err(interruption) => return interruption,
            }
        }
    }

    fn program_ended(&mut self, status: ExitStatus) {
        self.program = None;
        let line = format!("with {status}; waiting for a change");
        if status.success() {
            self.terminal.status("Exited", line)
        } else {
            self.terminal.failure("Exited", line)
        }
    }
}
