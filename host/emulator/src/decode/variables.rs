//! Variables in shared, global and constant memory: their addresses and initial values.

use std::collections::BTreeSet;

use zigkernel_ptx::{Linkage, Operand, Space, Type, Variable};

use super::error::LoadError;
use super::literal::literal;
use super::names::Symbol;
use super::scope::{ModuleScope, Request};
use crate::address::{FUNCTIONS, MAX_REGIONS, region_address, skew_for, window};
use crate::device;
use crate::program::{self, SharedVariable};

impl ModuleScope<'_> {
    /// Assigns a variable its address. `symbol` is the name by which the host can look it up.
    pub(super) fn place(
        &mut self,
        variable: &Variable<'_>,
        symbol: Option<&str>,
    ) -> Result<Symbol, LoadError> {
        let invalid =
            |problem| LoadError::invalid(variable.line, format!("`{}` {problem}", variable.name));
        let (name, skew) = (readable(variable.name), skew_for(variable.alignment()));
        let is_extern = variable.linkage == Linkage::Extern;
        let size =
            size(variable).or(is_extern.then_some(0)).ok_or_else(|| invalid("is too large"))?;
        let program = &mut self.program;
        if program.shared.len().max(program.constants.len()) == MAX_REGIONS
            && variable.space != Space::Global
        {
            return Err(invalid("exceeds the emulator's limit on the number of variables"));
        }
        match variable.space {
            Space::Shared if is_extern && size == 0 => {
                program.shared[0].skew = program.shared[0].skew.max(skew);
                Ok(Symbol::Shared(0))
            }
            Space::Shared if size <= device::max_shared(self.device).into() => {
                program.shared.push(SharedVariable { name, size: size as u32, skew });
                Ok(Symbol::Shared(program.shared.len() - 1))
            }
            Space::Shared => Err(invalid("is larger than shared memory")),
            space => {
                let (size, is_const) = (size as usize, space == Space::Const);
                let address = (self.allocate)(Request { name, size, skew, is_const });
                let (address, index) =
                    (address.ok_or(LoadError::OutOfMemory)?, program.variables.len());
                let symbol = symbol.map(str::to_owned);
                program.variables.push(program::Variable {
                    symbol,
                    address,
                    size,
                    initial: Vec::new(),
                });
                if !is_const {
                    return Ok(Symbol::Global { variable: index, address });
                }
                let address = region_address(program.constants.len()) + u64::from(skew);
                program.constants.push(index);
                Ok(Symbol::Const { variable: index, address })
            }
        }
    }

    /// Notes the initial value, and adds the functions whose addresses it holds to `functions`.
    pub(super) fn initialize(
        &mut self,
        variable: &Variable<'_>,
        symbol: &Symbol,
        functions: &mut BTreeSet<usize>,
    ) -> Result<(), LoadError> {
        let (
            Some(value),
            &(Symbol::Global { variable: own, .. } | Symbol::Const { variable: own, .. }),
        ) = (&variable.initializer, symbol)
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
            let program::Variable { size, initial, .. } = &mut self.program.variables[own];
            let offset = (index as usize).saturating_mul(width);
            if offset.saturating_add(width) > *size {
                return Err(invalid());
            }
            let bytes = &bits.to_le_bytes()[..width];
            match initial.last_mut() {
                Some((start, run)) if *start + run.len() == offset => run.extend(bytes),
                _ => initial.push((offset, bytes.to_vec())),
            }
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
                Symbol::Const { address, .. } if matches!(value, Operand::Generic(_)) => {
                    Some(window(Space::Const) + address)
                }
                Symbol::Global { address, .. } | Symbol::Const { address, .. } => Some(address),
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

/// Returns a variable's size. An unsized array takes its length from the initialiser.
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

/// Returns the length at each nesting level of the initialiser's braces.
fn lengths(variable: &Variable<'_>) -> Vec<u64> {
    let vector = (variable.vector_len > 1).then_some(variable.vector_len.into());
    variable.dimensions.iter().map(|len| len.unwrap_or(1)).chain(vector).collect()
}

/// Appends each element of `value` to `out`, with its flat index. A pair of braces may hold fewer
/// elements than its length.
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

/// Returns a symbol's unqualified name. LLVM writes the dots of a qualified name as `_$_`, and
/// numbers the parts of a variable that it splits.
pub(super) fn readable(symbol: &str) -> String {
    symbol.rsplit("_$_").find(|part| part.parse::<u32>().is_err()).unwrap_or(symbol).to_owned()
}
