//! Converts Zig names to Rust names. An interface holds the names of its types, and launchers use
//! the rest.

use camino::Utf8Path;
use heck::{ToShoutySnakeCase, ToSnakeCase};

/// Keywords that not even `r#` makes into names.
const NEVER_RAW: [&str; 4] = ["crate", "self", "Self", "super"];

/// What a generated module declares or uses itself.
const OWN_ITEMS: [&str; 6] = ["CODE", "Globals", "Module", "None", "Ok", "Some"];

/// The module for a file, from its path within the kernels folder.
pub fn module_path(file: &Utf8Path) -> Vec<String> {
    file.with_extension("").iter().map(snake_case).collect()
}

/// `Pair(u8,4)` is `PairU8_4`, and `Outer.inner` is `OuterInner`.
pub fn type_name(zig_name: &str) -> String {
    let mut name = String::new();
    // A string is printed as `"text"[0..4]`.
    let parts = zig_name.split("\"[0..").enumerate();
    let zig_name: String = parts
        .map(|(index, part)| part.trim_start_matches(|c: char| index > 0 && c.is_ascii_digit()))
        .collect();
    for word in zig_name
        .replace('-', " Minus")
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        if name.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
            name.push('_');
        }
        let mut letters = word.chars();
        name.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    let name = identifier(&name);
    if OWN_ITEMS.contains(&&*name) { name + "_" } else { name }
}

pub fn constant_case(name: &str) -> String {
    identifier(&name.to_shouty_snake_case())
}

/// The Rust name for a constant at the top level of a module.
pub fn constant_name(name: &str) -> String {
    let name = constant_case(name);
    if OWN_ITEMS.contains(&&*name) { name + "_" } else { name }
}

/// A name that is already in snake case stays exactly as it is.
pub fn snake_case(name: &str) -> String {
    let is_snake = name.chars().all(|c| c == '_' || c.is_ascii_lowercase() || c.is_ascii_digit());
    if is_snake { identifier(name) } else { identifier(&name.to_snake_case()) }
}

/// `name`, changed as little as it must be to be valid in Rust. It may still need an `r#`.
pub fn identifier(name: &str) -> String {
    let name = name.replace(|c| !unicode_ident::is_xid_continue(c), "_");
    if name.chars().all(|c| c == '_') {
        "unnamed".to_owned()
    } else if !name.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c)) {
        format!("_{name}")
    } else if NEVER_RAW.contains(&&*name) {
        name + "_"
    } else {
        name
    }
}
