//! The method that launches one kernel.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::docs;
use super::names::{Scope, ident, method_name};
use crate::interface::{Data, Kernel, Param, Passing};

pub(super) fn launcher(index: usize, kernel: &Kernel) -> TokenStream {
    // The kernel's own names come first, so that ours are the ones that give way.
    let mut scope = Scope::default();
    let names = scope.parameters(&kernel.params);
    let (stream, launch) = (scope.unique("stream"), scope.unique("launch"));

    let doc = documentation(kernel, &names);
    let (method, index) = (ident(&method_name(&kernel.symbol)), Literal::usize_unsuffixed(index));
    let types = kernel.params.iter().map(|param| parameter_type(&param.passing));
    let arguments = kernel
        .params
        .iter()
        .zip(&names)
        .map(|(param, name)| argument(&param.passing, name, &stream));
    let import = (!names.is_empty()).then(|| {
        quote!(
            use ::zigkernel::__private::Argument;
        )
    });
    quote! {
        #doc
        pub unsafe fn #method(
            &self,
            #stream: &::zigkernel::cudarc::driver::CudaStream,
            #launch: impl ::core::convert::Into<::zigkernel::Launch>,
            #(#names: #types),*
        ) -> ::core::result::Result<(), ::zigkernel::Error> {
            #import
            unsafe { self.0.launch(#index, #stream, #launch.into(), [#(#arguments),*]) }
        }
    }
}

fn documentation(kernel: &Kernel, names: &[Ident]) -> TokenStream {
    let declared =
        |param: &Param| format!("{}: {}", param.name.as_deref().unwrap_or("_"), param.zig_type);
    let signature = kernel.params.iter().map(declared).collect::<Vec<_>>().join(", ");
    let described = kernel.params.iter().zip(names).filter(|(param, _)| !param.doc.is_empty());
    let described =
        described.map(|(param, name)| format!("- `{name}`: {}", param.doc.replace('\n', "\n  ")));
    docs::attributes(&[
        &kernel.doc,
        &described.collect::<Vec<_>>().join("\n"),
        &format!("Launches `{}({signature})`.", kernel.symbol),
        "# Errors",
        "If the launch is over the device's limits, or the driver refuses it.",
        "# Safety",
        "With these arguments and this shape, the kernel must stay within its buffers, and have\n\
         no data race or other illegal behaviour.",
    ])
}

fn parameter_type(passing: &Passing) -> TokenStream {
    match passing {
        Passing::Value(data) => rust_type(data, &quote!(bool)),
        Passing::Buffer { element, writable, optional, .. } => {
            let element = rust_type(element, &quote!(::zigkernel::Bool));
            let (reference, buffer) = match writable {
                true => (quote!(&mut), quote!(::zigkernel::BufferMut<#element>)),
                false => (quote!(&), quote!(::zigkernel::Buffer<#element>)),
            };
            // With `impl`, a bare `None` would need a type annotation.
            if *optional {
                quote!(::core::option::Option<#reference dyn #buffer>)
            } else {
                quote!(#reference impl #buffer)
            }
        }
    }
}

fn rust_type(data: &Data, boolean: &TokenStream) -> TokenStream {
    let letter = |signed: &bool| if *signed { "i" } else { "u" };
    let primitive = match data {
        Data::Bool => return boolean.clone(),
        Data::Float { bits: 16 } => return quote!(::zigkernel::half::f16),
        Data::Array { len, element } => {
            let (len, element) = (Literal::u64_unsuffixed(*len), rust_type(element, boolean));
            return quote!([#element; #len]);
        }
        Data::Int { signed, bits } => format_ident!("{}{bits}", letter(signed)),
        Data::Size { signed } => format_ident!("{}size", letter(signed)),
        Data::Float { bits } => format_ident!("f{bits}"),
    };
    quote!(#primitive)
}

fn argument(passing: &Passing, name: &Ident, stream: &Ident) -> TokenStream {
    let Passing::Buffer { writable, optional, .. } = passing else {
        return quote!(Argument::value(&#name));
    };
    let pass = if *writable {
        quote!(Argument::write(#name, #stream))
    } else {
        quote!(Argument::read(#name, #stream))
    };
    if *optional { quote!(#name.map_or_else(Argument::null, |#name| #pass)) } else { pass }
}
