//! The items beside a generic method: its sealed trait, with an impl for each instance, and its variants.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use zigkernel_compiler::interface::{Data, Instance, ParamType};

use super::GenericLauncher;
use crate::bindings::docs;
use crate::bindings::signature::{self, declarations};
use crate::bindings::spelling::number;

impl<'a> GenericLauncher<'a> {
    pub(in crate::bindings) fn items(&self) -> TokenStream {
        let mut items = self
            .variants
            .as_ref()
            .map(|variants| variants.definition(self.generic))
            .unwrap_or_default();
        if self.type_params.is_empty() {
            return items;
        }
        let mut firsts = Vec::<&Instance>::new();
        for instance in &self.generic.instances {
            if firsts.iter().all(|earlier| earlier.types != instance.types) {
                firsts.push(instance);
            }
        }
        items.extend(self.trait_definition(&firsts));
        items.extend(firsts.iter().map(|instance| self.implementation(instance)));
        items
    }

    /// The sealing supertrait, which no other trait in the module shares.
    fn seal(&self, others: &[TokenStream]) -> TokenStream {
        let marker = number(self.generic.instances[0].kernel as u64);
        quote!(__sealed::Sealed<([(); #marker], #(#others),*)>)
    }

    fn derived(&self) -> impl Iterator<Item = (usize, &Ident)> {
        self.associated.iter().enumerate().filter(|&(index, name)| {
            self.generic.param_types[index] == ParamType::Derived
                && !self.associated[..index].contains(name)
        })
    }

    fn launch_signature(&self, types: &[TokenStream]) -> TokenStream {
        let (module, params, result, unsafety) = (
            &self.locals.module,
            declarations(&self.params(types)),
            signature::result(),
            self.unsafety(),
        );
        let allow = unsafety.is_some().then(|| quote!(#[allow(unsafe_code)]));
        quote!(#allow #unsafety fn __launch(#module: &Module, #params) -> #result)
    }

    fn trait_definition(&self, firsts: &[&Instance]) -> TokenStream {
        let (name, method, mut types) = (&self.generic.name, &self.method, self.own_types());
        types[0] = quote!(Self);
        let list =
            Vec::from_iter(firsts.iter().map(|instance| self.describe(&instance.types))).join(", ");
        let given = Vec::from_iter(types.iter().map(|ty| format!("`{{{ty}}}`"))).join(" and ");
        let (message, note) = (
            format!("`{method}` is not instantiated for {given}"),
            format!("it is instantiated for {list}"),
        );
        let doc =
            docs::attributes(&[&format!("The types that `{name}` is instantiated for: {list}.")]);

        // These bounds let generic code create and copy buffers of the types.
        let abilities = |all: Vec<&Data>| {
            let has_zero = all.iter().all(|data| self.spelling.types.zero_is_valid(data));
            let zero = has_zero.then(|| quote!(+ ::zigkernel::cudarc::driver::ValidAsZeroBits));
            quote!(::zigkernel::Element #zero)
        };
        let associated = self.derived().map(|(index, name)| {
            let doc = docs::attributes(&[&format!(
                "The type of `{}`, or of its elements.",
                self.locals.params[index]
            )]);
            let abilities =
                abilities(firsts.iter().map(|instance| self.data(instance, index)).collect());
            quote!(#doc type #name: #abilities;)
        });
        let (bound, seal, own, launch) = (
            self.bound_for(&types),
            self.seal(&types[1..]),
            abilities(firsts.iter().map(|instance| &instance.types[0]).collect()),
            self.launch_signature(&types),
        );
        quote! {
            #doc
            #[diagnostic::on_unimplemented(message = #message, note = #note, note = "add it to the list of `cuda.instantiate`")]
            pub trait #bound: #seal + #own {
                #(#associated)*

                #[doc(hidden)]
                #launch;
            }
        }
    }

    fn data(&self, instance: &Instance, param: usize) -> &'a Data {
        self.kernels[instance.kernel].params[param].passing.data()
    }

    fn implementation(&self, instance: &Instance) -> TokenStream {
        let types = Vec::from_iter(instance.types.iter().map(|data| self.spelling.standard(data)));
        let associated = self.derived().map(|(index, name)| {
            let ty = self.spelling.standard(self.data(instance, index));
            quote!(type #name = #ty;)
        });
        let (first, bound, seal, module) =
            (&types[0], self.bound_for(&types), self.seal(&types[1..]), &self.locals.module);
        let (launch, body) =
            (self.launch_signature(&types), self.choice(&instance.types, &quote!(#module)));
        quote! {
            impl #seal for #first {}

            impl #bound for #first {
                #(#associated)*

                #[inline]
                #launch { #body }
            }
        }
    }
}
