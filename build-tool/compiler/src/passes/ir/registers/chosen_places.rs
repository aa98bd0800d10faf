//! Turns an access that could touch one of a few places on the stack into an access of each.
//!
//! Such is `point[axis % 3]`, or a pointer to one of two variables. The pointer becomes a number that says which place
//! is meant. Then every access is of a known place, and LLVM moves the variables into registers.
//! Copies are cut into words, since LLVM does not move a variable that is only ever copied, such as padding.
//! An index that might be out of bounds keeps its array on the stack, where the emulator reports that.
//!
//! ```text
//! %i = and i64 %n, 1
//! %pointer = getelementptr [4 x i8], ptr %pair, i64 %i
//! %value = load float, ptr %pointer
//!     ↓
//! %pointer = add i32 (4 * %i), 1024
//! %first = load float, ptr %pair
//! %is_second = icmp eq i32 %pointer, 1028
//! %second = load float, ptr (%pair + 4)
//! %value = select i1 %is_second, float %second, float %first
//! ```

use std::collections::BTreeSet;

use zigkernel_llvm_ir::{Function, Instruction, Module, Operation};

use super::numbers::Numbers;
use super::pointers::{MOST_PLACES, Pointers, joined_pointers, touches};
use super::words::Words;
use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    module.edit_functions(|function, module| {
        let pointers = Pointers::of(function, module);
        if pointers.roots.is_empty() {
            return Ok(());
        }
        let variables = movable_variables(&pointers, function, module);
        let numbers = Numbers { module, pointers, variables };
        function.edit(|instruction, builder| {
            numbers.rewrite(instruction, builder);
            Ok(())
        })
    })
}

/// Variables that share a pointer are moved together or not at all.
fn movable_variables(pointers: &Pointers, function: &Function, module: &Module) -> BTreeSet<usize> {
    let mut staying = pointers.escaped(function, module);
    let (mut chosen, mut groups) = (BTreeSet::new(), Vec::new());
    for Instruction { operation, .. } in function.instructions() {
        for touch in touches(operation, module) {
            match pointers.places(&touch).len() {
                _ if !pointers.is_in_bounds(&touch) => {
                    staying.extend(pointers.variables(touch.pointer))
                }
                1 => match operation {
                    Operation::Call(copy) if Words::of(copy, touch.bytes).are_few() => {
                        chosen.extend(pointers.variables(touch.pointer));
                    }
                    Operation::Call(_) => staying.extend(pointers.variables(touch.pointer)),
                    _ => {}
                },
                2..=MOST_PLACES => chosen.extend(pointers.variables(touch.pointer)),
                _ => staying.extend(pointers.variables(touch.pointer)),
            }
        }
        let joined = joined_pointers(operation).into_iter();
        let group = BTreeSet::from_iter(joined.flat_map(|pointer| pointers.variables(pointer)));
        if !group.is_empty() {
            chosen.extend(&group);
            groups.push(group);
        }
    }
    while let Some(position) = groups.iter().position(|group| !group.is_disjoint(&staying)) {
        staying.extend(groups.swap_remove(position));
    }
    &chosen - &staying
}
