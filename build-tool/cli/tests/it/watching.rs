//! Drives a real `watch` process.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use crate::support::{Expect, PATIENCE, Project};

pub(crate) struct Watch {
    process: Child,
    lines: Receiver<String>,
}

impl Watch {
    pub(crate) fn start(command: &mut Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let process = command
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(reader)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self { process, lines }
    }

    /// Everything up to and with the next line that has `text`.
    #[track_caller]
    pub(crate) fn until(&self, text: &str) -> String {
        let mut seen = String::new();
        while !seen.lines().last().is_some_and(|line| line.contains(text)) {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
                panic!("`{text}` never came, after:\n{seen}")
            };
            seen += &(line + "\n");
        }
        seen
    }

    /// Types a line for the program, and gives what follows `> ` in its reply.
    #[track_caller]
    pub(crate) fn ask(&self, line: &str) -> String {
        writeln!(self.process.stdin.as_ref().unwrap(), "{line}").unwrap();
        let output = self.until("> ");
        output.rsplit("> ").next().unwrap().trim().to_owned()
    }

    /// The very next line must be that of a good `check`, after just these changes.
    #[track_caller]
    pub(crate) fn checks(&self, changes: &str) {
        let line = self.until("");
        assert!(
            line.trim().starts_with("Checked in ")
                && line.ends_with(&format!("s after {changes}\n")),
            "{line}"
        );
    }

    /// The ID of a process that `watch` has started, directly or not, with `text` in its command line.
    pub(crate) fn descendant(&self, text: &str) -> Option<String> {
        let read = |path: String| fs::read_to_string(path).unwrap_or_default();
        let mut pending = vec![self.process.id().to_string()];
        while let Some(id) = pending.pop() {
            if read(format!("/proc/{id}/cmdline")).contains(text) {
                return Some(id);
            }
            let parent = format!("\nPPid:\t{id}\n");
            let all = fs::read_dir("/proc").unwrap().flatten();
            let all = all.filter_map(|entry| entry.file_name().into_string().ok());
            pending
                .extend(all.filter(|each| read(format!("/proc/{each}/status")).contains(&parent)));
        }
        None
    }

    pub(crate) fn signal(&mut self, signal: &str) {
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", self.process.id())])
            .succeeds();
        assert_eq!(self.process.wait().unwrap().success(), signal != "KILL");
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if matches!(self.process.try_wait(), Ok(None)) {
            _ = Command::new("sh").args(["-c", &format!("kill {}", self.process.id())]).status();
            _ = self.process.wait();
        }
    }
}

impl Project {
    pub(crate) fn rename(&self, from: &str, to: &str) {
        fs::rename(self.root.join(from), self.root.join(to)).unwrap();
    }

    /// In one step, so that even a poll cannot see it half done.
    pub(crate) fn save(&self, path: &str, contents: impl AsRef<[u8]>) {
        self.write("../saving", contents);
        self.rename("../saving", path);
    }
}
