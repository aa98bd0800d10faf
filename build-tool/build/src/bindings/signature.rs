//! The parameters of a launcher.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use zigkernel_compiler::interface::{Buffer, Kernel, Passing};

use super::names::Scope;
use super::spelling::number;

/// The names in one launcher. The kernel's parameters are named first, so a collision renames our
/// variables.
pub(super) struct Locals {
    pub(super) params: Vec<Ident>,
    pub(super) stream: Ident,
    pub(super) launch: Ident,
    pub(super) call: Ident,
    pub(super) sides: Ident,
    pub(super) arguments: Ident,
    pub(super) variant: Ident,
    pub(super) module: Ident,
}

impl Locals {
    pub(super) fn of(kernel: &Kernel) -> Self {
        let mut scope = Scope::default();
        let params = scope.parameters(&kernel.params);
        let [stream, launch, call, sides, arguments, variant, module] =
            ["stream", "launch", "call", "sides", "arguments", "variant", "module"]
                .map(|name| scope.unique(name));
        Self { params, stream, launch, call, sides, arguments, variant, module }
    }

    /// Each parameter after `self`, as its name and its type. `types` are the types of the kernel's
    /// parameters.
    pub(super) fn list(
        &self,
        kernel: &Kernel,
        variant: Option<&Ident>,
        types: impl Iterator<Item = TokenStream>,
    ) -> Vec<(&Ident, TokenStream)> {
        let mut list = vec![(&self.stream, quote!(&::zigkernel::cudarc::driver::CudaStream))];
        list.extend(variant.map(|ty| (&self.variant, quote!(#ty))));
        if kernel.contract.grid.is_none() {
            list.push((&self.launch, quote!(impl ::core::convert::Into<::zigkernel::Launch>)));
        }
        list.extend(self.params.iter().zip(types));
        list
    }
}

/// The parameters as they are written in a signature.
pub(super) fn declarations(list: &[(&Ident, TokenStream)]) -> TokenStream {
    let declared = list.iter().map(|(name, ty)| quote!(#name: #ty));
    quote!(#(#declared),*)
}

pub(super) fn result() -> TokenStream {
    quote!(::core::result::Result<(), ::zigkernel::Error>)
}

/// `data` is the type of the value, or of an element.
pub(super) fn parameter_type(passing: &Passing, data: &TokenStream) -> TokenStream {
    let Passing::Buffer(buffer) = passing else { return data.clone() };
    let is_map = buffer.extent.tile().is_some();
    match (buffer.extent.rank().map(|rank| number(rank as u64)), buffer.writable) {
        (Some(rank), true) if is_map => quote!(::zigkernel::TensorMapMut<'_, #data, #rank>),
        (Some(rank), false) if is_map => quote!(::zigkernel::TensorMap<'_, #data, #rank>),
        (Some(rank), true) => quote!(::zigkernel::ViewMut<'_, #data, #rank>),
        (Some(rank), false) => quote!(::zigkernel::View<'_, #data, #rank>),
        (None, true) => borrowed(buffer, &quote!(::zigkernel::BufferMut<#data>)),
        (None, false) => borrowed(buffer, &quote!(::zigkernel::Buffer<#data>)),
    }
}

/// A reference to anything that has the trait `bound`.
pub(super) fn borrowed(buffer: &Buffer, bound: &TokenStream) -> TokenStream {
    let reference = if buffer.writable { quote!(&mut) } else { quote!(&) };
    // With `impl`, a bare `None` would need a type annotation.
    if buffer.optional {
        quote!(::core::option::Option<#reference dyn #bound>)
    } else {
        quote!(#reference impl #bound)
    }
}
