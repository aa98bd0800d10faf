//! The constants marked `@host`.

use proc_macro2::TokenStream;
use quote::quote;
use zigkernel_compiler::interface::{Constant, ConstantValue, Data, Value};

use super::spelling::Spelling;
use super::{docs, names, types};

pub(super) fn definition(constant: &Constant, spelling: Spelling<'_>) -> TokenStream {
    let (ty, value) = match &constant.value {
        ConstantValue::Text(text) => (quote!(&str), quote!(#text)),
        ConstantValue::Data(Data::Bool, value) => {
            let value = *value != Value::Bits(0);
            (quote!(bool), quote!(#value))
        }
        ConstantValue::Data(data, value) => {
            (spelling.in_memory(data), types::expression(data, value, spelling))
        }
    };
    let (name, doc) = (
        names::ident(constant.path.name()),
        docs::attributes(&[&constant.doc, &format!("Zig's `{}`.", constant.zig_name)]),
    );
    quote!(#doc pub const #name: #ty = #value;)
}
