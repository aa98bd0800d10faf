//! Gives the commonest ops their [`Shortcut`], and each block its [`Onward`].

use zigkernel_ptx::Space;

use crate::program::{
    Access, Action, Block, Compared, Compute, Effect, ExitKind, Function, Narrow, Onward, Operands,
    Operation, Predicate, Scalar, Shortcut, Special, Transfer, Wide,
};

/// Call this after register allocation, since shortcuts hold register numbers.
pub(super) fn add_shortcuts(function: &mut Function) {
    for block in &mut function.blocks {
        block.onward = onward(block);
    }
    let ops = function.blocks.iter_mut().flat_map(|block| &mut block.ops);
    for op in ops.filter(|op| op.guard.is_none()) {
        let found = match &op.action {
            Action::Compute(compute) => of_compute(compute),
            Action::Load(transfer) | Action::Store(transfer) => of_transfer(transfer),
            Action::Atomic(atomic) if atomic.is_count() => Some(Shortcut::Count(Scalar {
                register: atomic.operands[0],
                address: atomic.address,
                size: atomic.access.size,
            })),
            _ => None,
        };
        op.shortcut = found.unwrap_or(Shortcut::None);
    }
}

fn of_compute(
    &Compute { ref operation, to, from: [a, b, c, _], .. }: &Compute,
) -> Option<Shortcut> {
    let operands = Operands { to, from: [a, b, c] };
    Some(match *operation {
        Operation::Narrow(Narrow::Move) => Shortcut::Move(operands),
        Operation::Narrow(Narrow::Add) => Shortcut::Add(operands),
        Operation::Narrow(Narrow::MultiplyAdd) => Shortcut::MultiplyAdd(operands),
        Operation::Narrow(Narrow::AddFloats) => Shortcut::AddFloats(operands),
        Operation::Narrow(Narrow::SubtractFloats) => Shortcut::SubtractFloats(operands),
        Operation::Narrow(Narrow::MultiplyFloats) => Shortcut::MultiplyFloats(operands),
        Operation::Narrow(Narrow::MultiplyAddFloats) => Shortcut::MultiplyAddFloats(operands),
        Operation::Narrow(Narrow::HalfToFloat) => Shortcut::HalfToFloat(operands),
        Operation::Wide(Wide::Add) => Shortcut::WideAdd(operands),
        Operation::Wide(Shortcut::INDEXING) => Shortcut::Index(operands),
        Operation::Compare(test, Compared::Narrow { is_signed: false }) => {
            Shortcut::CompareUnsigned(test, operands)
        }
        Operation::Special(Special::Block(axis)) => Shortcut::BlockIndex(axis, to),
        _ => return None,
    })
}

fn of_transfer(transfer: &Transfer) -> Option<Shortcut> {
    let Transfer { address, access: Access { effect, size, .. }, .. } = *transfer;
    let shortcut = match (effect, address.space?, size) {
        (_, Space::Global, _) if address.is_narrow => return None,
        (Effect::Read, Space::Global, 1 | 2) => Shortcut::LoadSmall,
        (Effect::Read, Space::Global, 4) => Shortcut::LoadGlobal,
        (Effect::Read, Space::Shared, 4) => Shortcut::LoadShared,
        (Effect::Write, Space::Global, 4) => Shortcut::StoreGlobal,
        (Effect::Write, Space::Shared, 4) => Shortcut::StoreShared,
        _ => return None,
    };
    Some(shortcut(Scalar { register: transfer.only_register()?, address, size }))
}

fn onward(block: &Block) -> Onward {
    let next = block.next as u32;
    let Some(exit) = &block.exit else { return Onward::To(next) };
    match (&exit.kind, exit.step.guard) {
        (&ExitKind::Jump(target), None) => Onward::To(target as u32),
        (&ExitKind::Jump(target), Some(Predicate { register: predicate, negated })) => {
            let (if_true, if_false) =
                if negated { (next, target as u32) } else { (target as u32, next) };
            Onward::Branch { predicate, if_true, if_false }
        }
        (ExitKind::Barrier(_), None) => Onward::Barrier,
        (ExitKind::Return | ExitKind::End, None) => Onward::End,
        _ => Onward::Otherwise,
    }
}
