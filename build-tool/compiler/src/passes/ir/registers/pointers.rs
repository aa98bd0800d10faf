//! Where the pointers into a function's small variables can point.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use zigkernel_llvm_ir::{
    Access, Call, Definitions, Function, Instruction, Local, Module, Operand, Operation, Type,
    Value, Walk,
};

use super::offsets::Offsets;
use crate::nvptx::{GENERIC, layout};

/// In bytes: half of the registers that a thread can have.
pub(super) const LARGEST_VARIABLE: u64 = 512;

/// A word or an element takes a register even if it is only a byte.
pub(super) const MOST_ELEMENTS: usize = 128;

/// Each place that an access could touch costs two instructions. Beyond this many, the stack is quicker.
pub(super) const MOST_PLACES: usize = 16;

/// A pointer whose offsets still grow after so many rounds over the function steps on in a loop.
const EXACT_ROUNDS: u32 = 6;

/// A variable on the stack, or a constant that is chosen in place of one.
pub(super) struct Root {
    pub(super) address: Value,
    pub(super) size: u64,
}

/// For each root that a pointer may point into, by its position, the offsets in it.
pub(super) type Targets = BTreeMap<usize, Offsets>;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) root: usize,
    pub(super) offset: i64,
}

/// Bytes that an instruction reads or writes.
pub(super) struct Touch<'a> {
    pub(super) pointer: &'a Value,
    pub(super) bytes: u64,
}

#[derive(Default)]
pub(super) struct Pointers {
    pub(super) roots: Vec<Root>,
    targets: HashMap<Local, Targets>,
}

impl Pointers {
    pub(super) fn of(function: &Function, module: &Module) -> Self {
        let mut pointers = Self::default();
        for instruction in function.instructions() {
            if let (Some(name), Operation::Alloca { ty, count: None, space: GENERIC, .. }) =
                (&instruction.result, &instruction.operation)
                && let Some(size) = layout(module).size(ty).filter(|&size| size <= LARGEST_VARIABLE)
            {
                pointers
                    .targets
                    .insert(name.clone(), only(Place { root: pointers.roots.len(), offset: 0 }));
                pointers.roots.push(Root { address: Value::Local(name.clone()), size });
            }
        }
        if pointers.roots.is_empty() {
            return pointers;
        }
        let definitions = function.definitions();
        for round in 0.. {
            let mut has_grown = false;
            for instruction in function.instructions() {
                let found = pointers.follow(&instruction.operation, &definitions, module);
                if let Some(name) = &instruction.result {
                    has_grown |= pointers.add(name, found, round >= EXACT_ROUNDS);
                }
            }
            if !has_grown {
                break;
            }
        }
        pointers
    }

    /// Whether `value` may point into a small variable.
    pub(super) fn has(&self, value: &Value) -> bool {
        value.as_local().is_some_and(|name| self.targets.contains_key(name))
    }

    /// The place that `value` names by itself: a variable, a constant, or a field of a constant.
    pub(super) fn fixed_place(&self, value: &Value) -> Option<Place> {
        let (address, offset) = split_constant(value);
        Some(Place { root: self.roots.iter().position(|root| root.address == *address)?, offset })
    }

    /// The variables into which `value` may point. They leave out constants.
    pub(super) fn variables(&self, value: &Value) -> impl Iterator<Item = usize> {
        let targets = value.as_local().and_then(|name| self.targets.get(name));
        let roots = targets.into_iter().flat_map(Targets::keys).copied();
        roots.filter(|&root| self.roots[root].address.as_local().is_some())
    }

    /// Where the touch may start, if it stays within its root.
    pub(super) fn places(&self, Touch { pointer, bytes }: &Touch<'_>) -> Vec<Place> {
        let mut places = Vec::new();
        for (root, offsets) in self.targets_of(pointer).unwrap_or_default() {
            let last = self.roots[root].size.cast_signed() - bytes.cast_signed();
            let reached = (0..=last).filter(|&offset| offsets.contains(offset));
            places.extend(reached.map(|offset| Place { root, offset }));
        }
        places
    }

