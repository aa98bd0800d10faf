//! Reaches `x[i + k]` by a step from `x[i]`, where a loop uses both and `k` comes from outside it.
//!
//! LLVM does this for a signed index. It computes each unsigned one in 32 bits, and widens and scales it again.
//!
//! ```text
//! %here = getelementptr [4 x i8], ptr %x, i64 (zext %i)
//! %later = add nuw i32 %i, %k
//! %there = getelementptr [4 x i8], ptr %x, i64 (zext %later)
//!     ↓
//! %there = getelementptr [4 x i8], ptr %here, i64 (zext %k)
//! ```

use std::collections::{HashMap, HashSet};

use zigkernel_llvm_ir::{
    BinaryOp, Block, CastOp, Flag, Flags, Instruction, Local, Module, Operand, Operation, Type,
    Value,
};

use crate::passes::context::Context;
use crate::passes::error::Result;

const INDEX: Type = Type::Integer(64);

/// `base[index]`, for elements of the type `ty` and an index of 32 bits.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Element<'f> {
    base: &'f Local,
    ty: &'f Type,
    index: &'f Local,
}

/// A pointer that is `distance` elements after or before another.
struct Step {
    from: Local,
    distance: Value,
    is_backwards: bool,
}

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for function in module.definitions_mut() {
        let loops = function.blocks.iter().filter(|block| is_loop(block));
        let steps: HashMap<_, _> = loops.flat_map(steps).collect();
        let origins: HashSet<_> = steps.values().map(|step| &step.from).collect();
        function.edit(|instruction, builder| -> Result {
            let Instruction {
                result: Some(name),
                operation: Operation::ElementPointer { flags, base, indices, .. },
                ..
            } = instruction
            else {
                return Ok(());
            };
            // An element may be in bounds while the one that it is reached from is not.
            if origins.contains(name) || steps.contains_key(name) {
                *flags = Flags::default();
            }
            if let Some(Step { from, distance, is_backwards }) = steps.get(name) {
                let distance = Operand { ty: Type::Integer(32), value: distance.clone() };
                let mut distance = builder.cast(CastOp::ZExt, distance, INDEX);
                if *is_backwards {
                    distance = builder.binary(BinaryOp::Sub, Operand::integer(&INDEX, 0), distance);
                }
                (base.value, *indices) = (Value::Local(from.clone()), vec![distance]);
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Whether the block is a whole loop.
fn is_loop(block: &Block) -> bool {
    let Some(Operation::Branch { if_true, if_false, .. }) =
        block.instructions.last().map(|last| &last.operation)
    else {
        return false;
    };
    [Some(if_true), Some(if_false)].contains(&block.label.as_ref())
}

fn steps(block: &Block) -> HashMap<Local, Step> {
    let named = || {
        block.instructions.iter().filter_map(|each| Some((each.result.as_ref()?, &each.operation)))
    };
    let own: HashMap<_, _> = named().collect();
    let (mut earlier, mut steps) = (HashMap::new(), HashMap::new());
    for (name, operation) in named() {
        let Some(element) = element(operation, &own) else { continue };
        let step = match earlier.get(&element) {
            Some(&same) => Some(Step {
                from: Local::clone(same),
                distance: Value::Integer(0),
                is_backwards: false,
            }),
            None => step_to(&element, &own, &earlier),
        };
        // LLVM deals with a constant itself, but would go back to the array's start for it.
        let is_useful =
            |step: &Step| step.distance.as_local().is_some() || steps.contains_key(&step.from);
        if let Some(step) = step.filter(is_useful) {
            steps.insert(name.clone(), step);
        }
        earlier.entry(element).or_insert(name);
    }
    steps
}

fn element<'f>(
    operation: &'f Operation,
    own: &HashMap<&Local, &'f Operation>,
) -> Option<Element<'f>> {
    let Operation::ElementPointer { ty, base, indices, .. } = operation else { return None };
    let [index] = &indices[..] else { return None };
    match own.get(index.value.as_local()?)? {
        Operation::Cast {
            op: CastOp::ZExt,
            value: Operand { ty: Type::Integer(32), value },
            to: INDEX,
            ..
        } => Some(Element { base: base.value.as_local()?, ty, index: value.as_local()? }),
        _ => None,
    }
}

fn step_to<'f>(
    element: &Element<'f>,
    own: &HashMap<&Local, &'f Operation>,
    earlier: &HashMap<Element<'f>, &Local>,
) -> Option<Step> {
    let Operation::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub), flags, left, right } =
        own.get(element.index)?
    else {
        return None;
    };
    let is_fixed = |value: &Value| value.as_local().is_none_or(|name| !own.contains_key(name));
    let (index, distance) = match op {
        BinaryOp::Add if is_fixed(&left.value) => (right, &left.value),
        _ => (&left.value, right),
    };
    let from = earlier.get(&Element { index: index.as_local()?, ..element.clone() })?;
    let step = Step {
        from: Local::clone(from),
        distance: distance.clone(),
        is_backwards: *op == BinaryOp::Sub,
    };
    (flags.contains(Flag::NoUnsignedWrap) && is_fixed(distance)).then_some(step)
}
