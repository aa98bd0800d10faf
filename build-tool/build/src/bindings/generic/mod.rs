//! The method for all instances of one `instantiate`.
//!
//! Its first type parameter has a sealed trait, which is implemented for each type in the list and holds the
//! launch. So Rust chooses the kernel at compile time, and each instance checks its own contract.

mod bound;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use zigkernel_compiler::interface::{Data, Generic, Instance, Kernel, ParamType, Passing};
use zigkernel_compiler::rust_names::type_name;

use super::names::Scope;
use super::signature::{self, Locals, declarations, parameter_type};
use super::spelling::{Spelling, is_bf16};
use super::variants::{self, Variants};
use super::{body, docs};

pub(super) struct GenericLauncher<'a> {
    generic: &'a Generic,
    kernels: &'a [Kernel],
    spelling: Spelling<'a>,
    method: Ident,
    locals: Locals,
    /// The trait, if there are type parameters.
    bound: Ident,
    type_params: Vec<Ident>,
    /// The name of the trait's associated type for each kernel parameter. Parameters of the same
    /// type share a name.
    associated: Vec<Ident>,
    variants: Option<Variants>,
}

impl<'a> GenericLauncher<'a> {
    /// `items` are the names already used in the method's module.
    pub(super) fn new(
        generic: &'a Generic,
        kernels: &'a [Kernel],
        method: Ident,
        items: &mut Scope,
        spelling: Spelling<'a>,
    ) -> Self {
        let locals = Locals::of(&kernels[generic.instances[0].kernel]);
        let mut item = |suffix| items.claim(type_name(&format!("{} {suffix}", generic.name)));
        let (bound, variants) = (
            item("Element"),
            (!generic.variants.is_empty()).then(|| Variants::new(generic, item("Variant"))),
        );
        let mut scope = items.clone();
        let type_params =
            generic.type_params.iter().map(|name| scope.claim(type_name(name))).collect();
        let mut associated = Vec::<Ident>::new();
        for (index, name) in locals.params.iter().enumerate() {
            let data = |instance: &Instance, param: usize| {
                kernels[instance.kernel].params[param].passing.data()
            };
            let is_alike = |&earlier: &usize| {
                generic.instances.iter().all(|each| data(each, earlier) == data(each, index))
            };
            associated.push(match (0..index).find(is_alike) {
                Some(earlier) => associated[earlier].clone(),
                None => scope.claim(type_name(name.to_string().trim_start_matches("r#"))),
            });
        }
        Self {
            generic,
            kernels,
            spelling,
            method,
            locals,
            bound,
            type_params,
            associated,
            variants,
        }
    }

    pub(super) fn first(&self) -> &'a Kernel {
        &self.kernels[self.generic.instances[0].kernel]
    }

    pub(super) fn kernels(&self) -> impl Iterator<Item = usize> {
        self.generic.instances.iter().map(|instance| instance.kernel)
    }

    /// The method's trait, if the method has exactly one type parameter.
    pub(super) fn bound_of_one_type(&self) -> Option<&Ident> {
        (self.type_params.len() == 1).then_some(&self.bound)
    }

    fn own_types(&self) -> Vec<TokenStream> {
        self.type_params.iter().map(|name| quote!(#name)).collect()
    }

    /// The trait, for these types. The first is the one that implements it.
    fn bound_for(&self, types: &[TokenStream]) -> TokenStream {
        let (bound, others) = (&self.bound, &types[1..]);
        if others.is_empty() { quote!(#bound) } else { quote!(#bound<#(#others),*>) }
    }

    /// The parameters, where the type parameters are spelt as `types`.
    fn params(&self, types: &[TokenStream]) -> Vec<(&Ident, TokenStream)> {
        let params =
            self.first().params.iter().zip(&self.generic.param_types).zip(&self.associated);
        let params = params.map(|((param, kind), associated)| {
            let data = match (*kind, &param.passing) {
                (ParamType::Fixed, Passing::Value(data)) if !is_bf16(data) => {
                    self.spelling.by_value(data)
                }
                (ParamType::Fixed, passing) => self.spelling.standard(passing.data()),
                (ParamType::Given(position), _) => types[position].clone(),
                (ParamType::Derived, _) => {
                    let (first, bound) = (&types[0], self.bound_for(types));
                    quote!(<#first as #bound>::#associated)
                }
            };
            parameter_type(&param.passing, &data)
        });
        self.locals.list(
            self.first(),
            self.variants.as_ref().map(|variants| &variants.name),
            params,
        )
    }

    fn unsafety(&self) -> Option<TokenStream> {
        (!self.first().contract.is_safe).then(|| quote!(unsafe))
    }

    pub(super) fn signature(&self) -> TokenStream {
        let (method, types, unsafety, result) =
            (&self.method, self.own_types(), self.unsafety(), signature::result());
        let generics = types.split_first().map(|(first, others)| {
            let bound = self.bound_for(&types);
            quote!(<#first: #bound #(, #others)*>)
        });
        let params = declarations(&self.params(&types));
        quote!(#unsafety fn #method #generics(&self, #params) -> #result)
    }

    pub(super) fn documentation(&self) -> TokenStream {
        let symbols =
            Vec::from_iter(self.kernels().map(|index| format!("`{}`", self.kernels[index].symbol)));
        docs::launcher(
            self.first(),
            &self.locals.params,
            &format!("Launches one of {}.", symbols.join(", ")),
        )
    }

    pub(super) fn body(&self) -> TokenStream {
        let types = self.own_types();
        let Some(first) = types.first() else { return self.choice(&[], &quote!(self)) };
        let (bound, names) =
            (self.bound_for(&types), self.params(&types).into_iter().map(|(name, _)| name));
        let call = quote!(<#first as #bound>::__launch(self, #(#names),*));
        self.unsafety().map_or(call.clone(), |keyword| quote!(#keyword { #call }))
    }

    /// Launches the instance for `types` that has the caller's variant.
    fn choice(&self, types: &[Data], module: &TokenStream) -> TokenStream {
        let launch = |instance: &Instance| {
            body::launch(
                &self.kernels[instance.kernel],
                instance.kernel,
                module,
                &self.locals,
                self.spelling.types,
            )
        };
        let mut instances =
            self.generic.instances.iter().filter(|instance| instance.types == types);
        let Some(Variants { name, tags }) = &self.variants else {
            return instances.next().map(launch).unwrap_or_default();
        };
        let arms = tags.iter().enumerate().map(|(index, tag)| {
            let body = instances
                .clone()
                .find(|instance| instance.variant == Some(index))
                .map_or_else(|| self.refusal(types, index), launch);
            quote!(#name::#tag => { #body })
        });
        let variant = &self.locals.variant;
        quote!(match #variant { #(#arms)* })
    }

    fn refusal(&self, types: &[Data], variant: usize) -> TokenStream {
        let (name, arguments) = (
            &self.generic.name,
            format!("{} with {}", self.describe(types), variants::text(self.generic, variant)),
        );
        quote!(::core::result::Result::Err(::zigkernel::__private::no_instance(#name, #arguments)))
    }

    /// As in `f32`, or `(f16, f32)`.
    fn describe(&self, types: &[Data]) -> String {
        let name = |data| {
            self.spelling
                .standard(data)
                .to_string()
                .replace(' ', "")
                .replace("::zigkernel::", "")
                .replace("super::", "")
        };
        let names = Vec::from_iter(types.iter().map(name)).join(", ");
        if types.len() == 1 { format!("`{names}`") } else { format!("`({names})`") }
    }
}
