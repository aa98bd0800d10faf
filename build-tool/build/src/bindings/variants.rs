//! The enum by which Rust chooses among the values that a generic kernel was instantiated with.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use zigkernel_compiler::interface::Generic;
use zigkernel_compiler::rust_names::type_name;

use super::docs;
use super::names::Scope;

pub(super) struct Variants {
    pub(super) name: Ident,
    pub(super) tags: Vec<Ident>,
}

impl Variants {
    pub(super) fn new(generic: &Generic, name: Ident) -> Self {
        // A word is a clear name by itself, but a number or a boolean needs the name of its
        // setting.
        let words = |(setting, value): (&String, &String)| {
            let is_word = value.starts_with(char::is_alphabetic) && value.parse::<bool>().is_err();
            if is_word { value.clone() } else { format!("{setting} {value}") }
        };
        let mut scope = Scope::without(&["ALL"]);
        let tag = |values: &Vec<String>| {
            scope.claim(type_name(
                &Vec::from_iter(generic.settings.iter().zip(values).map(words)).join(" "),
            ))
        };
        Self { name, tags: generic.variants.iter().map(tag).collect() }
    }

    pub(super) fn definition(&self, generic: &Generic) -> TokenStream {
        let (Self { name, tags }, count) = (self, Literal::usize_unsuffixed(self.tags.len()));
        let texts = Vec::from_iter((0..tags.len()).map(|variant| text(generic, variant)));
        let tag_docs = texts.iter().map(|text| docs::attributes(&[&format!("`{text}`")]));
        let doc = docs::attributes(&[&format!(
            "The values that `{}` is instantiated with.",
            generic.name
        )]);
        let mut scope = Scope::without(&["clone", "eq", "fmt", "hash", "to_string"]);
        let getters =
            (0..generic.settings.len()).filter_map(|index| self.getter(generic, index, &mut scope));
        quote! {
            #doc
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            #[allow(clippy::enum_variant_names)]
            pub enum #name {
                #(#tag_docs #tags),*
            }

            impl #name {
                /// In the order of the list.
                pub const ALL: [Self; #count] = [#(Self::#tags),*];

                #(#getters)*
            }

            impl ::core::fmt::Display for #name {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    f.pad(match self {
                        #(Self::#tags => #texts),*
                    })
                }
            }
        }
    }

    /// For a setting whose values are all integers, or all booleans.
    fn getter(&self, generic: &Generic, index: usize, scope: &mut Scope) -> Option<TokenStream> {
        let values = || generic.variants.iter().map(|values| &values[index]);
        let ty = if values().all(|value| value.parse::<u64>().is_ok()) {
            quote!(usize)
        } else if values().all(|value| value.parse::<i64>().is_ok()) {
            quote!(i64)
        } else {
            values().all(|value| value.parse::<bool>().is_ok()).then(|| quote!(bool))?
        };
        let (setting, tags) = (&generic.settings[index], &self.tags);
        let (method, doc) =
            (scope.unique(setting), docs::attributes(&[&format!("Its `{setting}`.")]));
        let values = values().map(|value| match value.parse() {
            Ok(number) => Literal::i128_unsuffixed(number).into_token_stream(),
            Err(_) => (value == "true").into_token_stream(),
        });
        Some(quote! {
            #doc
            pub const fn #method(self) -> #ty {
                match self {
                    #(Self::#tags => #values),*
                }
            }
        })
    }
}

/// As in `rows = 64, columns = 32`.
pub(super) fn text(generic: &Generic, variant: usize) -> String {
    let pairs = generic.settings.iter().zip(&generic.variants[variant]);
    Vec::from_iter(pairs.map(|(setting, value)| format!("{setting} = {value}"))).join(", ")
}