    /// Whether the touch is sure to stay within its root.
    pub(super) fn is_in_bounds(&self, Touch { pointer, bytes }: &Touch<'_>) -> bool {
        let mut targets = self.targets_of(pointer).unwrap_or_default().into_iter();
        targets.all(|(root, offsets)| {
            offsets.stays_within(self.roots[root].size.cast_signed() - bytes.cast_signed())
        })
    }

    /// The variables that must stay in memory, because their address is stored, passed on, or mixed with others.
    pub(super) fn escaped(&self, function: &Function, module: &Module) -> BTreeSet<usize> {
        let mut escaped = BTreeSet::new();
        for instruction in function.instructions() {
            let understood = self.understood_operands(instruction, module);
            let mut used = instruction.operation.locals();
            for name in understood.into_iter().filter_map(Value::as_local) {
                if let Some(position) = used.iter().position(|each| each == name) {
                    used.swap_remove(position);
                }
            }
            for name in used {
                escaped.extend(self.variables(&Value::Local(name)));
            }
        }
        escaped
    }

    /// The operands of which we know all that the instruction does with them.
    fn understood_operands<'a>(
        &self,
        instruction: &'a Instruction,
        module: &Module,
    ) -> Vec<&'a Value> {
        let is_known = |value: &&Value| {
            self.targets_of(value).is_some()
                || matches!(value, Value::Null | Value::Undef | Value::Poison)
        };
        let is_followed =
            instruction.result.as_ref().is_some_and(|name| self.targets.contains_key(name));
        match &instruction.operation {
            Operation::ElementPointer { base, .. } if is_followed => vec![&base.value],
            Operation::Call(call) if is_lifetime_mark(call) => {
                call.arguments.iter().map(|each| &each.operand.value).collect()
            }
            operation => match joined_pointers(operation) {
                joined if !joined.is_empty() && joined.iter().all(is_known) => joined,
                _ => touches(operation, module).into_iter().map(|touch| touch.pointer).collect(),
            },
        }
    }

    fn targets_of(&self, value: &Value) -> Option<Targets> {
        match value {
            Value::Local(name) => self.targets.get(name).cloned(),
            constant => self.fixed_place(constant).map(only),
        }
    }

    /// The targets that an operation's result gets from its operands.
    fn follow(
        &mut self,
        operation: &Operation,
        definitions: &Definitions<'_>,
        module: &Module,
    ) -> Vec<(usize, Offsets)> {
        let mut found = Vec::new();
        match operation {
            Operation::ElementPointer { ty, base, indices, .. } if self.has(&base.value) => {
                let Some((index, bytes)) = single_index(ty, indices, module) else { return found };
                let step = Offsets::of(index, definitions).times(bytes.cast_signed());
                for (root, offsets) in self.targets_of(&base.value).unwrap_or_default() {
                    found.push((root, offsets.plus(step)));
                }
            }
            Operation::Phi { .. } | Operation::Select { .. } => {
                let joined = joined_pointers(operation);
                if joined.iter().any(|value| self.has(value)) {
                    for value in joined {
                        self.note_constant(value, module);
                        found.extend(self.targets_of(value).unwrap_or_default());
                    }
                }
            }
            _ => {}
        }
        found
    }

    /// Says whether any of them is new.
    fn add(&mut self, name: &Local, found: Vec<(usize, Offsets)>, is_late: bool) -> bool {
        let mut has_grown = false;
        for (root, offsets) in found {
            let targets = self.targets.entry(name.clone()).or_default();
            let old = targets.get(&root).copied();
            let joined = old.map_or(offsets, |old| old.join(offsets));
            if old != Some(joined) {
                targets.insert(
                    root,
                    if is_late && old.is_some() { joined.unbounded() } else { joined },
                );
                has_grown = true;
            }
        }
        has_grown
    }

    fn note_constant(&mut self, value: &Value, module: &Module) {
        if let (address @ Value::Symbol(symbol), _) = split_constant(value)
            && self.fixed_place(value).is_none()
            && let Some(global) = module.global(symbol).filter(|global| global.is_constant)
            && let Some(size) =
                layout(module).size(&global.ty).filter(|&size| size <= LARGEST_VARIABLE)
        {
            self.roots.push(Root { address: address.clone(), size });
        }
    }
}

