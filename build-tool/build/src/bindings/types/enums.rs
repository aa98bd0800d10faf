//! An enum: an integer with a constant for each tag.
//!
//! With a Rust enum, an invalid byte from the device would be undefined behaviour. The integer is
//! private, so that safe code cannot pass a kernel a value that is not a tag.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::subject::Subject;
use crate::bindings::docs;
use crate::bindings::names::Scope;
use crate::bindings::spelling::{integer, integer_from_bits, number};
use zigkernel_compiler::interface::Tag;
use zigkernel_compiler::rust_names::constant_case;

pub(super) fn tag_names(tags: &[Tag]) -> Vec<Ident> {
    Scope::without(&["from_raw", "to_raw"])
        .members(tags.iter().map(|tag| &*tag.name), constant_case)
}

pub(super) fn definition(
    subject: &Subject<'_>,
    signed: bool,
    bits: u32,
    is_open: bool,
    tags: &[Tag],
) -> TokenStream {
    let (name, raw, width) = (&subject.name, integer(signed, bits), number(bits));
    let names = tag_names(tags);
    let labels = names.iter().map(|name| name.to_string());
    let constants = tags.iter().zip(&names).map(|(tag, name)| {
        let doc = docs::or_else(&tag.doc, &format!("`.{}`", tag.name));
        let value = integer_from_bits(signed, bits, tag.bits);
        quote!(#doc pub const #name: Self = Self(#value);)
    });
    let (valid, is_valid) = match is_open {
        true => (
            " `None` if `raw` has more bits than Zig's type.",
            quote!(::zigkernel::__private::fits(self.0, #width)),
        ),
        false => (" `None` if no tag has this value.", quote!([#(Self::#names),*].contains(&self))),
    };
    let label = name.to_string();
    quote! {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct #name(#raw);

        impl #name {
            #(#constants)*

            #[doc = #valid]
            pub fn from_raw(raw: #raw) -> ::core::option::Option<Self> {
                ::zigkernel::__private::BitField::checked(Self(raw))
            }

            /// The integer value.
            pub const fn to_raw(self) -> #raw {
                self.0
            }
        }

        impl ::core::fmt::Debug for #name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match *self {
                    #(Self::#names => f.write_str(#labels),)*
                    Self(raw) => f.debug_tuple(#label).field(&raw).finish(),
                }
            }
        }

        impl ::zigkernel::__private::BitField for #name {
            fn unpack(bits: u128, width: u32) -> Self {
                Self(::zigkernel::__private::BitField::unpack(bits, width))
            }

            fn pack(self) -> u128 {
                ::zigkernel::__private::BitField::pack(self.0)
            }

            fn is_valid(self) -> bool {
                #is_valid
            }
        }
    }
}
