//! Writes new instructions into a function.

use std::{cmp, mem};

use crate::code::{Access, Attachments, Instruction, Operand, Operation, Value};
use crate::keyword::{BinaryOp, CastOp, Flags};
use crate::module::{Block, Function};
use crate::name::{Local, NodeId, Symbol};
use crate::types::Type;

/// New values are called `%new.1`, `%new.2` and so on.
const STEM: &str = "new.";

/// Collects instructions, and gives their results names that the function does not use.
pub struct Builder {
    last_number: u64,
    /// The place in the source that new instructions get.
    debug: Option<NodeId>,
    written: Vec<Instruction>,
    following: Vec<Operation>,
    drops_edited: bool,
}

impl Builder {
    /// A builder for instructions that will go into `function`.
    pub fn new(function: &Function) -> Self {
        let params = function.params.iter().map(|param| &param.name);
        let labels = function.blocks.iter().map(|block| &block.label);
        let results = function.instructions().map(|instruction| &instruction.result);
        let number = |name: &Local| name.0.as_str()?.strip_prefix(STEM)?.parse::<u32>().ok();
        let taken = params.chain(labels).chain(results).flatten().filter_map(number);
        let last_number = taken.max().map_or(0, u64::from);
        Self {
            last_number,
            debug: None,
            written: Vec::new(),
            following: Vec::new(),
            drops_edited: false,
        }
    }

    /// A name that nothing in the function has.
    pub fn fresh_name(&mut self) -> Local {
        self.last_number += 1;
        Local::new(&format!("{STEM}{}", self.last_number))
    }

    /// Adds an instruction whose result has the type `ty`.
    pub fn value(&mut self, ty: Type, operation: Operation) -> Operand {
        let name = self.fresh_name();
        self.push(Some(name.clone()), operation);
        Operand { ty, value: Value::Local(name) }
    }

    /// Adds an instruction that has no result.
    pub fn effect(&mut self, operation: Operation) {
        self.push(None, operation);
    }

    /// In [`Function::edit`], adds one with no result after the instruction that is being edited.
    pub fn effect_after(&mut self, operation: Operation) {
        self.following.push(operation);
    }

    /// In [`Function::edit`], removes the instruction that is being edited.
    pub fn drop_edited(&mut self) {
        self.drops_edited = true;
    }

    fn push(&mut self, result: Option<Local>, operation: Operation) {
        let attachments = Attachments { debug: self.debug, others: Vec::new() };
        self.written.push(Instruction { result, operation, attachments });
    }

    /// Adds a conversion.
    pub fn cast(&mut self, op: CastOp, value: Operand, to: Type) -> Operand {
        self.value(to.clone(), Operation::Cast { op, flags: Flags::default(), value, to })
    }