/// The pointer that `pointer` is an element of, through any number of `getelementptr` instructions.
pub(super) fn base_of<'f>(pointer: &'f Value, definitions: &Definitions<'f>) -> &'f Value {
    match pointer.as_local().and_then(|name| definitions.get(name)) {
        Some(Operation::ElementPointer { base, .. }) => base_of(&base.value, definitions),
        _ => pointer,
    }
}

fn only(Place { root, offset }: Place) -> Targets {
    Targets::from([(root, Offsets::exactly(offset))])
}

/// The address of a constant's field, as the constant and an offset. Any other value has the offset 0.
fn split_constant(value: &Value) -> (&Value, i64) {
    if let Value::Expression(operation) = value
        && let Operation::ElementPointer { ty: Type::Integer(8), base, indices, .. } = &**operation
        && let [Operand { value: Value::Integer(offset), .. }] = indices[..]
    {
        return (&base.value, offset);
    }
    (value, 0)
}

/// The index of a `getelementptr`, and the bytes for each step of it. The optimiser leaves only this form.
pub(super) fn single_index<'a>(
    ty: &Type,
    indices: &'a [Operand],
    module: &Module,
) -> Option<(&'a Operand, u64)> {
    let [index @ Operand { ty: Type::Integer(64), .. }] = indices else { return None };
    Some((index, layout(module).size(ty)?))
}

/// The pointers that a `phi` or a `select` chooses from, or that an `icmp` compares.
pub(super) fn joined_pointers(operation: &Operation) -> Vec<&Value> {
    match operation {
        Operation::Phi { ty, incoming, .. } if *ty == Type::POINTER => {
            incoming.iter().map(|(value, _)| value).collect()
        }
        Operation::Select { if_true, if_false, .. } if if_true.ty == Type::POINTER => {
            vec![&if_true.value, &if_false.value]
        }
        Operation::Compare { left, right, .. } if left.ty == Type::POINTER => {
            vec![&left.value, right]
        }
        _ => Vec::new(),
    }
}

/// Those of a plain load, store, copy or fill of a known size.
pub(super) fn touches<'a>(operation: &'a Operation, module: &Module) -> Vec<Touch<'a>> {
    let is_plain = |access: &Access| !access.is_volatile && access.atomic.is_none();
    let (pointers, bytes) = match operation {
        Operation::Load { ty, pointer, access }
        | Operation::Store { value: Operand { ty, .. }, pointer, access }
            if is_plain(access) =>
        {
            let stored = ty.bits().map(|bits| bits.div_ceil(8));
            (vec![pointer], stored.or_else(|| layout(module).size(ty)))
        }
        Operation::Call(call) => match (call.intrinsic(), &call.arguments[..]) {
            (Some("memcpy" | "memmove"), [to, from, ..]) => {
                (vec![&to.operand, &from.operand], plain_length(call))
            }
            (Some("memset"), [to, ..]) => (vec![&to.operand], plain_length(call)),
            _ => return Vec::new(),
        },
        _ => return Vec::new(),
    };
    pointers
        .into_iter()
        .filter_map(|pointer| Some(Touch { pointer: &pointer.value, bytes: bytes? }))
        .collect()
}

fn plain_length(call: &Call) -> Option<u64> {
    let [_, _, len, is_volatile] = &call.arguments[..] else { return None };
    match (&len.operand.value, &is_volatile.operand.value) {
        (Value::Integer(len @ 1..), Value::Bool(false)) => Some(len.cast_unsigned()),
        _ => None,
    }
}

pub(super) fn is_lifetime_mark(call: &Call) -> bool {
    matches!(call.intrinsic(), Some("lifetime.start" | "lifetime.end"))
}
