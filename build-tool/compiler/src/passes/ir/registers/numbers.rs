//! Puts a number in place of each pointer into some variables, for `chosen_places`.

use std::collections::BTreeSet;

use zigkernel_llvm_ir::{
    Access, BinaryOp, Builder, Call, CastOp, Flag, Flags, Instruction, Module, Operand, Operation,
    Type, Value,
};

use super::pointers::{
    LARGEST_VARIABLE, Place, Pointers, Touch, is_lifetime_mark, joined_pointers, single_index,
    touches,
};

const NUMBER: Type = Type::Integer(32);

/// The bytes in a register.
const WORD: u64 = 4;

pub(super) struct Numbers<'a> {
    pub(super) module: &'a Module,
    pub(super) pointers: Pointers,
    /// The variables whose pointers become numbers.
    pub(super) variables: BTreeSet<usize>,
}

/// What starts `offset` bytes into the `len` bytes at `pointer`.
#[derive(Clone, Copy)]
struct Part<'a> {
    pointer: &'a Operand,
    len: u64,
    offset: u64,
    align: u64,
}

/// A place where a part may be.
struct Candidate {
    address: Operand,
    /// Whether it is there. `None` if it can be nowhere else.
    is_meant: Option<Operand>,
    is_constant: bool,
}

impl Numbers<'_> {
    pub(super) fn rewrite(&self, instruction: &mut Instruction, builder: &mut Builder) {
        let operation = &mut instruction.operation;
        if joined_pointers(operation).into_iter().any(|pointer| self.is_moved(pointer)) {
            return self.join_numbers(operation);
        }
        let touched = touches(operation, self.module);
        let len =
            touched.iter().find(|touch| self.is_number(touch.pointer)).map(|touch| touch.bytes);
        match (&*operation, len) {
            (Operation::ElementPointer { flags, ty, base, indices }, _)
                if self.is_moved(&base.value) =>
            {
                if let Some((index, bytes)) = single_index(ty, indices, self.module) {
                    *operation = self.step(builder, &base.value, index, bytes, *flags);
                }
            }
            (Operation::Load { ty, pointer, .. }, Some(len)) => {
                let whole = Part { pointer, len, offset: 0, align: 1 };
                *operation = Operation::copy(self.load(builder, whole, ty));
                instruction.attachments.others.clear();
            }
            (Operation::Store { value, pointer, .. }, Some(len)) => {
                self.store(builder, Part { pointer, len, offset: 0, align: 1 }, value);
                builder.drop_edited();
            }
            (Operation::Call(call), Some(len)) => {
                self.copy_or_fill(builder, call, len);
                builder.drop_edited();
            }
            // A place is now touched while it is not the one that is meant, and so perhaps outside its lifetime.
            (Operation::Call(call), None)
                if is_lifetime_mark(call)
                    && call.arguments.iter().any(|each| self.is_moved(&each.operand.value)) =>
            {
                builder.drop_edited();
            }
            _ => {}
        }
    }

    fn is_moved(&self, pointer: &Value) -> bool {
        self.pointers.variables(pointer).any(|variable| self.variables.contains(&variable))
    }

    /// A variable's own address stays a pointer.
    fn is_number(&self, pointer: &Value) -> bool {
        self.is_moved(pointer) && self.pointers.root(pointer).is_none()
    }

    fn number(&self, pointer: &Value) -> Value {
        match self.pointers.root(pointer) {
            Some(root) => number_of(Place { root, offset: 0 }),
            None if *pointer == Value::Null => Value::Integer(0),
            None => pointer.clone(),
        }
    }

    fn join_numbers(&self, operation: &mut Operation) {
        for (ty, value) in operation.operands_mut() {
            if ty == Type::POINTER {
                *value = self.number(value);
            }
        }
        match operation {
            Operation::Phi { ty, .. } | Operation::Compare { left: Operand { ty, .. }, .. } => {
                *ty = NUMBER
            }
            Operation::Select { if_true, if_false, .. } => {
                (if_true.ty, if_false.ty) = (NUMBER, NUMBER)
            }
            _ => {}
        }
    }

    fn step(
        &self,
        builder: &mut Builder,
        base: &Value,
        index: &Operand,
        bytes: u64,
        flags: Flags,
    ) -> Operation {
        // Where nothing wraps, LLVM compares the index itself.
        let flags = Flags::from_iter(flags.contains(Flag::InBounds).then_some(Flag::NoSignedWrap));
        let left = builder.cast(CastOp::Trunc, index.clone(), NUMBER);
        let right = Value::Integer(bytes.cast_signed());
        let left =
            builder.value(NUMBER, Operation::Binary { op: BinaryOp::Mul, flags, left, right });
        Operation::Binary { op: BinaryOp::Add, flags, left, right: self.number(base) }
    }

    /// Word by word, and all reads first, since the two may overlap.
    fn copy_or_fill(&self, builder: &mut Builder, call: &Call, len: u64) {
        let (to, from) = (&call.arguments[0], &call.arguments[1]);
        let pointers =
            [to, from].into_iter().filter(|each| matches!(each.operand.ty, Type::Pointer(_)));
        let least = pointers.map(|each| each.attributes.align().unwrap_or(1)).fold(WORD, u64::min);
        let align = least.min(1 << len.trailing_zeros());
        let (bits, offsets) = (8 * align as u32, (0..len).step_by(align as usize));

        let part = |pointer, offset| Part { pointer, len, offset, align };
        let words = Vec::from_iter(offsets.clone().map(|offset| match from.operand.ty {
            Type::Pointer(_) => {
                self.load(builder, part(&from.operand, offset), &Type::Integer(bits))
            }
            _ => {
                let byte = builder.resize(from.operand.clone(), bits);
                builder.binary_by(BinaryOp::Mul, byte, 0x0101_0101 >> (32 - bits))
            }
        }));
        for (offset, word) in offsets.zip(&words) {
            self.store(builder, part(&to.operand, offset), word);
        }
    }

    fn load(&self, builder: &mut Builder, part: Part<'_>, ty: &Type) -> Operand {
        let mut chosen = None;
        for Candidate { address, is_meant, .. } in self.candidates(builder, part) {
            let value = plain_load(builder, ty, address, part.align);
            chosen = Some(match is_meant.zip(chosen) {
                Some((is_meant, other)) => builder.select(is_meant, value, other),
                None => value,
            });
        }
        chosen.unwrap_or_else(|| Operand::poison(ty.clone()))
    }

    fn store(&self, builder: &mut Builder, part: Part<'_>, value: &Operand) {
        let candidates = self.candidates(builder, part).into_iter();
        for Candidate { address, is_meant, .. } in candidates.filter(|each| !each.is_constant) {
            let mut value = value.clone();
            if let Some(is_meant) = is_meant {
                let old = plain_load(builder, &value.ty, address.clone(), part.align);
                value = builder.select(is_meant, value, old);
            }
            builder.effect(Operation::Store {
                value,
                pointer: address,
                access: aligned(part.align),
            });
        }
    }

    fn candidates(
        &self,
        builder: &mut Builder,
        Part { pointer, len, offset, .. }: Part<'_>,
    ) -> Vec<Candidate> {
        let offset = offset.cast_signed();
        if !self.is_number(&pointer.value) {
            let address = builder.byte_pointer(pointer.clone(), offset);
            return vec![Candidate { address, is_meant: None, is_constant: false }];
        }
        let places = self.pointers.places(&Touch { pointer: &pointer.value, bytes: len });
        let candidate = |&place: &Place| {
            let root = Operand {
                ty: Type::POINTER,
                value: self.pointers.roots[place.root].address.clone(),
            };
            let number = Operand { ty: NUMBER, value: pointer.value.clone() };
            Candidate {
                is_constant: root.value.as_local().is_none(),
                is_meant: (places.len() > 1)
                    .then(|| builder.compare("eq", number, number_of(place))),
                address: builder.byte_pointer(root, place.offset + offset),
            }
        };
        places.iter().map(candidate).collect()
    }
}

/// None is 0, which is null, and the end of one root is not the start of the next.
fn number_of(Place { root, offset }: Place) -> Value {
    Value::Integer((2 * LARGEST_VARIABLE * (root as u64 + 1)).cast_signed() + offset)
}

fn plain_load(builder: &mut Builder, ty: &Type, pointer: Operand, align: u64) -> Operand {
    builder.value(ty.clone(), Operation::Load { ty: ty.clone(), pointer, access: aligned(align) })
}

fn aligned(align: u64) -> Access {
    Access { align: Some(align), ..Access::default() }
}
