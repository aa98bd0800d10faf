//! The method that launches one kernel.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::names::{self, Scope};
use super::spelling::{Spelling, number};
use super::{contract, docs};
use crate::module::KernelModule;
use zigkernel_compiler::interface::{Buffer, Extent, Kernel, Param, Passing};

struct Launcher<'a> {
    kernel: &'a Kernel,
    method: Ident,
    params: Vec<Ident>,
    /// `stream`, `launch`, `call`, `sides` and `arguments`, unless the kernel has taken those.
    own: [Ident; 5],
}

pub(super) fn launchers(kernels: &[Kernel], spelling: Spelling<'_>) -> Vec<TokenStream> {
    let method = |(index, launcher): (usize, Launcher<'_>)| {
        let (doc, signature) = (launcher.documentation(), launcher.signature(spelling));
        let body = launcher.body(index);
        // Declaring one does nothing unsafe, and it is the call that a program should have to allow.
        let allow = (!launcher.kernel.contract.is_safe).then(|| quote!(#[allow(unsafe_code)]));
        quote!(#doc #allow pub #signature { #body })
    };
    Launcher::all(kernels).enumerate().map(method).collect()
}

impl KernelModule {
    /// Each kernel's symbol, its Zig signature and that of its launcher.
    pub fn signatures(&self) -> Vec<[String; 3]> {
        let kernels = self.interface.kernels.iter().zip(rust_signatures(self));
        kernels
            .map(|(kernel, rust)| [kernel.symbol.clone(), kernel.zig_signature(), rust])
            .collect()
    }
}

/// For people: each on one line, and without the paths of zigkernel's and Rust's own types.
fn rust_signatures(module: &KernelModule) -> Vec<String> {
    let path: Vec<_> = module.rust_path.iter().map(String::as_str).collect();
    let spelling = Spelling { module: &path, types: &module.interface.types };
    let readable = |launcher: Launcher<'_>| {
        let signature = launcher.signature(spelling);
        let text = syn::parse2(quote!(#signature {}))
            .map(|file| prettyplease::unparse(&file))
            .unwrap_or_default();
        let words =
            text.split_whitespace().filter(|&word| word != "{}").collect::<Vec<_>>().join(" ");
        let paths = [
            "::zigkernel::cudarc::driver::",
            "::zigkernel::half::",
            "::zigkernel::",
            "::core::convert::",
            "::core::result::",
            "::core::option::",
        ];
        let short = paths.iter().fold(words, |text, path| text.replace(path, ""));
        short.replace("( ", "(").replace(", )", ")").replace("< ", "<").replace(", >", ">")
    };
    Launcher::all(&module.interface.kernels).map(readable).collect()
}

impl<'a> Launcher<'a> {
    fn all(kernels: &'a [Kernel]) -> impl Iterator<Item = Self> {
        kernels.iter().zip(names::kernels(kernels)).map(|(kernel, method)| {
            // The kernel's own names come first, so that ours are the ones that give way.
            let mut scope = Scope::default();
            let params = scope.parameters(&kernel.params);
            let own =
                ["stream", "launch", "call", "sides", "arguments"].map(|name| scope.unique(name));
            Self { kernel, method, params, own }
        })
    }

    fn named_params(&self) -> impl Iterator<Item = (&Param, &Ident)> {
        self.kernel.params.iter().zip(&self.params)
    }

    fn signature(&self, spelling: Spelling<'_>) -> TokenStream {
        let Self { kernel, method, params, own: [stream, launch, ..] } = self;
        let types = kernel.params.iter().map(|param| parameter_type(&param.passing, spelling));
        let unsafety = (!kernel.contract.is_safe).then(|| quote!(unsafe));
        quote! {
            #unsafety fn #method(
                &self,
                #stream: &::zigkernel::cudarc::driver::CudaStream,
                #launch: impl ::core::convert::Into<::zigkernel::Launch>,
                #(#params: #types),*
            ) -> ::core::result::Result<(), ::zigkernel::Error>
        }
    }

    fn body(&self, index: usize) -> TokenStream {
        let Self { kernel, params, own: [stream, launch, call, sides, list], .. } = self;
        let index = Literal::usize_unsuffixed(index);
        let leases = self.named_params().filter_map(|(param, name)| match &param.passing {
            Passing::Buffer(buffer) => Some(lease(buffer, param.label(), name, call)),
            Passing::Value(_) => None,
        });
        let checks = contract::checks(&kernel.contract, &contract::Names { call, sides, params });
        let arguments = self.named_params().map(|(param, name)| match param.passing {
            Passing::Value(_) => quote!(::zigkernel::__private::by_value(&#name)),
            Passing::Buffer(_) => quote!(#name.argument()),
        });
        quote! {
            let #call = self.0.call(#index, #stream, #launch.into())?;
            #(#leases)*
            #checks
            let #list = &mut [#(#arguments),*];
            ::zigkernel::__trusted!(#call.launch(#list))
        }
    }

    fn documentation(&self) -> TokenStream {
        let Kernel { doc, contract, .. } = self.kernel;
        let described = self.named_params().filter(|(param, _)| !param.doc.is_empty());
        let described = described
            .map(|(param, name)| format!("- `{name}`: {}", param.doc.replace('\n', "\n  ")));
        let requires = contract.requires.iter().map(|condition| format!("- `{}`", condition.text));
        let bounds = contract
            .bounds
            .map(|bounds| format!("- at most {} threads in a block", bounds.threads));
        let requires = requires.chain(bounds).collect::<Vec<_>>().join("\n");
        let errors = "If a buffer does not suit its parameter, the launch is over the device's limits, or\n\
                      the driver refuses it.";
        let safety = "# Safety\n\n\
                      With these arguments and this shape, the kernel must stay within its buffers, and have\n\
                      no data race or other illegal behaviour.";
        docs::attributes(&[
            doc,
            &described.collect::<Vec<_>>().join("\n"),
            &format!("Launches `{}`.", self.kernel.zig_signature()),
            "# Errors",
            errors,
            if requires.is_empty() { "" } else { "Nothing is launched unless these hold:" },
            &requires,
            if contract.is_safe { "" } else { safety },
        ])
    }
}

fn parameter_type(passing: &Passing, spelling: Spelling<'_>) -> TokenStream {
    match passing {
        Passing::Value(data) => spelling.by_value(data),
        Passing::Buffer(Buffer { element, writable, optional, .. }) => {
            let element = spelling.in_memory(element);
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

fn lease(buffer: &Buffer, label: &str, name: &Ident, call: &Ident) -> TokenStream {
    let method = if buffer.writable { quote!(write) } else { quote!(read) };
    let (align, is_single) = (number(buffer.align), buffer.extent == Extent::One);
    let lease = quote!(#call.#method(#name, #label, #align, #is_single));
    if buffer.optional {
        quote!(let #name = #name.map_or(Ok(::zigkernel::__private::Lease::NULL), |#name| #lease)?;)
    } else {
        quote!(let #name = #lease?;)
    }
}
