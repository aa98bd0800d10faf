//! Reads an instruction's operands in order, consuming each as it is read.

use zigkernel_ptx::{DRIVER_FUNCTIONS, Operand, Space, Type, component_index};

use super::decoder::Decoder;
use super::error::{DecodeError, Decoded};
use super::literal::literal;
use super::names::Symbol;
use super::special::special_register;
use crate::address::{FUNCTIONS, region_address};
use crate::program::{Address, Area, Logic, Operation, Predicate, Register, Slot, Special, Wide};

impl<'d, 'a> Decoder<'d, '_, 'a> {
    pub(super) fn peek(&self) -> Option<&'d Operand<'a>> {
        self.operands.first()
    }

    pub(super) fn remaining(&self) -> usize {
        self.operands.len()
    }

    pub(super) fn operand(&mut self) -> Decoded<&'d Operand<'a>> {
        self.operands.split_off_first().ok_or(DecodeError::Unsupported)
    }

    pub(super) fn drop_last_operand(&mut self) {
        self.operands.split_off_last();
    }

    /// Reads a vector operand such as `{a, b}`, or a single operand if `len` is 1.
    pub(super) fn vector(&mut self, len: usize) -> Decoded<&'d [Operand<'a>]> {
        match self.operand()? {
            Operand::Vector(parts) if parts.len() == len => Ok(parts),
            lone if len == 1 => Ok(std::slice::from_ref(lone)),
            _ => Err(DecodeError::Unsupported),
        }
    }

    pub(super) fn destination(&mut self) -> Decoded<Register> {
        Ok(self.destinations(1)?[0])
    }

    pub(super) fn destinations(&mut self, len: usize) -> Decoded<Vec<Register>> {
        let parts = self.vector(len)?;
        parts.iter().map(|part| self.result(part)).collect()
    }

    /// Reads a video instruction's destination and its selector, such as the `b0` of `%r.b0`.
    pub(super) fn selected_destination(&mut self) -> Decoded<(Register, Option<&'a str>)> {
        let (whole, selector) = without_selector(self.operand()?);
        Ok((self.result(&whole)?, selector))
    }

    /// Like `selected_destination`, for a source. Also returns whether the source is negated.
    pub(super) fn selected_source(&mut self) -> Decoded<(Register, Option<&'a str>, bool)> {
        let operand = self.operand()?;
        let (whole, selector) = without_selector(operand.negated().unwrap_or(operand));
        Ok((self.source_of(&whole, Type::B32)?, selector, operand.negated().is_some()))
    }

    /// Reads a destination of the form `a` or `a|b`.
    pub(super) fn destination_pair(&mut self) -> Decoded<(Register, Option<Register>)> {
        let Some(&Operand::Pair(first, second)) = self.peek() else {
            return Ok((self.destination()?, None));
        };
        self.operand()?;
        Ok((self.result(&Operand::Name(first))?, Some(self.result(&Operand::Name(second))?)))
    }

    pub(super) fn source(&mut self, ty: Type) -> Decoded<Register> {
        let operand = &self.vector(1)?[0];
        self.source_of(operand, ty)
    }

    pub(super) fn sources<const N: usize>(&mut self, ty: Type) -> Decoded<[Register; N]> {
        let sources = (0..N).map(|_| self.source(ty)).collect::<Decoded<Vec<_>>>()?;
        Ok(std::array::from_fn(|index| sources[index]))
    }

    pub(super) fn source_vector(&mut self, len: usize, ty: Type) -> Decoded<Vec<Register>> {
        self.vector(len)?.iter().map(|part| self.source_of(part, ty)).collect()
    }

    pub(super) fn immediate(&mut self) -> Decoded<u64> {
        match self.operand()? {
            Operand::Int(value) => Ok(*value),
            _ => Err(DecodeError::Unsupported),
        }
    }

    /// Reads the count of a `wait_group`: how many asynchronous groups may remain pending.
    pub(super) fn group_count(&mut self) -> Decoded<u32> {
        Ok(self.immediate()?.try_into().unwrap_or(u32::MAX))
    }

    /// Reads a vector of registers that the instruction both reads and writes.
    pub(super) fn updated(&mut self, len: usize, ty: Type) -> Decoded<Vec<Register>> {
        let operands = self.operands;
        self.source_vector(len, ty)?;
        self.operands = operands;
        self.destinations(len)
    }

    pub(super) fn is_predicate_next(&self) -> bool {
        matches!(self.peek(), Some(Operand::Name(name)) if self.draft.names.register_type(name) == Some(Type::Pred))
    }

    /// Whether the next operand is an address on which this function also uses `atom.cas`.
    pub(super) fn is_compared_and_swapped(&self) -> bool {
        self.peek().is_some_and(|address| self.draft.compared_and_swapped.contains(address))
    }

    /// Consumes the next operand and returns its name, if it is a function that the driver provides
    /// and the module only declares.
    pub(super) fn external_function(&mut self) -> Option<&'a str> {
        let &Operand::Name(name) = self.peek()? else { return None };
        (DRIVER_FUNCTIONS.contains(&name)
            && matches!(self.find(name), Some(Symbol::Undefined))
            && self.operand().is_ok())
        .then_some(name)
    }

    pub(super) fn address(&mut self, space: Option<Space>) -> Decoded<Address> {
        let Operand::Address(parts) = self.operand()? else {
            return Err(DecodeError::Unsupported);
        };
        self.address_of(parts, space)
    }

    /// Reads a tensor map's address and a tile's coordinates: `[map, {x, y}]`.
    pub(super) fn tile_address(&mut self, rank: usize) -> Decoded<(Address, Vec<Register>)> {
        let Operand::Address(parts) = self.operand()? else { return Err(DecodeError::Unsupported) };
        let coordinates = match &parts[..] {
            [_, Operand::Vector(coordinates)] if coordinates.len() == rank => coordinates,
            _ => return Err(DecodeError::Unsupported),
        };
        let coordinates = coordinates.iter().map(|each| self.source_of(each, Type::S32));
        let coordinates = coordinates.collect::<Decoded<_>>()?;
        Ok((self.address_of(&parts[..1], None)?, coordinates))
    }

    fn address_of(&mut self, parts: &[Operand<'a>], space: Option<Space>) -> Decoded<Address> {
        let (base, offset) = match parts {
            [Operand::Offset(base, offset)] => (&**base, *offset),
            [base] => (base, 0),
            _ => return Err(DecodeError::Unsupported),
        };
        let symbol = if let Operand::Name(name) = base { self.find(name) } else { None };
        let space = match (space, symbol) {
            (_, Some(Symbol::CallSlot(_))) | (None, Some(Symbol::Local(_))) => Some(Space::Local),
            (None, Some(Symbol::Shared(_))) => Some(Space::Shared),
            (None, Some(Symbol::Const { .. })) => Some(Space::Const),
            (None, Some(Symbol::KernelParam(_))) => Some(Space::Param),
            (Some(Space::Param), _) if !self.draft.function.is_kernel => Some(Space::Local),
            (space, _) => space,
        };
        let reads = self.flow.reads.len();
        let is_narrow = matches!(base, Operand::Name(name) if self.draft.names.register_type(name).is_some_and(|ty| ty.bits() == 32));
        let base = self.source_of(base, Type::U64)?;
        self.flow.addresses.extend(self.flow.reads.drain(reads..));
        Ok(Address { space, base, offset, is_narrow })
    }

    pub(super) fn label(&mut self) -> Decoded<usize> {
        match self.symbol()? {
            Symbol::Label(block) => Ok(block),
            _ => Err(DecodeError::Unsupported),
        }
    }

    pub(super) fn branch_targets(&mut self) -> Decoded<Vec<usize>> {
        match self.symbol()? {
            Symbol::BranchTargets(blocks) => Ok(blocks),
            _ => Err(DecodeError::Unsupported),
        }
    }

    /// Returns the parameter types of the function that the next operand names, if any.
    pub(super) fn signature(&self) -> Vec<Type> {
        let Some(Operand::Name(name)) = self.peek() else { return Vec::new() };
        self.draft.module.signatures.get(name).cloned().unwrap_or_default()
    }

    /// Reads a call's list `(a, b)`, if one comes next. `types` are the types of any literals in
    /// it.
    pub(super) fn call_slots(&mut self, types: &[Type]) -> Decoded<Vec<Slot>> {
        let Some(Operand::List(operands)) = self.peek() else { return Ok(Vec::new()) };
        self.operand()?;
        let mut slots = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            match *operand {
                Operand::Name("_") => slots.push(Slot::Register(self.scratch())),
                Operand::Name(_) => slots.extend(self.symbol_of(operand)?.into_slots()),
                _ => slots.push(Slot::Register(
                    self.source_of(operand, *types.get(index).unwrap_or(&Type::B64))?,
                )),
            }
        }
        Ok(slots)
    }

    fn source_of(&mut self, operand: &Operand<'a>, ty: Type) -> Decoded<Register> {
        let register = self.evaluate(operand, ty)?;
        if ty.is_float() {
            self.float_operands.push((register, ty));
        }
        Ok(register)
    }

    fn evaluate(&mut self, operand: &Operand<'a>, ty: Type) -> Decoded<Register> {
        match *operand {
            Operand::Name(name) => match self.find(name) {
                Some(symbol) => self.value_of(name, symbol),
                None => special_register(self, name, None),
            },
            Operand::Component(name, component) => match self.register(operand) {
                Ok(register) => self.value_of(name, Symbol::Register(register)),
                Err(_) => special_register(self, name, Some(component)),
            },
            Operand::Not(name) => {
                let operands = [self.evaluate(&Operand::Name(name), ty)?, self.constant(1)];
                Ok(self.temporary(Operation::Predicate(Logic::Xor), &operands))
            }
            Operand::Offset(ref base, offset) => {
                let operands = [self.evaluate(base, ty)?, self.constant(offset)];
                Ok(self.temporary(Operation::Wide(Wide::Add), &operands))
            }
            _ => Ok(self.constant(literal(operand, ty).ok_or(DecodeError::Unsupported)?)),
        }
    }

    /// Returns a register's value, or any other symbol's address in its own state space.
    fn value_of(&mut self, name: &str, symbol: Symbol) -> Decoded<Register> {
        let function = &mut self.draft.function;
        let address = match symbol {
            Symbol::Register(register) => {
                self.flow.reads.push(register);
                return Ok(register);
            }
            Symbol::Global { address, .. } | Symbol::Const { address, .. } => address,
            Symbol::KernelParam(offset) => region_address(0) + u64::from(offset),
            Symbol::Shared(region) => {
                function.shared.insert(region);
                if self.draft.module.uses_async_proxy {
                    return Ok(
                        self.temporary(Operation::Special(Special::Shared(region as u16)), &[])
                    );
                }
                region_address(region) + u64::from(self.draft.module.program.shared[region].skew)
            }
            Symbol::Function(index) => {
                function.callees.insert(index);
                FUNCTIONS + index as u64
            }
            Symbol::Local(offset) => return Ok(self.stack_address(Area::Locals, offset)),
            Symbol::CallSlot(range) => return Ok(self.stack_address(Area::Calls, range.start)),
            Symbol::Undefined if DRIVER_FUNCTIONS.contains(&name) => {
                return Err(DecodeError::Lacks(name.to_owned()));
            }
            Symbol::Undefined => return Err(DecodeError::Undefined(name.to_owned())),
            Symbol::Vector(_) | Symbol::Label(_) | Symbol::BranchTargets(_) => {
                return Err(DecodeError::Unsupported);
            }
        };
        Ok(self.constant(address))
    }

    fn stack_address(&mut self, area: Area, offset: u32) -> Register {
        self.temporary(Operation::Special(Special::Stack(area, offset)), &[])
    }

    pub(super) fn predicate_of(&mut self, operand: &Operand<'a>) -> Decoded<Predicate> {
        match *operand {
            Operand::Not(name) => {
                Ok(Predicate { register: self.register(&Operand::Name(name))?, negated: true })
            }
            _ => Ok(Predicate { register: self.register(operand)?, negated: false }),
        }
    }

    fn result(&mut self, operand: &Operand<'a>) -> Decoded<Register> {
        self.register(operand).inspect(|&register| self.flow.writes.push(register))
    }

    fn register(&mut self, operand: &Operand<'a>) -> Decoded<Register> {
        let found = match *operand {
            Operand::Name("_") => Some(self.scratch()),
            Operand::Name(name) if let Some(Symbol::Register(register)) = self.find(name) => {
                Some(register)
            }
            Operand::Component(name, component)
                if let Some(Symbol::Vector(parts)) = self.find(name) =>
            {
                component_index(component).and_then(|index| parts.get(index).copied())
            }
            _ => None,
        };
        found.ok_or(DecodeError::Unsupported)
    }

    fn symbol(&mut self) -> Decoded<Symbol> {
        let operand = self.operand()?;
        self.symbol_of(operand)
    }

    fn symbol_of(&mut self, operand: &Operand<'a>) -> Decoded<Symbol> {
        let &Operand::Name(name) = operand else { return Err(DecodeError::Unsupported) };
        self.find(name).ok_or(DecodeError::Unsupported)
    }

    fn find(&mut self, name: &'a str) -> Option<Symbol> {
        self.draft.names.find(name).or_else(|| self.draft.module.symbols.get(name).cloned())
    }
}

fn without_selector<'a>(operand: &Operand<'a>) -> (Operand<'a>, Option<&'a str>) {
    match *operand {
        Operand::Component(name, selector) if selector.len() > 1 => {
            (Operand::Name(name), Some(selector))
        }
        _ => (operand.clone(), None),
    }
}
