//! Makes `blockDim()` a constant in a kernel whose `@block` is one.
//!
//! The library's reductions and scans serve blocks of any shape, and with this only the code for one shape is left.
//! `launch_bounds` has the driver refuse any other block.
//!
//! ```text
//! %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
//! %row = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
//!     ↓
//! %threads = i32 256
//! %row = i32 0
//! ```

use std::collections::{HashMap, HashSet};

use zigkernel_llvm_ir::{
    Call, Callee, Function, Instruction, Module, Operand, Operation, Symbol, Type,
};

use crate::nvptx::is_kernel;
use crate::passes::context::Context;
use crate::passes::error::Result;

type Block = [u32; 3];

pub(crate) fn run(module: &mut Module, context: &Context<'_>) -> Result {
    let blocks = known_blocks(module, context);
    for function in module.definitions_mut() {
        let Some(&Some(block)) = blocks.get(&function.symbol) else { continue };
        for instruction in function.instructions_mut() {
            if let Some(value) = instruction.as_call().and_then(|call| value_of(call, block)) {
                instruction.operation =
                    Operation::copy(Operand::integer(&Type::Integer(32), value.into()));
            }
        }
    }
    Ok(())
}

/// For each function that a kernel calls, the block size that all of its calling kernels share.
fn known_blocks(module: &Module, context: &Context<'_>) -> HashMap<Symbol, Option<Block>> {
    let calls = |function| Function::instructions(function).filter_map(Instruction::as_call);
    let functions: HashMap<_, _> =
        module.functions.iter().map(|each| (&each.symbol, each)).collect();
    // A call through a pointer could reach any function from any kernel.
    let is_through_pointer =
        |call: &Call| call.symbol().is_none() && matches!(call.callee, Callee::Value(_));
    let follows_calls = !module.functions.iter().flat_map(calls).any(is_through_pointer);

    let mut blocks = HashMap::new();
    for kernel in module.functions.iter().filter(|function| is_kernel(function)) {
        let block = context.contract_of(kernel).and_then(|contract| contract.constant_block());
        let (mut pending, mut seen) = (vec![&kernel.symbol], HashSet::new());
        while let Some(symbol) = pending.pop() {
            let Some(function) = functions.get(symbol).filter(|_| seen.insert(symbol)) else {
                continue;
            };
            let known = blocks.entry(symbol.clone()).or_insert(block);
            if *known != block {
                *known = None;
            }
            if follows_calls {
                pending.extend(calls(function).filter_map(Call::symbol));
            }
        }
    }
    blocks
}

fn value_of(call: &Call, block: Block) -> Option<u32> {
    let (register, axis) =
        call.intrinsic()?.strip_prefix("nvvm.read.ptx.sreg.")?.split_once('.')?;
    let size = block[["x", "y", "z"].iter().position(|name| *name == axis)?];
    match register {
        "ntid" => Some(size),
        "tid" if size == 1 => Some(0),
        _ => None,
    }
}
