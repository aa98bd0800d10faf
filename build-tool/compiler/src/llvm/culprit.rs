//! Finds the instruction on which LLVM fails, when LLVM does not say.

use zigkernel_llvm_ir::{
    Access, Instruction, Local, Module, NodeId, Operand, Operation, Type, Value,
};

use crate::diagnostic::Result;

/// The location of an instruction without which `fails` is false.
///
/// Instructions are removed from the start onwards, so that the results of the remaining ones are
/// still used.
pub(super) fn find(
    module: &Module,
    fails: impl Fn(&Module) -> Result<bool>,
) -> Result<Option<NodeId>> {
    let candidates = Vec::from_iter(module.instructions().filter(|each| can_go(each)));
    let (mut failing, mut passing) = (0, candidates.len());
    if passing == 0 || fails(&without_first(module, passing))? {
        return Ok(None);
    }
    while passing - failing > 1 {
        let middle = failing.midpoint(passing);
        *if fails(&without_first(module, middle))? { &mut failing } else { &mut passing } = middle;
    }
    Ok(candidates[failing..].iter().find_map(|instruction| instruction.attachments.debug))
}

/// Whether the instruction can be removed without breaking the structure of the blocks.
fn can_go(instruction: &Instruction) -> bool {
    use Operation::{Alloca, Branch, IndirectJump, Jump, Other, Phi, Return, Switch, Unreachable};

    !matches!(
        instruction.operation,
        Alloca { .. }
            | Phi { .. }
            | Other { .. }
            | Return(_)
            | Jump(_)
            | Branch { .. }
            | Switch { .. }
            | IndirectJump { .. }
            | Unreachable
    )
}

/// Replaces the first `count` instructions with loads, whose values LLVM cannot know.
fn without_first(module: &Module, count: usize) -> Module {
    let mut reduced = module.clone();
    for (index, instruction) in
        (0..count).zip(reduced.instructions_mut().filter(|each| can_go(each)))
    {
        instruction.attachments.others.clear();
        instruction.operation = Operation::Load {
            ty: instruction.operation.result_type(module).unwrap_or(Type::Integer(8)),
            pointer: Operand { ty: Type::POINTER, value: Value::Null },
            access: Access { is_volatile: true, ..Access::default() },
        };
        if instruction.result.is_none() {
            instruction.result = Some(Local::new(&format!("unused.{index}")));
        }
    }
    reduced
}
