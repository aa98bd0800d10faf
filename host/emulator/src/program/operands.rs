//! Reads an instruction's operands. Each public method takes the next one.

use std::ops::Range;

use zigkernel_ptx::{DRIVER_FUNCTIONS, Operand, Space, Type};

use super::names::Symbol;
use super::{DecodeError, Decoded, Decoder, Predicate, Register, Source};
use crate::isa;
use crate::machine::Area;
use crate::memory::{FUNCTIONS, region_address};

#[derive(Clone)]
pub(crate) struct Address {
    /// `None` for a generic address.
    pub(crate) space: Option<Space>,
    pub(crate) base: Source,
    pub(crate) offset: u64,
}

impl<'d, 'a> Decoder<'d, '_, 'a> {
    pub(crate) fn peek(&self) -> Option<&'d Operand<'a>> {
        self.operands.first()
    }

    pub(crate) fn remaining(&self) -> usize {
        self.operands.len()
    }

    pub(crate) fn operand(&mut self) -> Decoded<&'d Operand<'a>> {
        self.operands
            .split_off_first()
            .ok_or_else(|| DecodeError::Invalid("an operand is missing".to_owned()))
    }

    /// The parts of `{a, b}`, or a lone operand.
    pub(crate) fn vector(&mut self, len: usize) -> Decoded<&'d [Operand<'a>]> {
        match self.operand()? {
            Operand::Vector(parts) if parts.len() == len => Ok(parts),
            Operand::Vector(_) => Err(DecodeError::Invalid(format!("expected a vector of {len}"))),
            lone if len == 1 => Ok(std::slice::from_ref(lone)),
            _ => Err(DecodeError::Unsupported),
        }
    }

    pub(crate) fn destination(&mut self) -> Decoded<Register> {
        Ok(self.destinations(1)?[0])
    }

    pub(crate) fn destinations(&mut self, len: usize) -> Decoded<Vec<Register>> {
        let parts = self.vector(len)?;
        let register = |operand: &Operand<'a>| match operand {
            Operand::Name(name) => self.result(name),
            _ => Err(DecodeError::Unsupported),
        };
        parts.iter().map(register).collect()
    }

    /// `a` or `a|b`.
    pub(crate) fn destination_pair(&mut self) -> Decoded<(Register, Option<Register>)> {
        let Some(&Operand::Pair(first, second)) = self.peek() else {
            return Ok((self.destination()?, None));
        };
        self.operand()?;
        Ok((self.result(first)?, Some(self.result(second)?)))
    }

    pub(crate) fn source(&mut self, ty: Type) -> Decoded<Source> {
        let operand = &self.vector(1)?[0];
        self.source_of(operand, ty)
    }

    pub(crate) fn sources<const N: usize>(&mut self, ty: Type) -> Decoded<[Source; N]> {
        let sources = (0..N).map(|_| self.source(ty)).collect::<Decoded<Vec<_>>>()?;
        Ok(std::array::from_fn(|index| sources[index].clone()))
    }

    pub(crate) fn source_vector(&mut self, len: usize, ty: Type) -> Decoded<Vec<Source>> {
        self.vector(len)?.iter().map(|part| self.source_of(part, ty)).collect()
    }

    pub(crate) fn immediate(&mut self) -> Decoded<u64> {
        match self.operand()? {
            Operand::Int(value) => Ok(*value),
            _ => Err(DecodeError::Unsupported),
        }
    }

    pub(crate) fn is_predicate_next(&self) -> bool {
        matches!(self.peek(), Some(Operand::Name(name)) if self.builder.names.register_type(name) == Some(Type::Pred))
    }

    /// Whether the next operand is an address on which this function also uses `atom.cas`.
    pub(crate) fn is_compared_and_swapped(&self) -> bool {
        self.peek().is_some_and(|address| self.builder.compared_and_swapped.contains(address))
    }

    /// The name of a function that is declared but not defined, if one comes next.
    pub(crate) fn external_function(&mut self) -> Option<&'a str> {
        let &Operand::Name(name) = self.peek()? else { return None };
        (DRIVER_FUNCTIONS.contains(&name)
            && matches!(self.find(name), Some(Symbol::Undefined))
            && self.operand().is_ok())
        .then_some(name)
    }

    pub(crate) fn address(&mut self, space: Option<Space>) -> Decoded<Address> {
        let Operand::Address(parts) = self.operand()? else {
            return Err(DecodeError::Invalid("expected an address in brackets".to_owned()));
        };
        let (base, offset) = match &parts[..] {
            [Operand::Offset(base, offset)] => (&**base, *offset),
            [base] => (base, 0),
            _ => return Err(DecodeError::Unsupported),
        };
        let symbol = if let Operand::Name(name) = base { self.find(name) } else { None };
        let space = match (space, symbol) {
            (_, Some(Symbol::CallSlot(_))) | (None, Some(Symbol::Local(_))) => Some(Space::Local),
            (None, Some(Symbol::Shared(_))) => Some(Space::Shared),
            (None, Some(Symbol::KernelParam(_))) => Some(Space::Param),
            (Some(Space::Param), _) if !self.builder.function.is_kernel => Some(Space::Local),
            (space, _) => space,
        };
        let reads = self.flow.reads.len();
        let base = self.source_of(base, Type::U64)?;
        self.flow.must_be_defined.extend(self.flow.reads.drain(reads..));
        Ok(Address { space, base, offset })
    }

    pub(crate) fn label(&mut self) -> Decoded<usize> {
        match self.symbol()? {
            Symbol::Label(block) => Ok(block),
            _ => Err(DecodeError::Invalid("expected a label".to_owned())),
        }
    }

    pub(crate) fn branch_targets(&mut self) -> Decoded<Vec<usize>> {
        match self.symbol()? {
            Symbol::BranchTargets(blocks) => Ok(blocks),
            _ => Err(DecodeError::Invalid("expected a list of branch targets".to_owned())),
        }
    }

    /// The `(a, b)` of a call, if one comes next.
    pub(crate) fn call_slots(&mut self) -> Decoded<Vec<Range<u32>>> {
        let Some(Operand::List(names)) = self.peek() else { return Ok(Vec::new()) };
        self.operand()?;
        let slot = |operand| match self.symbol_of(operand)? {
            Symbol::CallSlot(range) => Ok(range),
            _ => Err(DecodeError::Unsupported),
        };
        names.iter().map(slot).collect()
    }

    fn source_of(&mut self, operand: &Operand<'a>, ty: Type) -> Decoded<Source> {
        match *operand {
            Operand::Name(name) => match self.find(name) {
                Some(symbol) => self.value_of(name, symbol),
                None => isa::special_register(self, name, None),
            },
            Operand::Component(name, component) => {
                isa::special_register(self, name, Some(component))
            }
            Operand::Not(name) => {
                let predicate = self.source_of(&Operand::Name(name), ty)?;
                Ok(self.compute([predicate], |[value]: [bool; 1]| !value))
            }
            Operand::Offset(ref base, offset) => {
                let base = self.source_of(base, ty)?;
                Ok(self.compute([base], move |[base]: [u64; 1]| base.wrapping_add(offset)))
            }
            _ => literal(operand, ty).map(Source::constant).ok_or(DecodeError::Unsupported),
        }
    }

    /// A register's value, or anything else's address in its own space.
    fn value_of(&mut self, name: &str, symbol: Symbol) -> Decoded<Source> {
        let function = &mut self.builder.function;
        Ok(match symbol {
            Symbol::Register(register) => {
                self.flow.reads.push(register);
                register.into()
            }
            Symbol::Global(address) => Source::constant(address),
            Symbol::KernelParam(offset) => Source::constant(region_address(0) + u64::from(offset)),
            Symbol::Shared(region) => {
                function.shared.insert(region);
                Source::constant(region_address(region))
            }
            Symbol::Function(index) => {
                function.callees.insert(index);
                Source::constant(FUNCTIONS + index as u64)
            }
            Symbol::Local(offset) => self.stack_address(Area::Locals, offset),
            Symbol::CallSlot(range) => self.stack_address(Area::Calls, range.start),

            Symbol::Undefined => {
                return Err(DecodeError::Invalid(format!("`{name}` is not defined")));
            }
            Symbol::Label(_) | Symbol::BranchTargets(_) => return Err(DecodeError::Unsupported),
        })
    }

    fn stack_address(&mut self, area: Area, offset: u32) -> Source {
        let register = self.scratch();
        self.emit(Box::new(move |machine, mask| {
            let address = area.address(machine.memory.callers.len()) + u64::from(offset);
            machine.registers.write(register, &[address; _], mask);
            Ok(())
        }));
        register.into()
    }

    pub(super) fn predicate_of(&mut self, operand: &Operand<'a>) -> Decoded<Predicate> {
        match *operand {
            Operand::Name(name) => Ok(Predicate { register: self.register(name)?, negated: false }),
            Operand::Not(name) => Ok(Predicate { register: self.register(name)?, negated: true }),
            _ => Err(DecodeError::Unsupported),
        }
    }

    fn result(&mut self, name: &'a str) -> Decoded<Register> {
        self.register(name).inspect(|&register| self.flow.writes.push(register))
    }

    fn register(&mut self, name: &'a str) -> Decoded<Register> {
        match self.find(name) {
            Some(Symbol::Register(register)) => Ok(register),
            None if name == "_" => Ok(self.scratch()),
            _ => Err(DecodeError::Invalid(format!("`{name}` is not a declared register"))),
        }
    }

    fn symbol(&mut self) -> Decoded<Symbol> {
        let operand = self.operand()?;
        self.symbol_of(operand)
    }

    fn symbol_of(&mut self, operand: &Operand<'a>) -> Decoded<Symbol> {
        let &Operand::Name(name) = operand else { return Err(DecodeError::Unsupported) };
        self.find(name).ok_or_else(|| DecodeError::Invalid(format!("`{name}` is not declared")))
    }

    fn find(&mut self, name: &'a str) -> Option<Symbol> {
        self.builder.names.find(name).or_else(|| self.builder.loader.symbols.get(name).cloned())
    }
}

/// The bits of a number when it is used as a `ty`.
pub(super) fn literal(operand: &Operand<'_>, ty: Type) -> Option<u64> {
    Some(match (operand, ty) {
        (&Operand::Int(value), Type::Pred) => (value != 0).into(),
        (&Operand::Int(value), Type::F32) => (value as i64 as f32).to_bits().into(),
        (&Operand::Int(value), Type::F64) => (value as i64 as f64).to_bits(),
        (&Operand::F32(bits), Type::F64) => f64::from(f32::from_bits(bits)).to_bits(),
        (&Operand::F64(bits), Type::F32) => (f64::from_bits(bits) as f32).to_bits().into(),
        (&Operand::F32(bits), _) => bits.into(),
        (&Operand::Int(bits) | &Operand::F64(bits), _) => bits,
        _ => return None,
    })
}
