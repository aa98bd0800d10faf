//! Notices a build or a program that keeps restarting itself by writing a watched file.
//!
//! The system does not say who wrote a file, and a person may save as often, so this only warns.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use camino::Utf8PathBuf;

use crate::terminal::Terminal;

/// A change this soon after the program starts may have been made by the program.
pub(super) const PROMPT: Duration = Duration::from_secs(2);

const SUSPICIOUS: usize = 5;

/// How many restarts in a row each file has caused.
#[derive(Default)]
pub(super) struct Repeats(BTreeMap<Utf8PathBuf, usize>);

impl Repeats {
    pub(super) fn note(
        &mut self,
        changed: &BTreeSet<Utf8PathBuf>,
        could_be_ours: bool,
        terminal: &Terminal,
    ) {
        let before = std::mem::take(&mut self.0);
        for path in changed.iter().filter(|_| could_be_ours) {
            let count = before.get(path).map_or(1, |count| count + 1);
            self.0.insert(path.clone(), count);
            if count == SUSPICIOUS {
                terminal.warn(format_args!(
                    "{} has caused {count} restarts in a row; if the build or the program \
                        writes this file, make it write the same contents each time, or \
                        write to `OUT_DIR` or the target folder",
                    terminal.short(path)
                ));
            }
        }
    }
}
