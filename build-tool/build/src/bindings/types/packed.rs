//! A packed struct: its backing integer, with a pair of methods for each field.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::subject::Subject;
use crate::bindings::docs;
use crate::bindings::names::Scope;
use crate::bindings::spelling::{integer, number};
use zigkernel_compiler::interface::{Data, Field, Shape, Types};
use zigkernel_compiler::rust_names::snake_case;

/// How many bits a field of this type takes.
pub(super) fn width(data: &Data, types: &Types) -> u32 {
    match data {
        Data::Bool => 1,
        Data::Int { bits, .. } => *bits,
        Data::Named(path)
            if let Shape::Packed { bits, .. } | Shape::Enum { bits, .. } = types[path].shape =>
        {
            bits
        }
        _ => types.size(data) as u32 * 8,
    }
}

/// The names of the getters, and the scope that contains them.
pub(in crate::bindings) fn getter_names(fields: &[Field]) -> (Scope, Vec<Ident>) {
    let mut scope = Scope::without(&["clone", "default", "from_raw", "to_raw"]);
    let getters = scope.members(fields.iter().map(|field| &*field.name), snake_case);
    (scope, getters)
}

pub(super) fn definition(subject: &Subject<'_>, bits: u32, fields: &[Field]) -> TokenStream {
    let (name, raw, bits) = (&subject.name, integer(false, bits), number(bits));
    let (mut scope, getters) = getter_names(fields);
    let labels: Vec<_> =
        getters.iter().map(|getter| getter.to_string().replace("r#", "")).collect();
    let setters: Vec<_> = labels.iter().map(|label| scope.claim(format!("with_{label}"))).collect();
    let methods = fields
        .iter()
        .zip(&getters)
        .zip(&setters)
        .map(|((field, get), set)| methods(subject, field, get, set));
    let nested =
        fields.iter().zip(&getters).filter(|(field, _)| matches!(field.data, Data::Named(_)));
    let nested = nested.map(|(_, getter)| getter);
    let label = name.to_string();
    quote! {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct #name(#raw);

        impl #name {
            #(#methods)*

            /// `None` if `raw` has a bit set past the last field, or an enum that is no tag.
            pub fn from_raw(raw: #raw) -> ::core::option::Option<Self> {
                ::zigkernel::__private::BitField::checked(Self(raw))
            }

            /// The backing integer.
            pub const fn to_raw(self) -> #raw {
                self.0
            }
        }

        impl ::core::fmt::Debug for #name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_struct(#label)#(.field(#labels, &Self::#getters(*self)))*.finish()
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
                ::zigkernel::__private::fits(self.0, #bits)
                    #(&& ::zigkernel::__private::BitField::is_valid(self.#nested()))*
            }
        }
    }
}

fn methods(subject: &Subject<'_>, field: &Field, getter: &Ident, setter: &Ident) -> TokenStream {
    let (types, ty) = (subject.spelling.types, subject.spelling.by_value(&field.data));
    let bits = width(&field.data, types);
    let (offset, width) = (number(field.offset), number(bits));
    let place = format!("`{}`: {bits} bits from bit {}.", field.name, field.offset);
    let doc = docs::attributes(&[&field.doc, &place]);
    let replaced = quote!(Self(::zigkernel::__private::insert(self.0, #offset, #width, value)));

    let summary = format!("A copy with another `{}`.", field.name);
    let is_narrow =
        matches!(field.data, Data::Int { .. }) && u64::from(bits) < types.size(&field.data) * 8;
    let set = if is_narrow {
        let doc = docs::attributes(&[
            &summary,
            "# Errors",
            &format!("If `value` does not fit in {bits} bits."),
        ]);
        let label = format!("{}.{}", subject.definition.zig_name, field.name);
        quote! {
            #doc
            pub fn #setter(self, value: #ty) -> ::core::result::Result<Self, ::zigkernel::Error> {
                ::zigkernel::__private::require_fit(#label, value, #width)?;
                Ok(#replaced)
            }
        }
    } else {
        let doc = docs::attributes(&[&summary]);
        quote!(#doc #[must_use] pub fn #setter(self, value: #ty) -> Self { #replaced })
    };
    quote! {
        #doc
        pub fn #getter(self) -> #ty {
            ::zigkernel::__private::extract(self.0, #offset, #width)
        }

        #set
    }
}
