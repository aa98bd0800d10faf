//! The statements of a launcher that work out a kernel's shape, and check its contract.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::spelling::number;
use super::types::{field_names, getter_names};
use zigkernel_compiler::interface::{
    Condition, Contract, Function, Member, Shape, Sizes, Term, Test, Types,
};

/// What the statements call the launch, a closure's parameter, and each argument.
pub(super) struct Names<'a> {
    pub(super) call: &'a Ident,
    pub(super) sides: &'a Ident,
    pub(super) params: &'a [Ident],
    pub(super) types: &'a Types,
}

/// Sets the shape of a call that has none yet. The caller's `launch` supplies whatever the kernel's
/// directives do not.
pub(super) fn shape(contract: &Contract, names: &Names<'_>, launch: &Ident) -> TokenStream {
    let call = names.call;
    let set = |method: TokenStream, Sizes { text, terms }: &Sizes| {
        let terms = terms.iter().map(|term| names.term(term));
        quote!(#call.#method(#text, [#(#terms),*])?;)
    };
    let block = contract.block.as_ref().map(|sizes| set(quote!(set_block), sizes));
    let grid = contract
        .grid
        .as_ref()
        .map_or(quote!(#call.fit(#launch.into())?;), |sizes| set(quote!(set_grid), sizes));
    let shared = contract.shared_bytes.as_ref().map(|sizes| set(quote!(set_shared_bytes), sizes));
    let cluster = contract.cluster.as_ref().map(|sizes| set(quote!(set_cluster), sizes));
    let whole_clusters = cluster.is_some().then(|| quote!(#call.require_whole_clusters()?;));
    let cooperation = contract.is_cooperative.then(|| quote!(#call.cooperate()?;));
    let is_by_residency =
        contract.grid.as_ref().is_some_and(|grid| grid.mentions(&Term::ResidentBlocks));
    let grid_and_shared =
        if is_by_residency { quote!(#shared #grid) } else { quote!(#grid #shared) };
    quote!(#cluster #block #grid_and_shared #whole_clusters #cooperation)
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
    /// `next` counts the comparison operands that earlier tests have used.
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

    fn member(&self, member: &Member) -> TokenStream {
        match *member {
            Member::Field(ref path, index) => match &self.types[path].shape {
                Shape::Packed { fields, .. } => {
                    let getter = &getter_names(fields).1[index];
                    quote!(.#getter())
                }
                Shape::Struct(fields) => {
                    let field = &field_names(fields)[index];
                    quote!(.#field)
                }
                _ => unreachable!("only structs have fields"),
            },
            Member::Element(index) => {
                let index = number(index);
                quote!([#index])
            }
            Member::Lane(index) => {
                let index = number(index);
                quote!(.0[#index])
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
            Term::Member(index, members) => {
                let (param, members) =
                    (&self.params[*index], members.iter().map(|member| self.member(member)));
                quote!(#param #(#members)*)
            }
            Term::Shape { view, axis: index } => {
                let (view, axis) = (&self.params[*view], axis(index));
                quote!(#view.shape()[#axis])
            }
            Term::Stride { view, axis: index } => {
                let (view, axis) = (&self.params[*view], axis(index));
                quote!(#view.strides()[#axis])
            }
            Term::Call(function, terms) => {
                let [left, right] = terms.each_ref().map(|term| self.term(term));
                let method = match function {
                    Function::DivCeil => quote!(div_ceil),
                    Function::Min => quote!(min),
                    Function::Max => quote!(max),
                };
                return quote!(::zigkernel::__private::Int::#method(#left, #right));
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
            Term::ResidentBlocks => quote!(#call.resident_blocks()?),
            Term::ByArch(values) => {
                let pairs = values.iter().map(|(arch, value)| quote!((#arch, #value)));
                return quote!(#call.for_arch(&[#(#pairs),*]));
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
