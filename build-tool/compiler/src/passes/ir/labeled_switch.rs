//! Turns the computed jumps of a labeled `switch` into a plain `switch`, since PTX cannot take the
//! address of a label. The jump table then holds numbers.
//!
//! ```text
//! @table = constant [2 x ptr] [ptr blockaddress(@k, %a), ptr blockaddress(@k, %b)]
//! indirectbr ptr %next, [label %a, label %b]
//!     ↓
//! @table = constant [2 x ptr] [ptr inttoptr (i64 1 to ptr), ptr inttoptr (i64 2 to ptr)]
//! %number = ptrtoint ptr %next to i64
//! switch i64 %number, label %a [ i64 1, label %a  i64 2, label %b ]
//! ```

use std::collections::{BTreeSet, HashMap};

use zigkernel_llvm_ir::{
    CastOp, Flags, Local, Module, Operand, Operation, Part, Symbol, Type, Value, Walk,
};

use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

const NUMBER: Type = Type::Integer(64);

/// The blocks of each function that have a number, which is their position from 1.
#[derive(Default)]
struct Numbers(HashMap<Symbol, Vec<Local>>);

impl Numbers {
    fn of(&mut self, function: &Symbol, block: &Local) -> Operand {
        let blocks = self.0.entry(function.clone()).or_default();
        let position = blocks.iter().position(|known| known == block).unwrap_or_else(|| {
            blocks.push(block.clone());
            blocks.len() - 1
        });
        Operand::integer(&NUMBER, position as i64 + 1)
    }
}

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let mut numbers = Numbers::default();
    for function in module.definitions_mut() {
        let symbol = function.symbol.clone();
        function.edit(|instruction, builder| -> Result {
            let Operation::IndirectJump { address, targets } = &instruction.operation else {
                return Ok(());
            };
            let targets = BTreeSet::from_iter(targets);
            let nowhere = || PassError::unexpected(format_args!("a jump to nowhere in {symbol}"));
            instruction.operation = Operation::Switch {
                value: builder.cast(CastOp::PtrToInt, address.clone(), NUMBER),
                default: (*targets.first().ok_or_else(nowhere)?).clone(),
                cases: targets
                    .iter()
                    .map(|&block| (numbers.of(&symbol, block), block.clone()))
                    .collect(),
            };
            Ok(())
        })?;
    }

    module.walk(&mut |part| {
        if let Part::Value(value) = part
            && let Value::BlockAddress(address) = value
        {
            let (function, block) = &**address;
            *value = Value::Expression(Box::new(Operation::Cast {
                op: CastOp::IntToPtr,
                flags: Flags::default(),
                value: numbers.of(function, block),
                to: Type::POINTER,
            }));
        }
    });
    Ok(())
}
