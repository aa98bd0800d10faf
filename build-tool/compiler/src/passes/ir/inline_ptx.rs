//! Turns each call that the library's `inlinePtx` leaves into inline assembly, which has no limit on its operands.
//!
//! The callee's name has a line that describes the operands, and then the text. Each argument points to an operand.
//!
//! ```text
//! call void @"zigkernel.ptx.registers;d inout f 2;n constant 3\0Aop %[d], %[n];"(ptr %d)
//!     ↓
//! %new = call { float, float } asm sideeffect "op {${0}, ${1}}, 3;", "=f,=f,0,1"(float %old.0, float %old.1)
//! ```
//!
//! The old values are loaded from `%d` before that, and the new ones stored there.

use std::fmt::Write;

use zigkernel_llvm_ir::{
    Access, Argument, Builder, Callee, FloatType, Instruction, Module, Operand, Operation, Symbol,
    Type, Value,
};

use crate::diagnostic::suggest;
use crate::locate::Origin;
use crate::passes::context::Context;
use crate::passes::error::{PassError, Problem, Result};
use crate::reserved::INLINE_PTX;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    if module.functions.extract_if(.., |function| INLINE_PTX.contains(&function.symbol)).count()
        == 0
    {
        return Ok(());
    }
    module.edit(|instruction, builder, _| {
        let Some(call) = instruction.as_call() else { return Ok(()) };
        let Some((symbol, name)) =
            call.symbol().and_then(|symbol| Some((symbol.clone(), INLINE_PTX.member(symbol)?)))
        else {
            return Ok(());
        };
        let places = call.arguments.iter().map(|argument| argument.operand.clone());
        let request = Request::read(&name, places)
            .ok_or_else(|| PassError::unexpected(format_args!("a call of {symbol}")))?;
        request.expand(&symbol, instruction, builder)
    })
}

struct Request<'a> {
    touches_memory: bool,
    constants: Vec<(&'a str, &'a str)>,
    /// The output operands come first.
    operands: Vec<Named<'a>>,
    text: &'a str,
}

struct Named<'a> {
    name: &'a str,
    is_read: bool,
    is_written: bool,
    constraint: &'a str,
    /// `None` unless it is an array.
    len: Option<u32>,
    place: Operand,
}

impl<'a> Request<'a> {
    fn read(name: &'a str, mut places: impl Iterator<Item = Operand>) -> Option<Self> {
        let (header, text) = name.split_once('\n')?;
        let mut parts = header.split(';');
        let mut request = Self {
            touches_memory: parts.next()? == "memory",
            constants: Vec::new(),
            operands: Vec::new(),
            text,
        };
        for part in parts {
            match Vec::from_iter(part.split(' '))[..] {
                [name, "constant", value] => request.constants.push((name, value)),
                [name, mode, constraint, ref len @ ..] => request.operands.push(Named {
                    name,
                    is_read: mode != "out",
                    is_written: mode != "in",
                    constraint,
                    len: len.first().map(|len| len.parse()).transpose().ok()?,
                    place: places.next()?,
                }),
                _ => return None,
            }
        }
        Some(request)
    }

    /// Each register, with the operand that it is part of. Its position is its number in the assembly.
    fn registers(&self) -> impl Iterator<Item = (&Named<'a>, u32)> {
        self.operands
            .iter()
            .flat_map(|operand| (0..operand.len.unwrap_or(1)).map(move |index| (operand, index)))
    }

    /// Expands the call. `instruction` becomes the last instruction of the expansion.
    fn expand(
        &self,
        symbol: &Symbol,
        instruction: &mut Instruction,
        builder: &mut Builder,
    ) -> Result {
        let outputs = Vec::from_iter(self.registers().filter(|(operand, _)| operand.is_written));
        let mut constraints =
            Vec::from_iter(outputs.iter().map(|(operand, _)| format!("={}", operand.constraint)));
        let mut arguments = Vec::new();
        // The text numbers the plain inputs right after the outputs, so the tied ones come last.
        for is_tied in [false, true] {
            for (number, (operand, index)) in self.registers().enumerate() {
                if operand.is_read && operand.is_written == is_tied {
                    constraints.push(if is_tied {
                        number.to_string()
                    } else {
                        operand.constraint.to_owned()
                    });
                    arguments.push(Argument {
                        operand: operand.load(index, builder),
                        attributes: Default::default(),
                    });
                }
            }
        }
        constraints.extend(self.touches_memory.then(|| "~{memory}".to_owned()));

        let mut fields = Vec::from_iter(outputs.iter().map(|(operand, _)| operand.ty()));
        let ty = match fields.len() {
            0 => Type::Void,
            1 => fields.remove(0),
            _ => Type::Struct { fields, is_packed: false },
        };
        let mut assembly = Operation::assembly(&self.template(symbol)?);
        if let Operation::Call(call) = &mut assembly
            && let Callee::Assembly { constraints: own, .. } = &mut call.callee
        {
            *own = constraints.join(",").into_bytes();
            (call.ty, call.arguments) = (ty.clone(), arguments);
        }
        let Some((&(last, last_index), others)) = outputs.split_last() else {
            instruction.operation = assembly;
            return Ok(());
        };

        let result = builder.value(ty, assembly);
        for (&(operand, index), field) in others.iter().zip(0..) {
            let value = builder.member(&result, field, operand.ty());
            let store = operand.store(index, value, builder);
            builder.effect(store);
        }
        let value = if others.is_empty() {
            result
        } else {
            builder.member(&result, others.len() as u32, last.ty())
        };
        instruction.operation = last.store(last_index, value, builder);
        Ok(())
    }

