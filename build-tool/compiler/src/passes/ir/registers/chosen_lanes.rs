//! Reads or writes a lane of a vector by `select`s, when its index is known only at run time.
//!
//! LLVM would store the vector on the stack, and index that.
//!
//! ```text
//! %lane = extractelement <2 x float> %pair, i64 %i
//!     ↓
//! %first = extractelement <2 x float> %pair, i32 0
//! %is_second = icmp eq i64 %i, 1
//! %second = extractelement <2 x float> %pair, i32 1
//! %lane = select i1 %is_second, float %second, float %first
//! ```

use zigkernel_llvm_ir::{Builder, Module, Operand, Operation, Value};

use super::pointers::MOST_PLACES;
use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    module.edit(|instruction, builder, _| {
        let result = match &instruction.operation {
            Operation::ExtractElement { vector, index } => {
                lanes_to_choose_from(vector, index).map(|len| read(builder, vector, index, len))
            }
            Operation::InsertElement { vector, value, index } => {
                let len = lanes_to_choose_from(vector, index);
                len.map(|len| write(builder, vector, index, value, len))
            }
            _ => None,
        };
        if let Some(result) = result {
            instruction.operation = Operation::copy(result);
        }
        Ok(())
    })
}

fn lanes_to_choose_from(vector: &Operand, index: &Operand) -> Option<u32> {
    let is_variable = index.value.as_local().is_some();
    vector.ty.lane_count().filter(|&len| is_variable && len as usize <= MOST_PLACES)
}

fn read(builder: &mut Builder, vector: &Operand, index: &Operand, len: u32) -> Operand {
    let index = builder.resize(index.clone(), 32);
    let mut chosen = builder.lane(vector, 0);
    for position in 1..len {
        let is_it = builder.compare("eq", index.clone(), Value::Integer(position.into()));
        let lane = builder.lane(vector, position);
        chosen = builder.select(is_it, lane, chosen);
    }
    chosen
}

fn write(
    builder: &mut Builder,
    vector: &Operand,
    index: &Operand,
    value: &Operand,
    len: u32,
) -> Operand {
    let (index, mut lanes) = (builder.resize(index.clone(), 32), Vec::new());
    for position in 0..len {
        let is_it = builder.compare("eq", index.clone(), Value::Integer(position.into()));
        let old = builder.lane(vector, position);
        lanes.push(builder.select(is_it, value.clone(), old));
    }
    builder.vector(vector.ty.clone(), lanes)
}
