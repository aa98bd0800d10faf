//! A plain or `extern` struct: the same fields, in the order of their offsets.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::subject::Subject;
use crate::bindings::docs;
use crate::bindings::names::Scope;
use crate::bindings::spelling::number;
use zigkernel_compiler::interface::{Field, Types};
use zigkernel_compiler::rust_names::snake_case;

pub(in crate::bindings) fn field_names(fields: &[Field]) -> Vec<Ident> {
    Scope::default().members(fields.iter().map(|field| &*field.name), snake_case)
}

/// The padding that C's layout rules would not insert, each gap as a name, an offset and a length.
pub(super) fn padding(fields: &[Field], types: &Types) -> Vec<(Ident, u64, u64)> {
    let (names, mut by_offset) = (field_names(fields), Vec::from_iter(fields));
    by_offset.sort_by_key(|field| field.offset);
    let mut free =
        (0u32..).map(|index| format_ident!("_padding{index}")).filter(|name| !names.contains(name));
    let (mut gaps, mut end) = (Vec::new(), 0u64);
    for field in by_offset {
        if end.next_multiple_of(types.align(&field.data)) != field.offset {
            gaps.extend(free.next().map(|name| (name, end, field.offset - end)));
        }
        end = field.offset + types.size(&field.data);
    }
    gaps
}

pub(super) fn definition(subject: &Subject<'_>, fields: &[Field]) -> TokenStream {
    let Subject { name, definition, spelling, .. } = subject;
    let (names, gaps) = (field_names(fields), padding(fields, spelling.types));
    let types: Vec<_> = fields.iter().map(|field| spelling.in_memory(&field.data)).collect();

    let own = fields.iter().zip(&names).zip(&types).map(|((field, name), ty)| {
        let doc = docs::or_else(&field.doc, &format!("`{}`", field.name));
        (field.offset, quote!(#doc pub #name: #ty))
    });
    let spare = gaps.iter().map(|(name, offset, len)| {
        let len = number(*len);
        (*offset, quote!(#[doc = " Keeps the next field where Zig has it."] pub #name: ::zigkernel::Padding<#len>))
    });
    let mut members: Vec<_> = own.chain(spare).collect();
    members.sort_by_key(|(offset, _)| *offset);
    let members = members.into_iter().map(|(_, member)| member);

    // Generate `new` only where padding makes a literal awkward. Otherwise the name stays free for
    // the user's own `impl`.
    let constructor = (!gaps.is_empty()).then(|| {
        let gaps = gaps.iter().map(|(name, ..)| name);
        // A field that keeps Zig's spelling may have the name of a type, which no parameter can.
        let mut scope = Scope::default();
        let params: Vec<_> = names
            .iter()
            .map(|name| scope.unique(name.to_string().trim_start_matches("r#")))
            .collect();
        let values = names
            .iter()
            .zip(&params)
            .map(|(name, param)| if name == param { quote!(#name) } else { quote!(#name: #param) });
        quote! {
            impl #name {
                /// Takes the fields in Zig's order, and fills in the padding.
                pub const fn new(#(#params: #types),*) -> Self {
                    Self { #(#values,)* #(#gaps: ::zigkernel::Padding::new()),* }
                }
            }
        }
    });

    let natural = fields.iter().map(|field| spelling.types.align(&field.data)).max();
    let align = number(definition.align);
    let align = (natural != Some(definition.align)).then(|| quote!(, align(#align)));
    let derives = subject.derives();
    quote! {
        #derives
        #[repr(C #align)]
        pub struct #name {
            #(#members),*
        }

        #constructor
    }
}
