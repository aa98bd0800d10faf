//! A PTX module as plain data, which `decode` builds and `machine` runs. This module depends on
//! neither of them.

mod access;
mod bulk;
mod compute;
mod element;
mod exit;
mod flow;
mod fragment;
mod function;
mod matrix;
mod mbarrier;
mod module;
mod op;
mod origin;
mod register;
mod shortcut;
mod update;
mod warpgroup;

pub(crate) use access::{Access, Address, Effect, Ordering, Proxied, Reach, Scope, Strength};
pub(crate) use bulk::{BulkCopy, Delivery, Extent};
pub(crate) use compute::{
    Compared, Compute, Formula, Logic, Narrow, Operation, Special, Test, Wide,
};
pub(crate) use element::Element;
pub(crate) use exit::{
    Barrier, Call, Collective, ExitKind, Fold, Meeting, Reduction, Rendezvous, Shuffle, Vote,
};
pub(crate) use flow::{BlockFlow, Floats, Flow, Rule};
pub(crate) use fragment::{Fragment, Role, Shape};
pub(crate) use function::{Block, Exit, Function, Step};
pub(crate) use matrix::{Adder, Groups, MatrixTransfer, Operand, Product, Rows};
pub(crate) use mbarrier::{BarrierAddress, PhaseTest, Signal, SignalKind};
pub(crate) use module::{Missing, Program, SharedVariable, Variable};
pub(crate) use op::{Action, AsyncCopy, Atomic, DriverCall, Op, Transfer};
pub(crate) use origin::Origin;
pub(crate) use register::{Area, Predicate, Register, Slot, Use, Visitor};
pub(crate) use shortcut::{Onward, Operands, Scalar, Shortcut};
pub(crate) use update::Update;
pub(crate) use warpgroup::{Factor, GroupProduct, Home, WARPGROUP};
