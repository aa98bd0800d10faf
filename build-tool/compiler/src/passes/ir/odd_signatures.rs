//! Passes only plain types to and from the functions that are not inlined.
//!
//! For masks, vectors with narrow lanes or an odd number of them, and integers of odd widths, LLVM's
//! declaration of a parameter and its stores to it disagree. So such a vector travels as an array of
//! its lanes, and such an integer in whole words. That depends on the type alone, so a call through a
//! pointer agrees too.
//!
//! ```text
//! define i24 @count(<4 x i1> %mask)
//!     ↓
//! define i32 @count([4 x i8] %lanes)
//! ```

use zigkernel_llvm_ir::{
    Attributes, BinaryOp, Builder, Call, Callee, Instruction, Module, Operand, Operation, Type,
};

use crate::nvptx::{is_kernel, is_plain};
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};
use crate::passes::parameters::retype;

const WORD: u32 = 64;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let mut functions = std::mem::take(&mut module.functions);
    let types = Carriers(module);
    for function in &mut functions {
        if function.is_definition() && !is_kernel(function) {
            for index in 0..function.params.len() {
                let ty = function.params[index].ty.clone();
                if let Some(carrier) = types.carrier(&ty) {
                    retype(function, index, carrier, |builder, new| {
                        types.unpack(builder, new, &ty)
                    })?;
                }
            }
            if let Some(carrier) = types.carrier(&function.result) {
                function.result = carrier;
                forget_result(&mut function.prefix);
            }
        }
        function.edit(|instruction, builder| types.edit(instruction, builder))?;
    }
    module.functions = functions;
    Ok(())
}

/// Drops the attributes that described the result's old type.
fn forget_result(prefix: &mut Attributes) {
    for name in ["range", "signext", "zeroext", "noundef", "nofpclass", "nonnull", "align"] {
        prefix.remove(name);
    }
}

/// Converts values to and from the types in which they are passed. The module defines the named
/// types.
struct Carriers<'a>(&'a Module);

impl Carriers<'_> {
    fn edit(&self, instruction: &mut Instruction, builder: &mut Builder) -> Result {
        match &mut instruction.operation {
            Operation::Return(Some(value)) => *value = self.pack(builder, value.clone()),
            Operation::Call(call) if is_of_function(call) => {
                for argument in &mut call.arguments {
                    if self.carrier(&argument.operand.ty).is_some() {
                        if matches!(call.ty, Type::Function { .. }) {
                            return Err(PassError::unexpected("an odd type in a variadic call"));
                        }
                        argument.operand = self.pack(builder, argument.operand.clone());
                        argument.attributes = Attributes::default();
                    }
                }
                if let Some(carrier) = self.carrier(&call.ty) {
                    let ty = std::mem::replace(&mut call.ty, carrier.clone());
                    forget_result(&mut call.prefix);
                    (call.flags, call.marker) = Default::default();
                    let result = builder.value(carrier, instruction.operation.clone());
                    instruction.operation = Operation::copy(self.unpack(builder, result, &ty));
                    instruction.attachments.others.clear();
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// `None` for a type that is passed unchanged.
    fn carrier(&self, ty: &Type) -> Option<Type> {
        let or_same = |ty: &Type| self.carrier(ty).unwrap_or_else(|| ty.clone());
        let array = |len: u32, element| Type::Array { len: len.into(), element: Box::new(element) };
        match self.0.resolve(ty)? {
            plain if is_plain(plain) => None,
            &Type::Integer(bits @ ..=WORD) => Some(Type::Integer(bits.next_power_of_two().max(8))),
            &Type::Integer(bits) => Some(array(bits.div_ceil(WORD), Type::Integer(WORD))),
            Type::Vector { len, element } => Some(array(*len, or_same(element))),
            Type::Array { len, element } => {
                Some(Type::Array { len: *len, element: Box::new(self.carrier(element)?) })
            }
            Type::Struct { fields, .. }
                if fields.iter().any(|each| self.carrier(each).is_some()) =>
            {
                Some(Type::Struct {
                    fields: fields.iter().map(or_same).collect(),
                    is_packed: false,
                })
            }
            _ => None,
        }
    }

    fn pack(&self, builder: &mut Builder, value: Operand) -> Operand {
        let Some(carrier) = self.carrier(&value.ty) else { return value };
        if let Type::Integer(bits) = carrier {
            return builder.resize(value, bits);
        }
        let mut parts = Vec::new();
        for index in 0..self.members(&carrier).len() as u32 {
            let part = match self.0.member(&value.ty, index) {
                Some(member) => builder.member(&value, index, member.clone()),
                None if value.ty.lane_count().is_some() => builder.lane(&value, index),
                None => {
                    let count = Operand::integer(&value.ty, (index * WORD).into());
                    let shifted = builder.binary(BinaryOp::LShr, value.clone(), count);
                    builder.resize(shifted, WORD)
                }
            };
            parts.push(self.pack(builder, part));
        }
        builder.aggregate(carrier, parts)
    }

    fn unpack(&self, builder: &mut Builder, value: Operand, ty: &Type) -> Operand {
        if value.ty == *ty {
            return value;
        }
        let parts = (0..).zip(self.members(&value.ty));
        let parts = Vec::from_iter(parts.map(|(index, ty)| builder.member(&value, index, ty)));
        match *ty {
            Type::Integer(bits @ ..=WORD) => builder.resize(value, bits),
            Type::Integer(bits) => {
                let mut whole = Operand::integer(ty, 0);
                for (index, word) in (0..).zip(parts) {
                    let word = builder.resize(word, bits);
                    let count = Operand::integer(ty, (index * WORD).into());
                    let shifted = builder.binary(BinaryOp::Shl, word, count);
                    whole = builder.binary(BinaryOp::Or, whole, shifted);
                }
                whole
            }
            Type::Vector { ref element, .. } => {
                let lanes = parts.into_iter().map(|part| self.unpack(builder, part, element));
                let lanes = lanes.collect();
                builder.vector(ty.clone(), lanes)
            }
            _ => {
                let members = parts.into_iter().zip(self.members(ty));
                let members = members.map(|(part, ty)| self.unpack(builder, part, &ty)).collect();
                builder.aggregate(ty.clone(), members)
            }
        }
    }

    /// The member types of a struct or an array.
    fn members(&self, ty: &Type) -> Vec<Type> {
        match self.0.resolve(ty) {
            Some(Type::Struct { fields, .. }) => fields.clone(),
            Some(Type::Array { len, element }) => vec![(**element).clone(); *len as usize],
            _ => Vec::new(),
        }
    }
}

fn is_of_function(call: &Call) -> bool {
    matches!(call.callee, Callee::Value(_)) && call.intrinsic().is_none()
}
