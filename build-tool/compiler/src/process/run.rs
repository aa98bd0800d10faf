//! One run of a compiler, with its failures as diagnostics.

use std::io::{self, ErrorKind};
use std::process::{Command, Output};
use std::time::Duration;

use super::children::{Children, Piped};
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;

/// A program that has been started, and waits for its input.
pub struct Run<'a> {
    children: &'a Children,
    child: Piped<'a>,
    program: String,
}

impl<'a> Run<'a> {
    pub fn start(children: &'a Children, command: Command) -> Result<Self> {
        let program = command.get_program().display().to_string();
        let child = children.start_piped(command).map_err(|error| cannot_run(&program, &error))?;
        Ok(Self { children, child, program })
    }

    /// The compiler's timeout starts here. The caller must report a failing exit status.
    pub fn finish(self, input: &[u8]) -> Result<Output> {
        let (program, time) = (self.program.clone(), limits::time()?);
        let output = self.finish_within(input, time)?;
        Ok(output.ok_or_else(|| limits::out_of_time(&program, time, None))?)
    }

    /// `None` if the time has run out.
    pub fn finish_within(self, input: &[u8], limit: Duration) -> Result<Option<Output>> {
        let output = match self.child.output(input, Some(limit)) {
            Err(error) if error.kind() == ErrorKind::TimedOut => None,
            other => Some(other.map_err(|error| cannot_run(&self.program, &error))?),
        };
        self.children.check_cancelled()?;
        Ok(output)
    }

    /// Waits with no timeout.
    pub fn wait(self, input: &[u8]) -> Result<Output> {
        let output =
            self.child.output(input, None).map_err(|error| cannot_run(&self.program, &error))?;
        self.children.check_cancelled()?;
        Ok(output)
    }
}

fn cannot_run(program: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run {program}: {error}"))
}

/// What a compiler said when it failed, or else its status.
pub(crate) fn error_output(output: &Output) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    // The indented lines, and all after the request for a bug report, show LLVM's internals.
    let lines = stderr.lines().take_while(|line| !line.starts_with("PLEASE submit"));
    let said: Vec<_> = lines.filter(|line| !line.starts_with(' ')).take(20).collect();
    if said.is_empty() { output.status.to_string() } else { said.join("\n") }
}
