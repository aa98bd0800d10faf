//! Variables in shared, global and constant memory: their places and their initial values.

use std::collections::BTreeSet;

use zigkernel_ptx::{Linkage, Operand, Space, Type, Variable};

use super::load::Loader;
use super::names::Symbol;
use super::operands::literal;
use super::{LoadError, SharedVariable};
use crate::device;
use crate::memory::{FUNCTIONS, GlobalMemory, Kind, MAX_REGIONS, region_address, window};

impl Loader<'_> {
    pub(super) fn place(&mut self, variable: &Variable<'_>) -> Result<Symbol, LoadError> {
        let invalid =
            |problem| LoadError::invalid(variable.line, format!("`{}` {problem}", variable.name));
        let name = readable(variable.name);
        match (variable.space, size(variable)) {
            (Space::Shared, _) if variable.initializer.is_some() => {
                Err(invalid("is in shared memory, which cannot have an initial value"))
            }
            (Space::Shared, None | Some(0)) if variable.linkage == Linkage::Extern => {
                Ok(Symbol::Shared(0))
            }
            (Space::Shared, Some(size)) if size <= device::max_shared(self.device).into() => {
                let shared = &mut self.program.shared;
                if shared.len() == MAX_REGIONS {
                    return Err(invalid("is one shared variable too many for the emulator"));
                }
                shared.push(SharedVariable { name, size: size as u32 });
                Ok(Symbol::Shared(shared.len() - 1))
            }
            (Space::Shared, Some(_)) => Err(invalid("is larger than shared memory")),
            (Space::Global | Space::Const, Some(size)) => {
                let kind = Kind::Variable { name, is_const: variable.space == Space::Const };
                let allocation =
                    GlobalMemory::allocate(size as usize, kind).ok_or(LoadError::OutOfMemory)?;
                let address = allocation.address;
                match self.program.globals.0.insert(variable.name.to_owned(), allocation) {
                    Some(first) => {
                        GlobalMemory::free(first.address);
                        Err(invalid("is defined twice"))
                    }
                    None => Ok(Symbol::Global(address)),
                }
            }
            (_, None) => Err(invalid("has no size")),
            _ => Err(invalid("cannot be declared outside a function")),
        }
    }

    /// Writes the initial value, and adds the functions whose addresses it holds to `functions`.
    pub(super) fn initialize(
        &self,
        variable: &Variable<'_>,
        functions: &mut BTreeSet<usize>,
    ) -> Result<(), LoadError> {
        let (Some(value), Some(allocation)) =
            (&variable.initializer, self.program.globals.0.get(variable.name))
        else {
            return Ok(());
        };
        let invalid = || {
            LoadError::invalid(
                variable.line,
                format!("the initial value of `{}` does not fit it", variable.name),
            )
        };
        let mut elements = Vec::new();
        flatten(value, &lengths(variable), 0, &mut elements);

        let width = variable.ty.size() as usize;
        for (index, element) in elements {
            let bits =
                u128::from(self.evaluate(element, variable.ty, functions).ok_or_else(invalid)?);
            let address = index
                .checked_mul(width as u64)
                .and_then(|offset| offset.checked_add(allocation.address));
            let to =
                address.and_then(|address| allocation.range(address, width)).ok_or_else(invalid)?;
            // SAFETY: `range` has checked the bounds, and nothing runs before the module is loaded.
            unsafe { to.copy_from(bits.to_le_bytes().as_ptr(), width) };
        }
        Ok(())
    }

    fn evaluate(
        &self,
        value: &Operand<'_>,
        ty: Type,
        functions: &mut BTreeSet<usize>,
    ) -> Option<u64> {
        match value {
            Operand::Name(name) | Operand::Generic(name) => match *self.symbols.get(name)? {
                Symbol::Global(address) => Some(address),
                Symbol::Shared(region) => {
                    let is_generic = matches!(value, Operand::Generic(_));
                    Some(
                        region_address(region) + if is_generic { window(Space::Shared) } else { 0 },
                    )
                }
                Symbol::Function(index) => {
                    functions.insert(index);
                    Some(FUNCTIONS + index as u64)
                }
                _ => None,
            },
            Operand::Offset(base, offset) => {
                Some(self.evaluate(base, ty, functions)?.wrapping_add(*offset))
            }
            Operand::Mask(mask, address) => {
                (self.evaluate(address, ty, functions)? & mask).checked_shr(mask.trailing_zeros())
            }
            _ => literal(value, ty),
        }
    }
}

/// The size, taking an open length from the initial value.
fn size(variable: &Variable<'_>) -> Option<u64> {
    let mut sized =
        Variable { initializer: None, dimensions: variable.dimensions.clone(), ..*variable };
    if let (Some(first @ None), Some(Operand::Vector(elements))) =
        (sized.dimensions.first_mut(), &variable.initializer)
    {
        *first = Some(elements.len() as u64);
    }
    sized.size()
}

/// The length at each level of braces.
fn lengths(variable: &Variable<'_>) -> Vec<u64> {
    let vector = (variable.vector_len > 1).then_some(variable.vector_len.into());
    variable.dimensions.iter().map(|len| len.unwrap_or(1)).chain(vector).collect()
}

/// Lists each element of `value` with its index. Braces may hold fewer than their length.
fn flatten<'v, 'a>(
    value: &'v Operand<'a>,
    lengths: &[u64],
    start: u64,
    out: &mut Vec<(u64, &'v Operand<'a>)>,
) {
    let (Operand::Vector(parts), [_, inner @ ..]) = (value, lengths) else {
        return out.push((start, value));
    };
    let stride = inner.iter().fold(1u64, |stride, &len| stride.saturating_mul(len));
    for (part, index) in parts.iter().zip(0u64..) {
        flatten(part, inner, start.saturating_add(index.saturating_mul(stride)), out);
    }
}

/// LLVM writes the dots of a qualified name as `_$_`, and numbers the parts of a variable it splits.
pub(super) fn readable(symbol: &str) -> String {
    symbol.rsplit("_$_").find(|part| part.parse::<u32>().is_err()).unwrap_or(symbol).to_owned()
}
