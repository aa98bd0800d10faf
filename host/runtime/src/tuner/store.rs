//! A tuner's file: a heading, and then a line for each winner, with tabs between its GPU, its key and its variant.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use crate::Error;

const HEADING: &str = "# zigkernel tuning, format 1";

#[derive(Debug)]
pub(super) struct Store(pub(super) PathBuf);

impl Store {
    /// Ignores a stored winner that is no longer among the variants. If several are stored, the last one counts.
    pub(super) fn find<V: Copy + Display>(
        &self,
        gpu: &str,
        key: &str,
        variants: &[V],
    ) -> Result<Option<V>, Error> {
        let text = match fs::read_to_string(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            text => text.map_err(|error| self.error(format!("it cannot be read: {error}")))?,
        };
        let mut lines = text.trim_start_matches('\u{feff}').lines();
        if lines.next().is_some_and(|first| first.trim_end() != HEADING) {
            return Err(
                self.error(format!("it does not start with `{HEADING}`; name another file"))
            );
        }
        let candidates =
            Vec::from_iter(variants.iter().map(|variant| line(gpu, key, &variant.to_string())));
        Ok(lines
            .rev()
            .find_map(|own| candidates.iter().position(|each| each.trim_end() == own.trim_end()))
            .map(|index| variants[index]))
    }

    /// Only appends to the file, so programs that tune at the same time lose nothing.
    pub(super) fn keep(&self, gpu: &str, key: &str, variant: &str) -> Result<(), Error> {
        let append = || -> io::Result<()> {
            if let Some(folder) = self.0.parent() {
                fs::create_dir_all(folder)?;
            }
            let mut file = File::options().create(true).read(true).append(true).open(&self.0)?;
            let before = match io::read_to_string(&file)?.trim_start_matches('\u{feff}') {
                "" => format!("{HEADING}\n"),
                old if old.ends_with('\n') => String::new(),
                _ => "\n".to_owned(),
            };
            file.write_all(format!("{before}{}\n", line(gpu, key, variant)).as_bytes())
        };
        append().map_err(|error| self.error(format!("it cannot be written: {error}")))
    }

    pub(super) fn error(&self, problem: String) -> Error {
        Error::Tuning { path: self.0.clone(), problem }
    }
}

fn line(gpu: &str, key: &str, variant: &str) -> String {
    let escaped = |text: &str| {
        text.replace('\\', r"\\").replace('\t', r"\t").replace('\n', r"\n").replace('\r', r"\r")
    };
    [gpu, key, variant].map(escaped).join("\t")
}
