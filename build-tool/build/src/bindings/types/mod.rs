//! The Rust types for Zig's structs, enums and vectors.

mod defaults;
mod enums;
mod packed;
mod structs;
mod subject;

use proc_macro2::TokenStream;
use quote::quote;
use subject::Subject;

pub(super) use defaults::expression;
pub(super) use packed::getter_names;
pub(super) use structs::field_names;

use super::docs;
use super::names::ident;
use super::spelling::{Spelling, array, is_bf16, is_fp8, number};
use zigkernel_compiler::interface::{Data, Definition, Shape, TypePath};

pub(super) fn definition(path: &TypePath, spelling: Spelling<'_>) -> TokenStream {
    if is_fp8(path) {
        let name = ident(path.name());
        return quote!(pub use ::zigkernel::float8::#name;);
    }
    if spelling.lenders.contains_key(path) {
        let theirs = spelling.inside(path).path(path);
        return quote!(pub use #theirs;);
    }
    let definition = &spelling.types[path];
    let subject =
        Subject { name: ident(path.name()), data: Data::Named(path.clone()), definition, spelling };
    let items = match &definition.shape {
        Shape::Struct(fields) => structs::definition(&subject, fields),
        Shape::Packed { bits, fields } => packed::definition(&subject, *bits, fields),
        Shape::Enum { signed, bits, is_open, tags } => {
            enums::definition(&subject, *signed, *bits, *is_open, tags)
        }
        Shape::Vector { len, element } => vector(&subject, *len, element),
    };

    let name = &subject.name;
    let doc = docs::attributes(&[&definition.doc, &format!("Zig's `{}`.", definition.zig_name)]);
    let default = defaults::of_type(path, spelling);
    // Every bit pattern is a valid Rust value. To be zeroable, all zeros must also be valid for the
    // kernel.
    let zeroable = spelling
        .types
        .zero_is_valid(&subject.data)
        .then(|| quote!(::zigkernel::__trusted!(ValidAsZeroBits for #name);));
    let twin = is_bf16(&subject.data)
        .then(|| quote!(impl ::zigkernel::__private::GeneratedBf16 for #name {}));
    let layout = layout_assertions(&subject);
    quote! {
        #doc
        #items

        impl ::core::default::Default for #name {
            fn default() -> Self {
                #default
            }
        }

        ::zigkernel::__trusted!(DeviceRepr for #name);
        #zeroable
        #twin

        const _: () = { #layout };
    }
}

fn layout_assertions(subject: &Subject<'_>) -> TokenStream {
    let (name, Definition { size, align, shape, .. }) = (&subject.name, subject.definition);
    let mut facts = vec![
        (quote!(::core::mem::size_of::<#name>()), *size, "size".to_owned()),
        (quote!(::core::mem::align_of::<#name>()), *align, "alignment".to_owned()),
    ];
    if let Shape::Struct(fields) = shape {
        facts.extend(fields.iter().zip(structs::field_names(fields)).map(|(field, ident)| {
            (
                quote!(::core::mem::offset_of!(#name, #ident)),
                field.offset,
                format!("offset of `{ident}`"),
            )
        }));
    }
    let assertion = |(ours, zigs, what): (TokenStream, u64, String)| {
        let (message, zigs) = (format!("`{name}` has another {what} in Zig"), number(zigs));
        quote!(::core::assert!(#ours == #zigs, #message);)
    };
    facts.into_iter().map(assertion).collect()
}

fn vector(subject: &Subject<'_>, len: u64, element: &Data) -> TokenStream {
    let (name, derives, align) =
        (&subject.name, subject.derives(), number(subject.definition.align));
    let lanes = array(&subject.spelling.in_memory(element), len);
    quote! {
        #derives
        #[repr(C, align(#align))]
        pub struct #name(pub #lanes);

        impl ::core::convert::From<#lanes> for #name {
            fn from(lanes: #lanes) -> Self {
                Self(lanes)
            }
        }

        impl ::core::convert::From<#name> for #lanes {
            fn from(vector: #name) -> Self {
                vector.0
            }
        }
    }
}
