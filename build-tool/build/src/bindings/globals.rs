//! `Module::globals`, and a method for each global.

use proc_macro2::TokenStream;
use quote::quote;

use super::docs;
use super::names::Scope;
use super::spelling::{Spelling, number};
use zigkernel_compiler::interface::Global;
use zigkernel_compiler::rust_names::snake_case;

/// The method of `Module`, and the type that it returns; nothing for a file with no globals.
pub(super) fn globals(
    globals: &[Global],
    spelling: Spelling<'_>,
) -> Option<(TokenStream, TokenStream)> {
    globals.first()?;
    let names = Scope::default().members(globals.iter().map(|global| &*global.symbol), snake_case);
    let methods = globals.iter().zip(names).zip(0u32..).map(|((global, name), index)| {
        let memory = if global.is_constant_memory { "constant" } else { "global" };
        let doc =
            docs::attributes(&[&global.doc, &format!("`{}`, in {memory} memory.", global.symbol)]);
        let (ty, index) = (spelling.in_memory(&global.data), number(index));
        quote! {
            #doc
            pub fn #name(self) -> ::zigkernel::Global<'a, #ty> {
                ::zigkernel::__trusted!(self.0.global(#index))
            }
        }
    });
    let accessor = quote! {
        /// The variables that the kernels share with the host.
        pub fn globals(&self) -> Globals<'_> {
            Globals(&self.0)
        }
    };
    let definition = quote! {
        /// The variables of one [`Module`] and its clones.
        #[derive(Clone, Copy, Debug)]
        pub struct Globals<'a>(&'a ::zigkernel::__private::Loaded);

        impl<'a> Globals<'a> {
            #(#methods)*
        }
    };
    Some((accessor, definition))
}
