//! The identifiers in generated code, kept unique within each scope.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span};

use zigkernel_compiler::interface::Param;
use zigkernel_compiler::rust_names::{identifier, snake_case};

/// The keywords of edition 2024, and the reserved words.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// `name` comes from `rust_names`.
pub(super) fn ident(name: &str) -> Ident {
    let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == name);
    if is_keyword {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

/// The names in one signature, or in one type.
#[derive(Clone, Default)]
pub(super) struct Scope(HashSet<String>);

impl Scope {
    pub(super) fn without(reserved: &[&str]) -> Self {
        Self(reserved.iter().map(|&name| name.to_owned()).collect())
    }

    /// Names that would collide after `convert` keep Zig's spelling, so that the result never
    /// depends on their order.
    pub(super) fn members<'a>(
        &mut self,
        names: impl Iterator<Item = &'a str>,
        convert: fn(&str) -> String,
    ) -> Vec<Ident> {
        let names: Vec<_> =
            names.enumerate().map(|(index, name)| ascii(Some(name), "field", index)).collect();
        let mut uses = HashMap::new();
        names.iter().for_each(|name| *uses.entry(convert(name)).or_insert(0) += 1);
        let choose =
            |name: &String| if uses[&convert(name)] > 1 { identifier(name) } else { convert(name) };
        names.iter().map(choose).map(|name| self.claim(name)).collect()
    }
    pub(super) fn parameters(&mut self, params: &[Param]) -> Vec<Ident> {
        let name = |(index, param): (_, &Param)| ascii(param.name.as_deref(), "arg", index);
        params.iter().enumerate().map(name).map(|name| self.unique(&name)).collect()
    }

    /// `N` and `n` are both `n` in snake case; the later one gets an underscore.
    pub(super) fn unique(&mut self, name: &str) -> Ident {
        self.claim(snake_case(name))
    }

    pub(super) fn claim(&mut self, mut name: String) -> Ident {
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        ident(&name)
    }
}

/// rustc's warnings about non-ASCII identifiers can be turned off only for a whole crate.
fn ascii(name: Option<&str>, otherwise: &str, position: usize) -> String {
    name.filter(|name| name.is_ascii())
        .map_or_else(|| format!("{otherwise}{position}"), String::from)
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
