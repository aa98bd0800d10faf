//! Warns when a check has covered less than it was asked to, so that the run is not mistaken for a clean one.

use std::collections::BTreeSet;
use std::io::{Write, stderr};
use std::sync::Mutex;

use crate::lock::lock;

/// Prints `text`, unless this process already has.
pub(crate) fn notice(text: String) {
    static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let line = format!("zigkernel emulator: {text}\n");
    if lock(&PRINTED).insert(text) {
        // Rust's test harness would drop what a passing test prints with `eprintln!`.
        _ = stderr().write_all(line.as_bytes());
    }
}
