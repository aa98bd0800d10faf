//! Lets the constant in `x[i - 1]` become part of the load's address.
//!
//! Zig says that 32-bit arithmetic does not wrap, but LLVM forgets that of a subtraction, and must
//! then compute and widen each such index by itself. So the constant is taken off after widening.

use std::collections::HashMap;

use crate::ir::{Instruction, Module};

pub(super) fn run(module: &mut Module) {
    for function in &mut module.functions {
        let differences: HashMap<_, _> = function.instructions().filter_map(difference).collect();
        if !differences.is_empty() {
            function.expand("zext", |widening| {
                widened_first(&widening, &differences).unwrap_or(vec![widening])
            });
        }
    }
}

/// The parts of `%result = sub nuw i32 %value, constant`.
fn difference(instruction: &Instruction) -> Option<(String, (String, u32))> {
    let [flag, ty, value, constant] = &instruction.words[..] else { return None };
    if instruction.opcode != "sub" || flag != "nuw" || ty != "i32" {
        return None;
    }
    let operands = (value.trim_end_matches(',').to_owned(), constant.parse().ok()?);
    Some((instruction.result.clone()?, operands))
}

fn widened_first(
    widening: &Instruction,
    differences: &HashMap<String, (String, u32)>,
) -> Option<Vec<Instruction>> {
    let [.., narrow, _to, ty] = &widening.words[..] else { return None };
    let ((value, constant), result) = (differences.get(narrow)?, widening.result.as_ref()?);
    let wide = format!("%index.{}", result.trim_matches(['%', '"']));
    let lines = [
        format!("{wide} = zext i32 {value} to {ty}"),
        format!("{result} = sub nuw nsw {ty} {wide}, {constant}"),
    ];
    Some(lines.map(|line| Instruction { debug: widening.debug, ..Instruction::new(&line) }).into())
}
