//! Rust names for Zig's files, kernels and parameters.

use std::collections::HashSet;

use camino::Utf8Path;
use heck::ToSnakeCase;
use proc_macro2::{Ident, Span};

use crate::interface::Param;

/// Those of edition 2024, and reserved words.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// Keywords that not even `r#` makes into names.
const NEVER_RAW: [&str; 3] = ["crate", "self", "super"];

/// The module for a file, from its path within the kernels folder.
pub(crate) fn module_path(file: &Utf8Path) -> Vec<String> {
    file.with_extension("").iter().map(snake_case).collect()
}

pub(crate) fn method_name(symbol: &str) -> String {
    match snake_case(symbol) {
        // Kept free for the module's own use.
        name if name == "globals" => name + "_",
        name => name,
    }
}

/// A name that is already in snake case stays exactly as it is.
fn snake_case(name: &str) -> String {
    let is_snake = name.chars().all(|c| c == '_' || c.is_ascii_lowercase() || c.is_ascii_digit());
    let name = if is_snake { name.to_owned() } else { name.to_snake_case() };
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

/// The identifier for a name from this file.
pub(super) fn ident(name: &str) -> Ident {
    let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == name);
    if is_keyword {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

/// The names in one signature.
#[derive(Default)]
pub(super) struct Scope(HashSet<String>);

impl Scope {
    pub(super) fn parameters(&mut self, params: &[Param]) -> Vec<Ident> {
        // rustc's warnings about other scripts can be turned off only for a whole crate.
        let own = |param: &Param| param.name.clone().filter(|name| name.is_ascii());
        let name = |(index, param)| own(param).unwrap_or_else(|| format!("arg{index}"));
        params.iter().enumerate().map(name).map(|name| self.unique(&name)).collect()
    }

    /// `N` and `n` are both `n` in snake case; the later one gets an underscore.
    pub(super) fn unique(&mut self, name: &str) -> Ident {
        let mut name = snake_case(name);
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        ident(&name)
    }
}

#[test]
fn any_name_becomes_an_identifier() {
    for (name, expected) in [
        ("saxpy", "saxpy"),
        ("_tile__2", "_tile__2"),
        ("matMulF16", "mat_mul_f16"),
        ("My File-v2", "my_file_v2"),
        ("2d_tile", "_2d_tile"),
        ("Größe", "größe"),
        ("x²", "x_"),
        ("type", "r#type"),
        ("Self", "self_"),
        ("--", "unnamed"),
    ] {
        assert_eq!(ident(&snake_case(name)).to_string(), expected);
    }
}
