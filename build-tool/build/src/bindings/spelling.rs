//! How types and numbers are written in generated code.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::names::ident;
use zigkernel_compiler::interface::{Data, TypePath, Types};

/// Writes types as they are seen from one module.
#[derive(Clone, Copy)]
pub(super) struct Spelling<'a> {
    pub(super) module: &'a [&'a str],
    pub(super) types: &'a Types,
}

impl Spelling<'_> {
    /// For what never comes back from the device as bytes, and so can be a Rust `bool`.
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

    /// It is relative, since the user chooses the module that includes the bindings.
    pub(super) fn path(self, path: &TypePath) -> TokenStream {
        let module = path.module();
        let shared =
            module.iter().zip(self.module).take_while(|(theirs, ours)| theirs == ours).count();
        let up = self.module[shared..].iter().map(|_| quote!(super));
        let down = module[shared..].iter().copied().chain([path.name()]).map(ident);
        quote!(#(#up::)* #(#down)::*)
    }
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
