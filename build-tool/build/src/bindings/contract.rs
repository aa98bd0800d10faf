//! The statements of a launcher that check a kernel's contract.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::spelling::number;
use zigkernel_compiler::interface::{Condition, Contract, Term, Test};

/// What the statements call the launch, a closure's parameter, and each argument.
pub(super) struct Names<'a> {
    pub(super) call: &'a Ident,
    pub(super) sides: &'a Ident,
    pub(super) params: &'a [Ident],
}

pub(super) fn checks(contract: &Contract, names: &Names<'_>) -> TokenStream {
    let (call, parameter) = (names.call, names.sides);
    let requires = contract.requires.iter().map(|condition| {
        let sides = condition.sides().into_iter().map(|(text, term)| {
            let term = names.term(term);
            quote!((#text, #term))
        });
        let parameter = if sides.len() == 0 { quote!(_) } else { quote!(#parameter) };
        let (text, test) = (&condition.text, names.test(condition, &mut 0));
        quote!(#call.require(#text, [#(#sides),*], |#parameter| Some(#test))?;)
    });
    let shape = contract.is_safe.then(|| {
        let (uses_y, uses_z) = (contract.mentions_axis(1), contract.mentions_axis(2));
        quote!(#call.require_safe_shape([true, #uses_y, #uses_z])?;)
    });
    quote!(#shape #(#requires)*)
}

impl Names<'_> {
    /// `next` counts the sides that the tests before this one have used.
    fn test(&self, condition: &Condition, next: &mut u32) -> TokenStream {
        match &condition.test {
            Test::Compare { relation, .. } => {
                let (sides, left, right) = (self.sides, number(*next), number(*next + 1));
                *next += 2;
                let relation = operator(relation);
                quote!(#sides[#left]? #relation #sides[#right]?)
            }
            Test::IsNull { param, expected } => {
                let (not, buffer) = ((!expected).then(|| quote!(!)), &self.params[*param]);
                quote!(#not #buffer.is_null())
            }
            Test::Or(parts) => {
                let (left, right) = (self.test(&parts[0], next), self.test(&parts[1], next));
                quote!(#left || #right)
            }
            Test::And(parts) => {
                let [left, right] =
                    parts.each_ref().map(|part| match (&part.test, self.test(part, next)) {
                        (Test::Or(_), test) => quote!((#test)),
                        (_, test) => test,
                    });
                quote!(#left && #right)
            }
        }
    }

    fn term(&self, term: &Term) -> TokenStream {
        let (call, axis) = (self.call, |&axis: &usize| Literal::usize_unsuffixed(axis));
        let value = match term {
            Term::Literal(value) => {
                let value = Literal::i128_suffixed(*value);
                quote!(#value)
            }
            Term::Param(index) => {
                let param = &self.params[*index];
                quote!(#param)
            }
            Term::Len(index) => {
                let buffer = &self.params[*index];
                quote!(#buffer.elements())
            }
            Term::Grid(index) => {
                let axis = axis(index);
                quote!(#call.grid()[#axis])
            }
            Term::Block(index) => {
                let axis = axis(index);
                quote!(#call.block()[#axis])
            }
            Term::SharedBytes => quote!(#call.shared_bytes()),
            Term::Arithmetic(sign, terms) => {
                let [left, right] = terms.each_ref().map(|term| match (term, self.term(term)) {
                    (Term::Arithmetic(..), tokens) => quote!((#tokens)),
                    (_, tokens) => tokens,
                });
                let sign = operator(&sign.to_string());
                return quote!(#left #sign #right);
            }
        };
        quote!(::zigkernel::__private::int(#value))
    }
}

/// Zig and Rust spell them alike.
fn operator(text: &str) -> TokenStream {
    text.parse().unwrap_or_default()
}
