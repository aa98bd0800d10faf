//! The methods of a `Module` that launch its kernels.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use zigkernel_compiler::interface::{Interface, Kernel, Passing};
use zigkernel_compiler::rust_names::snake_case;

use super::generic::GenericLauncher;
use super::names::Scope;
use super::signature::{self, Locals, borrowed, declarations, parameter_type};
use super::spelling::{Spelling, is_bf16};
use super::{body, docs};
use crate::module::KernelModule;

#[derive(Default)]
pub(super) struct Launchers {
    pub(super) methods: TokenStream,
    /// The traits and enums that the methods need.
    pub(super) items: TokenStream,
}

enum Launcher<'a> {
    Plain { index: usize, kernel: &'a Kernel, method: Ident },
    Generic(Box<GenericLauncher<'a>>),
}

impl Launchers {
    pub(super) fn of(interface: &Interface, spelling: Spelling<'_>) -> Self {
        let mut all = Self::default();
        let mut names = spelling.names_in_use();
        let launchers = Launcher::all(interface, spelling, &mut names);
        for launcher in &launchers {
            let signature = launcher.signature(spelling);
            let (kernel, doc, body) = match launcher {
                &Launcher::Plain { index, kernel, .. } => {
                    let (locals, about) =
                        (Locals::of(kernel), format!("Launches `{}`.", kernel.zig_signature()));
                    (
                        kernel,
                        docs::launcher(kernel, &locals.params, &about),
                        body::launch(kernel, index, &quote!(self), &locals, spelling.types),
                    )
                }
                Launcher::Generic(generic) => {
                    all.items.extend(generic.items());
                    (generic.first(), generic.documentation(), generic.body())
                }
            };
            // Declaring an unsafe launcher is harmless, so a program should have to allow only the
            // calls.
            let allow = (!kernel.contract.is_safe).then(|| quote!(#[allow(unsafe_code)]));
            all.methods.extend(quote!(#doc #allow pub #signature { #body }));
        }
        all.items.extend(common_bound(&launchers, &mut names));
        if interface.generics.iter().any(|generic| !generic.type_params.is_empty()) {
            all.items.extend(quote!(
                mod __sealed {
                    pub trait Sealed<Marker> {}
                }
            ));
        }
        all
    }
}

/// One trait for generic code that calls several generic methods.
fn common_bound(launchers: &[Launcher<'_>], names: &mut Scope) -> Option<TokenStream> {
    let bounds = Vec::from_iter(launchers.iter().filter_map(|launcher| match launcher {
        Launcher::Generic(generic) => generic.bound_of_one_type(),
        Launcher::Plain { .. } => None,
    }));
    let name = (bounds.len() > 1).then(|| names.claim("ModuleElement".to_owned()))?;
    Some(quote! {
        /// The types that are taken by all the methods of `Module` that are generic over one type.
        pub trait #name: #(#bounds)+* {}
        impl<__T: #(#bounds)+*> #name for __T {}
    })
}

impl<'a> Launcher<'a> {
    /// `items` are the names that the module has.
    fn all(interface: &'a Interface, spelling: Spelling<'a>, items: &mut Scope) -> Vec<Self> {
        let Interface { kernels, generics, .. } = interface;
        let is_instance = |index| {
            generics
                .iter()
                .flat_map(|generic| &generic.instances)
                .any(|instance| instance.kernel == index)
        };
        let plain =
            Vec::from_iter(kernels.iter().enumerate().filter(|&(index, _)| !is_instance(index)));
        let symbols = plain
            .iter()
            .map(|(_, kernel)| &*kernel.symbol)
            .chain(generics.iter().map(|generic| &*generic.name));
        // `Module` reserves the name `globals`.
        let mut methods = Scope::without(&["globals"]).members(symbols, snake_case).into_iter();
        let mut all = Vec::from_iter(
            plain.into_iter().zip(&mut methods).map(|((index, kernel), method)| Self::Plain {
                index,
                kernel,
                method,
            }),
        );

        for (generic, method) in generics.iter().zip(methods) {
            all.push(Self::Generic(Box::new(GenericLauncher::new(
                generic, kernels, method, items, spelling,
            ))));
        }
        all
    }

    fn signature(&self, spelling: Spelling<'_>) -> TokenStream {
        let (kernel, method) = match self {
            Self::Plain { kernel, method, .. } => (kernel, method),
            Self::Generic(generic) => return generic.signature(),
        };
        let locals = Locals::of(kernel);
        let types = kernel.params.iter().map(|param| {
            let (passing, data) = (&param.passing, param.passing.data());
            let generated = spelling.in_memory(data);
            match passing {
                Passing::Buffer(buffer) if buffer.extent.rank().is_some() => {
                    parameter_type(passing, &spelling.standard(data))
                }
                Passing::Value(_) if !is_bf16(data) => spelling.by_value(data),
                _ if !is_bf16(data) => parameter_type(passing, &generated),
                // These parameters accept both the generated type and `half::bf16`.
                Passing::Value(_) => quote!(impl ::zigkernel::StandsFor<#generated>),
                Passing::Buffer(buffer) => {
                    let bound =
                        if buffer.writable { quote!(BufferMutFor) } else { quote!(BufferFor) };
                    borrowed(buffer, &quote!(::zigkernel::#bound<#generated>))
                }
            }
        });
        let (params, result) =
            (declarations(&locals.list(kernel, None, types)), signature::result());
        let unsafety = (!kernel.contract.is_safe).then(|| quote!(unsafe));
        quote!(#unsafety fn #method(&self, #params) -> #result)
    }
}

impl KernelModule {
    /// Each kernel's symbol, its Zig signature and that of its launcher.
    pub fn signatures(&self) -> Vec<[String; 3]> {
        let path: Vec<_> = self.rust_path.iter().map(String::as_str).collect();
        let spelling = Spelling {
            module: &path,
            types: &self.interface.types,
            lenders: &Default::default(),
            lender: None,
        };
        let mut all = Vec::from_iter(
            self.interface
                .kernels
                .iter()
                .map(|kernel| [kernel.symbol.clone(), kernel.zig_signature(), String::new()]),
        );
        for launcher in Launcher::all(&self.interface, spelling, &mut spelling.names_in_use()) {
            let text = readable(&launcher.signature(spelling));
            match launcher {
                Launcher::Plain { index, .. } => all[index][2] = text,
                Launcher::Generic(generic) => {
                    generic.kernels().for_each(|index| all[index][2].clone_from(&text))
                }
            }
        }
        all
    }
}

/// A signature for display: on one line, and without the paths of zigkernel's and Rust's own types.
fn readable(signature: &TokenStream) -> String {
    let text = syn::parse2(quote!(#signature {}))
        .map(|file| prettyplease::unparse(&file))
        .unwrap_or_default();
    let words = text.split_whitespace().filter(|&word| word != "{}").collect::<Vec<_>>().join(" ");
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
}
