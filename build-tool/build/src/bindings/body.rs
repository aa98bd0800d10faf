//! The statements that launch one kernel.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use zigkernel_compiler::interface::{Buffer, Data, Extent, Kernel, Passing, Tile, Types};

use super::contract;
use super::signature::Locals;
use super::spelling::{is_bf16, number};

/// `index` is the kernel's position in `module`.
pub(super) fn launch(
    kernel: &Kernel,
    index: usize,
    module: &TokenStream,
    locals: &Locals,
    types: &Types,
) -> TokenStream {
    let (Locals { params, stream, launch, call, sides, arguments, .. }, contract) =
        (locals, &kernel.contract);
    let (index, names) =
        (Literal::usize_unsuffixed(index), contract::Names { call, sides, params, types });
    let has_a_say = [&contract.block, &contract.shared_bytes, &contract.cluster]
        .into_iter()
        .any(Option::is_some)
        || contract.is_cooperative;
    let (begin, shape) = if has_a_say {
        (
            quote!(let mut #call = #module.0.begin(#index, #stream)?;),
            Some(contract::shape(contract, &names, launch)),
        )
    } else {
        (quote!(let #call = #module.0.call(#index, #stream, #launch.into())?;), None)
    };
    let leases =
        kernel.params.iter().zip(params).filter_map(|(param, name)| match &param.passing {
            Passing::Buffer(buffer) => Some(lease(buffer, param.label(), name, call)),
            Passing::Value(_) => None,
        });
    let checks = contract::checks(contract, &names);
    let maps = kernel.params.iter().zip(params).filter_map(|(param, name)| {
        let (Passing::Buffer(buffer), label) = (&param.passing, param.label()) else { return None };
        buffer.extent.tile().map(|_| quote!(#call.require_elements(&#name, #label)?;))
    });
    let pointers = kernel.params.iter().zip(params).map(|(param, name)| match param.passing {
        Passing::Value(_) => quote!(::zigkernel::__private::by_value(&#name)),
        Passing::Buffer(_) => quote!(#name.argument()),
    });
    quote! {
        #begin
        #(#leases)*
        #shape
        #checks
        #(#maps)*
        let #arguments = &mut [#(#pointers),*];
        ::zigkernel::__trusted!(#call.launch(#arguments))
    }
}

fn lease(buffer: &Buffer, label: &str, name: &Ident, call: &Ident) -> TokenStream {
    if let Some(Tile { rows, columns, swizzle }) = buffer.extent.tile() {
        let method = if buffer.writable { quote!(write_tiles) } else { quote!(read_tiles) };
        let [rows, columns, swizzle] = [rows, columns, swizzle].map(number);
        let kind = element_kind(&buffer.element);
        let tile = quote!(::zigkernel::__private::Tile { rows: #rows, columns: #columns, swizzle: #swizzle, kind: #kind });
        return quote!(let #name = #call.#method(#name, #label, #tile)?;);
    }
    if buffer.extent.rank().is_some() {
        let method = if buffer.writable { quote!(write_view) } else { quote!(read_view) };
        return quote!(let #name = #call.#method(#name, #label)?;);
    }
    let method = if buffer.writable { quote!(write) } else { quote!(read) };
    let (align, is_single) = (number(buffer.align), buffer.extent == Extent::One);
    let lease = quote!(#call.#method(#name, #label, #align, #is_single));
    if buffer.optional {
        quote!(let #name = #name.map_or(Ok(::zigkernel::__private::Lease::NULL), |#name| #lease)?;)
    } else {
        quote!(let #name = #lease?;)
    }
}

/// The kind of element, which a reducing copy needs to know.
fn element_kind(element: &Data) -> TokenStream {
    let kind = match element {
        Data::Float { .. } => quote!(Float),
        Data::Int { signed: true, .. } | Data::Size { signed: true } => quote!(Signed),
        Data::Named(_) if is_bf16(element) => quote!(Bf16),
        _ => quote!(Bits),
    };
    quote!(::zigkernel::__private::ElementKind::#kind)
}
