//! How types and numbers are written in generated code.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::names::{Scope, ident};
use crate::libraries::{LIBRARIES, path_in};
use zigkernel_compiler::interface::{Data, TypePath, Types};
use zigkernel_compiler::rust_names::snake_case;

/// Writes types as they are seen from one module.
#[derive(Clone, Copy)]
pub(super) struct Spelling<'a> {
    pub(super) module: &'a [&'a str],
    pub(super) types: &'a Types,
    /// The library of each type that is not generated here.
    pub(super) lenders: &'a BTreeMap<TypePath, String>,
    /// While a library type's value is being written, that library. The types of its fields come
    /// from the same library.
    pub(super) lender: Option<&'a str>,
}

impl Spelling<'_> {
    /// The type of data passed by value. It never comes back from the device as bytes, so it can be
    /// a Rust `bool`.
    pub(super) fn by_value(self, data: &Data) -> TokenStream {
        match data {
            Data::Bool => quote!(bool),
            Data::Array { len, element } => array(&self.by_value(element), *len),
            _ => self.in_memory(data),
        }
    }

    pub(super) fn in_memory(self, data: &Data) -> TokenStream {
        match data {
            Data::Bool => quote!(::zigkernel::Bool),
            Data::Int { signed, bits } => integer(*signed, *bits),
            Data::Size { signed: true } => quote!(isize),
            Data::Size { signed: false } => quote!(usize),
            Data::Float { bits: 16 } => quote!(::zigkernel::half::f16),
            Data::Float { bits: 32 } => quote!(f32),
            Data::Float { .. } => quote!(f64),
            Data::Array { len, element } => array(&self.in_memory(element), *len),
            Data::Pointer { pointee, is_slice } => {
                let pointee = pointee
                    .as_ref()
                    .map_or(quote!(::core::ffi::c_void), |data| self.in_memory(data));
                let pointer = if *is_slice { quote!(RawSlice) } else { quote!(RawPointer) };
                quote!(::zigkernel::#pointer<#pointee>)
            }
            Data::Named(path) => self.path(path),
        }
    }

    /// The types and traits of this module.
    pub(super) fn names_in_use(self) -> Scope {
        let own =
            self.types.0.keys().filter(|path| path.module() == self.module).map(TypePath::name);
        Scope::without(&Vec::from_iter(own.chain(["Globals", "Module", "Self"])))
    }

    /// For generic kernels and views, which take `half::bf16` in place of the generated type.
    pub(super) fn standard(self, data: &Data) -> TokenStream {
        match data {
            Data::Array { len, element } => array(&self.standard(element), *len),
            _ if is_bf16(data) => quote!(::zigkernel::half::bf16),
            Data::Named(path) if is_fp8(path) => {
                let name = ident(path.name());
                quote!(::zigkernel::float8::#name)
            }
            _ => self.in_memory(data),
        }
    }

    /// The spelling to use for the type at `path` and for its fields.
    pub(super) fn inside(self, path: &TypePath) -> Self {
        Self { lender: self.lender.or(self.lenders.get(path).map(String::as_str)), ..self }
    }

    /// A relative path, since the user chooses the module that includes the bindings.
    pub(super) fn path(self, path: &TypePath) -> TokenStream {
        if let Some(library) = self.lender {
            let (up, package) = (self.module.iter().map(|_| quote!(super)), snake_case(library));
            let down = [LIBRARIES, &package]
                .into_iter()
                .chain(path_in(library, path).split("::"))
                .map(ident);
            return quote!(#(#up::)* #(#down)::*);
        }
        let module = path.module();
        let shared =
            module.iter().zip(self.module).take_while(|(theirs, ours)| theirs == ours).count();
        let up = self.module[shared..].iter().map(|_| quote!(super));
        let down = module[shared..].iter().copied().chain([path.name()]).map(ident);
        quote!(#(#up::)* #(#down)::*)
    }
}

/// Whether it is the device library's `Bf16`, or an array of those.
pub(super) fn is_bf16(data: &Data) -> bool {
    match data {
        Data::Array { element, .. } => is_bf16(element),
        Data::Named(path) => library_name(path) == Some("Bf16"),
        _ => false,
    }
}

/// Whether it is one of the device library's 8-bit floats, which the `float8` crate has under the same name.
pub(super) fn is_fp8(path: &TypePath) -> bool {
    matches!(library_name(path), Some("F8E4M3" | "F8E5M2"))
}

fn library_name(path: &TypePath) -> Option<&str> {
    (path.module() == [zigkernel_device::MODULE]).then(|| path.name())
}

/// The narrowest Rust integer that holds one of Zig's.
pub(super) fn integer(signed: bool, bits: u32) -> TokenStream {
    let name =
        format_ident!("{}{}", if signed { "i" } else { "u" }, bits.next_power_of_two().max(8));
    quote!(#name)
}

pub(super) fn array(element: &TokenStream, len: u64) -> TokenStream {
    let len = number(len);
    quote!([#element; #len])
}

pub(super) fn number(value: impl Into<u128>) -> Literal {
    Literal::u128_unsuffixed(value.into())
}

/// The literal for an integer that is `width` bits wide.
pub(super) fn integer_from_bits(signed: bool, width: u32, bits: u128) -> Literal {
    let spare = 128 - width;
    if signed {
        Literal::i128_unsuffixed((bits << spare).cast_signed() >> spare)
    } else {
        number(bits)
    }
}
