//! Lets the emulator's `init` check see a variable that is read while it is still `undefined`.
//!
//! LLVM would fill it with zeros, and a sum that nothing has cleared would look like one that starts at 0. It
//! still does start at 0, but as a multiple of a register that nothing has set. A variable that some path writes
//! before it reads it is left alone, so correct code pays nothing. Under `optimize = "safe"`, Zig itself fills the
//! variable with 0xAA, and the same zero is added to that.
//!
//! ```text
//! call void @llvm.memset.p0.i64(ptr %sum, i8 undef, i64 4, i1 false)
//!     ↓
//! %zero = call i16 asm "{ .reg .b16 unset; mul.lo.u16 $0, unset, $1; }", "=h,h"(i16 0)
//! %byte = trunc i16 %zero to i8
//! call void @llvm.memset.p0.i64(ptr %sum, i8 %byte, i64 4, i1 false)
//! ```

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use zigkernel_llvm_ir::{
    BinaryOp, Function, Instruction, Local, Module, Operand, Operation, Type, Value, Walk,
};

use crate::passes::context::Context;
use crate::passes::error::Result;

const ZERO: &[u8] = b"{ .reg .b16 unset; mul.lo.u16 $0, unset, $1; }";

/// What Zig writes for `undefined` in a mode with safety checks.
const SAFE_FILL: i64 = 0xaa_u8.cast_signed() as i64;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for function in module.definitions_mut() {
        let unset = read_while_undefined(function);
        if unset.is_empty() {
            continue;
        }
        function.edit(|instruction, builder| -> Result {
            let filled = fills(instruction, &Value::Integer(SAFE_FILL));
            if undefines(instruction).or(filled).is_some_and(|variable| unset.contains(variable)) {
                let is_filled = filled.is_some();
                let Some(call) = instruction.as_call_mut() else { return Ok(()) };
                let half = Type::Integer(16);
                let zero = Operation::pure_assembly(ZERO, "=h,h", Operand::integer(&half, 0));
                let zero = builder.value(half, zero);
                let byte = builder.resize(zero, 8);
                call.arguments[1].operand = if is_filled {
                    builder.binary_by(BinaryOp::Add, byte, SAFE_FILL)
                } else {
                    byte
                };
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// The variable, if this is how Zig writes `= undefined`.
fn undefines(instruction: &Instruction) -> Option<&Local> {
    fills(instruction, &Value::Undef)
}

/// The variable, if `code` starts by declaring it as `undefined`.
///
/// A user's own `@memset` with 0xAA looks like Zig's, but no declaration follows it.
fn starts_undefined(code: &[Instruction]) -> Option<&Local> {
    let declared = || {
        let variable = fills(&code[0], &Value::Integer(SAFE_FILL))?;
        let Operation::DebugRecord { kind, .. } = &code.get(1)?.operation else { return None };
        kind.ends_with("declare").then_some(variable)
    };
    undefines(&code[0]).or_else(declared)
}

/// The destination, if the instruction sets every byte of it to `value`.
fn fills<'i>(instruction: &'i Instruction, value: &Value) -> Option<&'i Local> {
    let Operation::Call(call) = &instruction.operation else { return None };
    match &call.arguments[..] {
        [to, byte, ..] if call.intrinsic() == Some("memset") && byte.operand.value == *value => {
            to.operand.value.as_local()
        }
        _ => None,
    }
}

fn read_while_undefined(function: &Function) -> HashSet<Local> {
    let (uses, mut answers) = (LazyCell::new(|| Uses::of(function)), HashMap::new());
    for (block, code) in function.blocks.iter().enumerate() {
        for index in 0..code.instructions.len() {
            if let Some(variable) = starts_undefined(&code.instructions[index..])
                && !uses.escaped.contains(variable)
            {
                *answers.entry(variable).or_insert(true) &=
                    uses.is_read_first(variable, block, index + 1);
            }
        }
    }
    answers
        .into_iter()
        .filter(|&(_, is_read)| is_read)
        .map(|(variable, _)| variable.clone())
        .collect()
}

/// How a function uses its variables.
struct Uses<'f> {
    function: &'f Function,
    blocks: HashMap<Local, usize>,
    /// The variable into which each pointer points.
    variables: HashMap<&'f Local, &'f Local>,
    /// The variables whose addresses escape.
    escaped: HashSet<&'f Local>,
    /// The values of which a part is replaced, as when one field of a packed struct is set.
    patched: HashSet<&'f Local>,
}

impl<'f> Uses<'f> {
    fn of(function: &'f Function) -> Self {
        let mut uses = Self {
            function,
            blocks: function.block_positions(),
            variables: HashMap::new(),
            escaped: HashSet::new(),
            patched: HashSet::new(),
        };
        for instruction in function.instructions() {
            let variable = match &instruction.operation {
                Operation::Alloca { .. } => instruction.result.as_ref(),
                Operation::ElementPointer { base, .. } => uses.variable(base),
                _ => None,
            };
            uses.variables.extend(instruction.result.as_ref().zip(variable));
        }
        for instruction in function.instructions() {
            uses.note(instruction);
        }
        uses
    }

    fn variable(&self, pointer: &Operand) -> Option<&'f Local> {
        self.variables.get(pointer.value.as_local()?).copied()
    }

    fn note(&mut self, instruction: &'f Instruction) {
        match &instruction.operation {
            Operation::Binary { op: BinaryOp::And, left: whole, .. } => {
                self.patched.extend(whole.value.as_local())
            }
            // This is how a variable's address gets into a slice.
            Operation::InsertElement { vector: whole, value: part, .. }
            | Operation::InsertValue { aggregate: whole, value: part, .. } => {
                self.patched.extend(whole.value.as_local());
                self.escaped.extend(self.variable(part));
            }
            Operation::Store { value, .. } => self.escaped.extend(self.variable(value)),
            Operation::Call(call)
                if matches!(call.intrinsic(), Some("memset" | "memcpy" | "memmove")) => {}
            Operation::ElementPointer { base, .. }
                if instruction
                    .result
                    .as_ref()
                    .is_some_and(|own| !self.variables.contains_key(own)) =>
            {
                self.escaped.extend(self.variable(base));
            }
            Operation::ElementPointer { .. }
            | Operation::Load { .. }
            | Operation::DebugRecord { .. } => {}
            other => self
                .escaped
                .extend(other.locals().iter().filter_map(|name| self.variables.get(name))),
        }
    }

    /// Whether some path from this instruction reads `variable`, and none writes it before it has read it.
    fn is_read_first(&self, variable: &Local, block: usize, first: usize) -> bool {
        let (mut pending, mut seen, mut is_read) = (vec![(block, first)], HashSet::new(), false);
        while let Some((block, first)) = pending.pop() {
            let code = &self.function.blocks[block].instructions[first..];
            match code.iter().find_map(|instruction| self.reads(instruction, variable)) {
                Some(true) => is_read = true,
                Some(false) => return false,
                None => {
                    let next = code.last().into_iter().flat_map(|last| self.successors(last));
                    pending.extend(next.filter(|&next| seen.insert(next)).map(|next| (next, 0)));
                }
            }
        }
        is_read
    }

    /// `None` if the instruction neither reads nor writes `variable`.
    fn reads(&self, instruction: &Instruction, variable: &Local) -> Option<bool> {
        let is_it = |pointer| self.variable(pointer) == Some(variable);
        match &instruction.operation {
            Operation::Load { pointer, .. } => is_it(pointer).then(|| {
                !instruction.result.as_ref().is_some_and(|own| self.patched.contains(own))
            }),
            Operation::Store { pointer, .. } => is_it(pointer).then_some(false),
            Operation::Call(call) if undefines(instruction).is_none() => {
                // Only copies are left, and their source comes second.
                call.arguments
                    .iter()
                    .position(|argument| is_it(&argument.operand))
                    .map(|position| position == 1)
            }
            _ => None,
        }
    }

    fn successors(&self, last: &Instruction) -> Vec<usize> {
        last.operation.locals().iter().filter_map(|label| self.blocks.get(label).copied()).collect()
    }
}
