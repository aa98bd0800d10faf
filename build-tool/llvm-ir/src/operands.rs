//! What an operation takes, and the type of what it gives.

use crate::code::{Operand, Operation, Value};
use crate::module::Module;
use crate::types::Type;

impl Operation {
    /// `None` if it has no result, or is one of the [others](Self::Other).
    pub fn result_type(&self, module: &Module) -> Option<Type> {
        Some(match self {
            Self::Binary { left: like, .. }
            | Self::Negate { value: like, .. }
            | Self::Select { if_true: like, .. }
            | Self::Freeze(like)
            | Self::AtomicUpdate { value: like, .. }
            | Self::InsertValue { aggregate: like, .. }
            | Self::InsertElement { vector: like, .. } => like.ty.clone(),
            Self::Cast { to: ty, .. } | Self::Phi { ty, .. } | Self::Load { ty, .. } => ty.clone(),
            Self::Compare { left, .. } => left.ty.with_lane(Type::Integer(1)),
            Self::Call(call) => match call.result_type() {
                Type::Void => return None,
                result => result.clone(),
            },
            Self::Alloca { space, .. } => Type::Pointer(*space),
            Self::CompareExchange(exchange) => Type::Struct {
                fields: vec![exchange.new.ty.clone(), Type::Integer(1)],
                is_packed: false,
            },
            Self::ElementPointer { base, indices, .. } => {
                let vector = indices.iter().find(|index| index.ty.lane_count().is_some());
                vector.unwrap_or(base).ty.with_lane(base.ty.lane().clone())
            }
            Self::ExtractValue { aggregate, path } => {
                path.iter().try_fold(&aggregate.ty, |ty, &index| module.member(ty, index))?.clone()
            }
            Self::ExtractElement { vector, .. } => vector.ty.lane().clone(),
            Self::Shuffle { first, mask, .. } => mask.ty.with_lane(first.ty.lane().clone()),
            _ => return None,
        })
    }

    /// The operands, each with the type that the text gives it. The callee and metadata are left
    /// out, as are all operands of [other operations](Self::Other).
    pub fn operands_mut(&mut self) -> Vec<(Type, &mut Value)> {
        let typed: Vec<&mut Operand> = match self {
            Self::Binary { left, right, .. } | Self::Compare { left, right, .. } => {
                return vec![(left.ty.clone(), &mut left.value), (left.ty.clone(), right)];
            }
            Self::Phi { ty, incoming, .. } => {
                return incoming.iter_mut().map(|(value, _)| (ty.clone(), value)).collect();
            }
            Self::Negate { value: only, .. }
            | Self::Cast { value: only, .. }
            | Self::Freeze(only)
            | Self::Load { pointer: only, .. }
            | Self::ExtractValue { aggregate: only, .. }
            | Self::Branch { condition: only, .. }
            | Self::Switch { value: only, .. }
            | Self::IndirectJump { address: only, .. } => vec![only],
            Self::Alloca { count: maybe, .. } | Self::Return(maybe) => maybe.iter_mut().collect(),
            Self::Store { value: first, pointer: second, .. }
            | Self::AtomicUpdate { pointer: first, value: second, .. }
            | Self::InsertValue { aggregate: first, value: second, .. }
            | Self::ExtractElement { vector: first, index: second } => vec![first, second],
            Self::Select { condition: first, if_true: second, if_false: third, .. }
            | Self::InsertElement { vector: first, value: second, index: third }
            | Self::Shuffle { first, second, mask: third } => vec![first, second, third],
            Self::Call(call) => call.arguments.iter_mut().map(|each| &mut each.operand).collect(),
            Self::CompareExchange(exchange) => {
                vec![&mut exchange.pointer, &mut exchange.expected, &mut exchange.new]
            }
            Self::ElementPointer { base, indices, .. } => {
                [base].into_iter().chain(indices).collect()
            }
            Self::Fence(_) | Self::Jump(_) | Self::Unreachable => Vec::new(),
            Self::DebugRecord { .. } | Self::Other { .. } => Vec::new(),
        };
        typed.into_iter().map(|operand| (operand.ty.clone(), &mut operand.value)).collect()
    }

    /// An operation that returns `value` unchanged. It replaces an instruction whose result is now
    /// computed by other instructions.
    pub fn copy(value: Operand) -> Self {
        Self::Select {
            flags: Default::default(),
            condition: Operand { ty: Type::Integer(1), value: Value::Bool(true) },
            if_true: value.clone(),
            if_false: value,
        }
    }
}
