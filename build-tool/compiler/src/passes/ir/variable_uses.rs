//! Says what each kernel does with the variables that outlast a launch, so that the runtime can order the
//! launches on different streams. In PTX, a variable looks the same as a constant table.
//!
//! ```text
//! define ptx_kernel void @step() { store i32 1, ptr @count … }
//!     ↓
//! module asm "// zigkernel: step writes variables"
//! ```

use std::collections::{HashMap, HashSet};

use zigkernel_llvm_ir::{
    Callee, Global, Instruction, Linkage, Module, Operation, Symbol, Type, Walk,
};
use zigkernel_ptx::VariableUse;

use crate::nvptx::{self, CONSTANT, SHARED};
use crate::passes::context::Context;
use crate::passes::error::Result;

/// For each function or global: what it names, and whether it only reads a number from there.
type Mentions<'m> = HashMap<&'m Symbol, HashSet<(Symbol, bool)>>;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let variables = module.globals.iter().filter(|global| is_variable(global));
    let variables: HashMap<_, _> =
        variables.map(|global| (&global.symbol, global.space == CONSTANT)).collect();
    if variables.is_empty() {
        return Ok(());
    }
    let mentions = mentions(module);
    let comments =
        module.functions.iter().filter(|function| nvptx::is_kernel(function)).map(|kernel| {
            let usage = usage(&kernel.symbol, &mentions, &variables);
            usage.comment(&kernel.symbol.0.to_text()).into_bytes()
        });
    let comments = Vec::from_iter(comments);
    module.assembly.splice(..0, comments);
    Ok(())
}

fn is_variable(global: &Global) -> bool {
    let can_change = !global.is_constant || global.is_externally_initialized;
    can_change && global.space != SHARED && global.linkage != Some(Linkage::Appending)
}

fn mentions(module: &Module) -> Mentions<'_> {
    let mut mentions = Mentions::new();
    for function in &module.functions {
        let own = mentions.entry(&function.symbol).or_default();
        for instruction in function.instructions() {
            own.extend(
                instruction.symbols().into_iter().map(|symbol| (symbol, reads_number(instruction))),
            );
            own.extend(
                named_in_assembly(instruction, module).map(|symbol| (symbol.clone(), false)),
            );
        }
    }
    for global in &module.globals {
        let held = global.initializer.iter().flat_map(Walk::symbols);
        mentions.insert(&global.symbol, held.map(|symbol| (symbol, false)).collect());
    }
    mentions
}

/// Inline PTX can name an exported variable or function, unseen by LLVM.
fn named_in_assembly<'m>(
    instruction: &'m Instruction,
    module: &'m Module,
) -> impl Iterator<Item = &'m Symbol> {
    let template = match &instruction.operation {
        Operation::Call(call) if let Callee::Assembly { template, .. } = &call.callee => {
            &template[..]
        }
        _ => &[],
    };
    let words = template.split(|byte| !byte.is_ascii_alphanumeric() && !b"_$".contains(byte));
    words.filter(|word| !word.is_empty()).filter_map(|word| {
        let globals = module.globals.iter().map(|global| &global.symbol);
        let mut symbols = globals.chain(module.functions.iter().map(|function| &function.symbol));
        symbols.find(|symbol| symbol.0.to_text().as_bytes() == word)
    })
}

/// A pointer that is read from one variable may lead to another.
fn reads_number(instruction: &Instruction) -> bool {
    matches!(&instruction.operation, Operation::Load { ty, .. } if matches!(ty.lane(), Type::Integer(_) | Type::Float(_)))
}

/// `variables` says whether each variable is in constant memory.
fn usage(
    kernel: &Symbol,
    mentions: &Mentions<'_>,
    variables: &HashMap<&Symbol, bool>,
) -> VariableUse {
    let (mut usage, mut seen, mut pending) =
        (VariableUse::Nothing, HashSet::from([kernel]), vec![kernel]);
    while let Some(next) = pending.pop() {
        for (symbol, is_read) in mentions.get(next).into_iter().flatten() {
            match variables.get(symbol) {
                Some(false) if !is_read => return VariableUse::Writes,
                Some(_) => usage = VariableUse::Reads,
                None => {}
            }
            if seen.insert(symbol) {
                pending.push(symbol);
            }
        }
    }
    usage
}
