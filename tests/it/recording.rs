//! Lets the tests run on a GPU machine that has no compiler.
//!
//! With `ZIGKERNEL_TESTS_RECORD`, what each compiler gave is kept in that folder. Tests that find
//! such a folder beside their program, as in the pack for a GPU machine, take everything from there.

use std::hash::Hash;
use std::{env, fs};

use zigkernel_build::tool::{Key, write_atomically};

/// What `compile` gives. `input` is all that it depends on.
pub(crate) fn recorded(input: impl Hash, compile: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
    let name = Key::of(input).to_string();
    let shipped = env::current_exe().unwrap().with_file_name("recorded");
    if shipped.is_dir() {
        return fs::read(shipped.join(name)).expect("the pack has no recording for this input");
    }
    let output = compile();
    if let Ok(folder) = env::var("ZIGKERNEL_TESTS_RECORD") {
        write_atomically(format!("{folder}/{name}").as_str().into(), &output).unwrap();
    }
    output
}

pub(crate) fn recorded_text(input: impl Hash, compile: impl FnOnce() -> String) -> String {
    String::from_utf8(recorded(input, || compile().into_bytes())).unwrap()
}

pub(crate) fn recorded_result(
    input: impl Hash,
    compile: impl FnOnce() -> Result<String, String>,
) -> Result<String, String> {
    let text = recorded_text(input, || compile().unwrap_or_else(|error| format!("!{error}")));
    text.strip_prefix('!').map(String::from).map_or(Ok(text), Err)
}
