//! Ops: the operations that the machine runs for a whole warp at once. Most instructions decode to
//! one op.

use zigkernel_ptx::Space;

use super::access::{Access, Address, Ordering, Proxied};
use super::bulk::BulkCopy;
use super::compute::Compute;
use super::matrix::{MatrixTransfer, Product};
use super::mbarrier::Signal;
use super::register::{Predicate, Register, Slot, Use, Visitor};
use super::shortcut::Shortcut;
use super::update::Update;
use super::warpgroup::GroupProduct;
use crate::lanes::Mask;

pub(crate) struct Op {
    pub(crate) action: Action,
    pub(crate) guard: Option<Predicate>,
    /// The inactive lanes in which the op may overwrite its result registers, because nothing will
    /// read them there.
    pub(crate) spare_lanes: Mask,
    /// The index of the op's instruction in its block's `steps`.
    pub(crate) step: u32,
    pub(crate) shortcut: Shortcut,
}

#[repr(u8)]
pub(crate) enum Action {
    Compute(Compute),
    Load(Box<Transfer>),
    Store(Box<Transfer>),
    Atomic(Box<Atomic>),
    Fence(Ordering),
    StartCopy(Box<AsyncCopy>),
    CommitCopies,
    /// `cp.async.wait_group`: waits until at most this many of the newest groups are pending.
    AwaitCopies(u64),
    Signal(Box<Signal>),
    FenceProxy(Proxied),
    StartBulk(Box<BulkCopy>),
    CommitBulk,
    /// `cp.async.bulk.wait_group`. With `only_reads`, the copies need only have read their sources.
    AwaitBulk {
        newest: u32,
        only_reads: bool,
    },
    Multiply(Box<Product>),
    StartProduct(Box<GroupProduct>),
    LoadMatrix(Box<MatrixTransfer>),
    StoreMatrix(Box<MatrixTransfer>),
    Print(Box<DriverCall>),
    FailAssertion(Box<DriverCall>),
    Trap,
    /// Holds the name of the missing special register or function, or `None` if the instruction
    /// itself is unsupported.
    Unsupported(Option<Box<str>>),
}

/// A load or a store. A load zero-extends each element to fill its register.
pub(crate) struct Transfer {
    pub(crate) address: Address,
    pub(crate) access: Access,
    /// The number of bytes transferred per register.
    pub(crate) element_size: u8,
    pub(crate) registers: Vec<Register>,
}

pub(crate) struct Atomic {
    pub(crate) address: Address,
    pub(crate) access: Access,
    pub(crate) update: Update,
    /// Only `cas` uses the second operand.
    pub(crate) operands: [Register; 2],
    /// `None` if nothing reads the old value.
    pub(crate) old: Option<Register>,
    /// Computes from the operands which bits the atomic can change. `Some` for the operations that
    /// compilers use to update part of a word.
    pub(crate) changes: Option<fn(u64, u64) -> u64>,
}

/// `cp.async`
pub(crate) struct AsyncCopy {
    pub(crate) to: Address,
    pub(crate) from: Address,
    pub(crate) size: u8,
    /// How many bytes come from the source; the rest are zeros.
    pub(crate) taken: Register,
}

/// A call to a function that the driver links in.
pub(crate) struct DriverCall {
    pub(crate) arguments: Vec<Slot>,
    pub(crate) results: Vec<Slot>,
}

impl Action {
    #[inline(always)]
    pub(crate) fn touches_memory(&self) -> bool {
        use Action::{
            Atomic, Load, LoadMatrix, StartBulk, StartCopy, StartProduct, Store, StoreMatrix,
        };
        matches!(
            self,
            Load(_)
                | Store(_)
                | Atomic(_)
                | StartCopy(_)
                | StartBulk(_)
                | StartProduct(_)
                | LoadMatrix(_)
                | StoreMatrix(_)
        )
    }
}

impl Op {
    pub(crate) fn new(action: Action, guard: Option<Predicate>, step: u32) -> Self {
        Self { action, guard, spare_lanes: 0, step, shortcut: Shortcut::None }
    }

    pub(crate) fn visit(&mut self, visit: Visitor<'_>) {
        if let Some(guard) = &mut self.guard {
            visit(&mut guard.register, Use::Read);
        }
        match &mut self.action {
            Action::Compute(compute) => compute.visit(visit),
            Action::Load(transfer) => transfer.visit(Use::Write, visit),
            Action::Store(transfer) => transfer.visit(Use::Read, visit),
            Action::Atomic(atomic) => {
                for register in atomic.operands.iter_mut().chain([&mut atomic.address.base]) {
                    visit(register, Use::Read);
                }
                if let Some(old) = &mut atomic.old {
                    visit(old, Use::Write);
                }
            }
            Action::StartCopy(copy) => {
                for register in [&mut copy.to.base, &mut copy.from.base, &mut copy.taken] {
                    visit(register, Use::Read);
                }
            }
            Action::Signal(signal) => signal.visit(visit),
            Action::StartBulk(copy) => copy.visit(visit),
            Action::Multiply(product) => product.visit(visit),
            Action::StartProduct(product) => product.visit(visit),
            Action::LoadMatrix(transfer) => transfer.visit(Use::Write, visit),
            Action::StoreMatrix(transfer) => transfer.visit(Use::Read, visit),
            Action::Print(call) | Action::FailAssertion(call) => {
                Slot::visit_all(&mut call.arguments, Use::Read, visit);
                Slot::visit_all(&mut call.results, Use::Write, visit);
            }
            Action::Fence(_)
            | Action::CommitCopies
            | Action::AwaitCopies(_)
            | Action::FenceProxy(_)
            | Action::CommitBulk
            | Action::AwaitBulk { .. }
            | Action::Trap
            | Action::Unsupported(_) => {}
        }
    }
}

impl Atomic {
    /// Whether this adds to 32-bit words in shared memory and has no result, as in a histogram.
    #[inline(always)]
    pub(crate) fn is_count(&self) -> bool {
        matches!(self.update, Update::Add)
            && self.old.is_none()
            && self.access.size == 4
            && self.address.space == Some(Space::Shared)
    }
}

impl Transfer {
    /// Returns the register of a transfer that has exactly one and needs no memory ordering.
    #[inline(always)]
    pub(crate) fn only_register(&self) -> Option<Register> {
        if let ([only], None) = (&self.registers[..], self.access.ordering()) {
            Some(*only)
        } else {
            None
        }
    }

    fn visit(&mut self, usage: Use, visit: Visitor<'_>) {
        visit(&mut self.address.base, Use::Read);
        for register in &mut self.registers {
            visit(register, usage);
        }
    }
}