    /// Adds arithmetic.
    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        let (ty, flags) = (right.ty, Flags::default());
        self.value(ty, Operation::Binary { op, flags, left, right: right.value })
    }

    /// Adds arithmetic with a constant, which in a vector every lane gets.
    pub fn binary_by(&mut self, op: BinaryOp, left: Operand, number: i64) -> Operand {
        let right = Operand::integer(&left.ty, number);
        self.binary(op, left, right)
    }

    /// Adds the smallest and the largest signed number of a type, however wide it is.
    pub fn signed_limits(&mut self, ty: &Type) -> [Operand; 2] {
        let largest = self.binary_by(BinaryOp::LShr, Operand::integer(ty, -1), 1);
        [self.binary_by(BinaryOp::Xor, largest.clone(), -1), largest]
    }

    /// Adds a `freeze`.
    pub fn freeze(&mut self, value: Operand) -> Operand {
        self.value(value.ty.clone(), Operation::Freeze(value))
    }

    /// Adds a comparison of integers or pointers.
    pub fn compare(&mut self, predicate: &str, left: Operand, right: Value) -> Operand {
        let (ty, predicate) = (left.ty.with_lane(Type::Integer(1)), predicate.to_owned());
        let flags = Flags::default();
        self.value(ty, Operation::Compare { is_float: false, flags, predicate, left, right })
    }

    /// Adds a `select`.
    pub fn select(&mut self, condition: Operand, if_true: Operand, if_false: Operand) -> Operand {
        let flags = Flags::default();
        self.value(if_true.ty.clone(), Operation::Select { flags, condition, if_true, if_false })
    }

    /// Adds a truncation or a zero extension of an integer to `bits`.
    pub fn resize(&mut self, value: Operand, bits: u32) -> Operand {
        let to = Type::Integer(bits);
        match value.ty.bits().cmp(&to.bits()) {
            cmp::Ordering::Less => self.cast(CastOp::ZExt, value, to),
            cmp::Ordering::Equal => value,
            cmp::Ordering::Greater => self.cast(CastOp::Trunc, value, to),
        }
    }

    /// Adds an `extractelement`, which takes one lane out of a vector.
    pub fn lane(&mut self, vector: &Operand, index: u32) -> Operand {
        let index = Operand::integer(&Type::Integer(32), index.into());
        let ty = vector.ty.lane().clone();
        self.value(ty, Operation::ExtractElement { vector: vector.clone(), index })
    }

    /// Adds the instructions that build a vector of the type `ty` from its lanes.
    pub fn vector(&mut self, ty: Type, lanes: Vec<Operand>) -> Operand {
        let mut vector = Operand::poison(ty.clone());
        for (index, value) in (0..).zip(lanes) {
            let index = Operand::integer(&Type::Integer(32), index);
            vector = self.value(ty.clone(), Operation::InsertElement { vector, value, index });
        }
        vector
    }

    /// Adds an `extractvalue`, which takes a field or an element, of the type `ty`, out of a struct
    /// or an array.
    pub fn member(&mut self, aggregate: &Operand, index: u32, ty: Type) -> Operand {
        self.value(ty, Operation::ExtractValue { aggregate: aggregate.clone(), path: vec![index] })
    }

    /// Adds the instructions that build a struct or an array of the type `ty` from its members.
    pub fn aggregate(&mut self, ty: Type, members: Vec<Operand>) -> Operand {
        let mut aggregate = Operand::poison(ty.clone());
        for (index, value) in (0..).zip(members) {
            let insert = Operation::InsertValue { aggregate, value, path: vec![index] };
            aggregate = self.value(ty.clone(), insert);
        }
        aggregate
    }

    /// Adds a call that has a result.
    pub fn call(&mut self, result: Type, callee: Symbol, arguments: Vec<Operand>) -> Operand {
        self.value(result.clone(), Operation::call(result, callee, arguments))
    }

    /// Adds a variable on the stack, and gives its address.
    pub fn alloca(&mut self, ty: Type) -> Operand {
        let space = Default::default();
        self.value(Type::POINTER, Operation::Alloca { ty, count: None, align: None, space })
    }

    /// Adds the address of a field or an element, at `path` within the `ty` at `base`.
    pub fn field_pointer(&mut self, ty: Type, base: Operand, path: &[u32]) -> Operand {
        let index = |&step: &u32| Operand::integer(&Type::Integer(32), step.into());
        let indices = [0].iter().chain(path).map(index).collect();
        let flags = Flags::default();
        self.value(base.ty.clone(), Operation::ElementPointer { flags, ty, base, indices })
    }

    /// Adds the address that is `offset` bytes after `base`.
    pub fn byte_pointer(&mut self, base: Operand, offset: i64) -> Operand {
        let (flags, ty) = (Flags::default(), Type::Integer(8));
        let indices = vec![Operand::integer(&Type::Integer(64), offset)];
        self.value(base.ty.clone(), Operation::ElementPointer { flags, ty, base, indices })
    }

    /// Adds a plain load.
    pub fn load(&mut self, ty: Type, pointer: Operand) -> Operand {
        self.value(ty.clone(), Operation::Load { ty, pointer, access: Access::default() })
    }

    /// Adds a plain store.
    pub fn store(&mut self, value: Operand, pointer: Operand) {
        self.effect(Operation::Store { value, pointer, access: Access::default() });
    }

    /// Puts the instructions before all others in `function`.
    pub fn prepend_to(self, function: &mut Function) {
        match function.blocks.first_mut() {
            Some(entry) => _ = entry.instructions.splice(..0, self.written),
            None => self.become_body_of(function),
        }
    }

    /// Replaces the body of `function` with the collected instructions.
    pub fn become_body_of(self, function: &mut Function) {
        function.blocks = vec![Block { label: None, instructions: self.written }];
    }
}

impl Function {
    /// Calls `edit` on each instruction. What it adds to the builder goes before that instruction, and
    /// has the same place in the source. After an error, the function is of no further use.
    pub fn edit<E>(
        &mut self,
        mut edit: impl FnMut(&mut Instruction, &mut Builder) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut builder = Builder::new(self);
        for block in &mut self.blocks {
            builder.written.reserve(block.instructions.len());
            for mut instruction in mem::take(&mut block.instructions) {
                builder.debug = instruction.attachments.debug;
                edit(&mut instruction, &mut builder)?;
                if !mem::take(&mut builder.drops_edited) {
                    builder.written.push(instruction);
                }
                for operation in mem::take(&mut builder.following) {
                    builder.effect(operation);
                }
            }
            block.instructions = mem::take(&mut builder.written);
        }
        Ok(())
    }
}