    /// As in Zig's `asm`, `%%` is a percent sign and `%=` a unique number for each copy of the
    /// text.
    fn template(&self, symbol: &Symbol) -> Result<String> {
        let (mut template, mut rest) = (String::new(), self.text);
        while let Some((before, after)) = rest.split_once('%') {
            template += &before.replace('$', "$$");
            let (replacement, len) = match (after.chars().next(), after.find(']')) {
                (Some('['), Some(end)) => (self.spell(&after[1..end], symbol)?, end + 1),
                (Some('='), _) => ("${:uid}".to_owned(), 1),
                (next, _) => ("%".to_owned(), usize::from(next == Some('%'))),
            };
            template += &replacement;
            rest = &after[len..];
        }
        Ok(template + &rest.replace('$', "$$"))
    }

    /// `name` or `name.index`
    fn spell(&self, reference: &str, symbol: &Symbol) -> Result<String> {
        if let Some((_, value)) = self.constants.iter().find(|(name, _)| *name == reference) {
            return Ok((*value).to_owned());
        }
        let (name, wanted) = reference
            .split_once('.')
            .map_or((reference, None), |(name, index)| (name, Some(index)));
        let (mut list, mut is_array) = (String::new(), false);
        for (number, (operand, index)) in self.registers().enumerate() {
            if operand.name == name && wanted.is_none_or(|wanted| wanted.parse() == Ok(index)) {
                _ = write!(list, "{}${{{number}}}", if list.is_empty() { "" } else { ", " });
                is_array = operand.len.is_some() && wanted.is_none();
            }
        }
        if list.is_empty() {
            let names = self
                .operands
                .iter()
                .map(|operand| operand.name)
                .chain(self.constants.iter().map(|(name, _)| *name));
            let fix = match self.operands.iter().find(|operand| operand.name == name) {
                Some(operand) => {
                    format!("index `{name}` by a number below {}", operand.len.unwrap_or(1))
                }
                None if self.operands.is_empty() && self.constants.is_empty() => {
                    "give it under `in`, `out` or `inout`".to_owned()
                }
                None => suggest(name, names),
            };
            let origin = Origin::Use(symbol.0.to_text().into_owned());
            return Err(Problem::new(
                origin,
                format!("this inline PTX has no operand `{reference}`"),
                fix,
            )
            .into());
        }
        Ok(if is_array { format!("{{{list}}}") } else { list })
    }
}

/// A `bool` is a byte in memory.
const BYTE: Type = Type::Integer(8);

impl Named<'_> {
    fn ty(&self) -> Type {
        match self.constraint {
            "b" => Type::Integer(1),
            "h" => Type::Integer(16),
            "r" => Type::Integer(32),
            "f" => Type::Float(FloatType::Float),
            "d" => Type::Float(FloatType::Double),
            _ => Type::Integer(64),
        }
    }

    /// The type in memory, and the address.
    fn element(&self, index: u32, builder: &mut Builder) -> (Type, Operand) {
        let ty = if self.constraint == "b" { BYTE } else { self.ty() };
        let Some(len) = self.len else { return (ty, self.place.clone()) };
        let array = Type::Array { len: len.into(), element: Box::new(ty.clone()) };
        (ty, builder.field_pointer(array, self.place.clone(), &[index]))
    }

    fn load(&self, index: u32, builder: &mut Builder) -> Operand {
        let (ty, pointer) = self.element(index, builder);
        let value = builder.load(ty, pointer);
        if value.ty == BYTE { builder.compare("ne", value, Value::Integer(0)) } else { value }
    }

    fn store(&self, index: u32, value: Operand, builder: &mut Builder) -> Operation {
        let (ty, pointer) = self.element(index, builder);
        let value = if ty == BYTE { builder.resize(value, 8) } else { value };
        Operation::Store { value, pointer, access: Access::default() }
    }
}
