//! Puts a number in place of each pointer into some variables, for `chosen_places`.

use std::collections::BTreeSet;

use zigkernel_llvm_ir::{
    Access, Argument, BinaryOp, Builder, Call, CastOp, Flag, Flags, Instruction, Module, Operand,
    Operation, Type, Value,
};

use super::pointers::{
    LARGEST_VARIABLE, Place, Pointers, Touch, is_lifetime_mark, joined_pointers, single_index,
    touches,
};
use super::words::{self, Words};

const NUMBER: Type = Type::Integer(32);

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
        // LLVM also leaves a variable on the stack if it is only ever copied, as padding is.
        let is_copy = matches!(operation, Operation::Call(_));
        let is_affected = |touch: &&Touch<'_>| {
            self.is_number(touch.pointer) || is_copy && self.is_moved(touch.pointer)
        };
        let len = touched.iter().find(is_affected).map(|touch| touch.bytes);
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
        self.is_moved(pointer) && self.pointers.fixed_place(pointer).is_none()
    }

    fn number(&self, pointer: &Value) -> Value {
        match self.pointers.fixed_place(pointer) {
            Some(place) => number_of(place),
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

    /// All reads come first, since the two sides may overlap.
    fn copy_or_fill<'c>(&self, builder: &mut Builder, call: &'c Call, len: u64) {
        let (to, from, words) = (&call.arguments[0], &call.arguments[1], Words::of(call, len));
        let part = |side: &'c Argument, offset| Part {
            pointer: &side.operand,
            len,
            offset,
            align: words::align_at(side, offset),
        };
        let values = Vec::from_iter(words.offsets().map(|offset| match from.operand.ty {
            Type::Pointer(_) => {
                self.load(builder, part(from, offset), &Type::Integer(words.bits()))
            }
            _ => {
                let byte = builder.resize(from.operand.clone(), words.bits());
                builder.binary_by(BinaryOp::Mul, byte, 0x0101_0101 >> (32 - words.bits()))
            }
        }));
        for (offset, value) in words.offsets().zip(&values) {
            self.store(builder, part(to, offset), value);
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
