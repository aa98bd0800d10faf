//! Register allocation: renumbers a function's registers so that those live within only one basic
//! block share a few slots.
//!
//! PTX gives nearly every value its own register. With fewer, a warp's registers stay in the host's
//! cache. A basic block also runs uninterrupted, so nothing reads the inactive lanes of such a
//! register, and an op need not preserve them.

use super::names::Kind;
use crate::lanes::ALL;
use crate::program::{Action, Block, Function, Register, Slot, Use, Visitor};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    Unused,
    Constant,
    /// Computed in the prologue, ahead of its original instruction.
    Hoisted,
    /// Local to `block`, which always writes it before reading it. Dead after `last_step`.
    Short {
        block: usize,
        last_step: usize,
    },
    Long,
}

pub(super) fn allocate(function: &mut Function, kinds: &[Kind]) {
    drop_unread_results(function);
    let lives = lives(function, kinds);
    if function.is_kernel {
        for block in &mut function.blocks {
            spare_idle_lanes(block, &lives, kinds);
        }
    }

    let (mut places, mut count) = (vec![None; lives.len()], 0);
    let mut place_all = |wanted| {
        for (place, _) in places.iter_mut().zip(&lives).filter(|&(_, &life)| life == wanted) {
            (*place, count) = (Some(Register(count)), count + 1);
        }
        count as usize
    };
    let constants = place_all(Life::Constant);
    place_all(Life::Hoisted);
    function.unset_registers = constants..place_all(Life::Long);

    let mut rename =
        |register: &mut Register, _| *register = places[register.index()].unwrap_or(*register);
    for op in &mut function.prologue {
        op.visit(&mut rename);
    }
    Slot::visit_all(&mut function.params, Use::Write, &mut rename);
    Slot::visit_all(&mut function.returns, Use::Read, &mut rename);

    let mut free = Vec::new();
    for block in &mut function.blocks {
        let mut ending = Vec::new();
        for step in 0..=block.steps.len() {
            visit_step(block, step, &mut |register, _| {
                let life = lives[register.index()];
                *register = *places[register.index()].get_or_insert_with(|| {
                    let place = free.pop().unwrap_or_else(|| {
                        count += 1;
                        Register(count - 1)
                    });
                    if let Life::Short { last_step, .. } = life {
                        ending.push((last_step, place));
                    }
                    place
                });
            });
            free.extend(ending.extract_if(.., |(last, _)| *last == step).map(|(_, place)| place));
        }
    }
    function.registers = count as usize;
}

/// Visits the registers of one step. The index `block.steps.len()` means the block's exit.
fn visit_step(block: &mut Block, step: usize, visit: Visitor<'_>) {
    let first = block.ops.partition_point(|op| (op.step as usize) < step);
    for op in block.ops[first..].iter_mut().take_while(|op| op.step as usize == step) {
        op.visit(visit);
    }
    if let Some(step) = block.steps.get_mut(step) {
        step.visit(visit);
    } else if let Some(exit) = &mut block.exit {
        exit.kind.visit(visit);
        exit.step.visit(visit);
    }
}

fn lives(function: &mut Function, kinds: &[Kind]) -> Vec<Life> {
    let mut lives = vec![Life::Unused; kinds.len()];
    for (index, block) in function.blocks.iter_mut().enumerate() {
        for step in 0..=block.steps.len() {
            let is_whole = block.steps.get(step).is_some_and(|step| step.guard.is_none());
            let short = Life::Short { block: index, last_step: step };
            visit_step(block, step, &mut |register, usage| {
                let is_set = is_whole || kinds[register.index()] == Kind::Temporary;
                let life = &mut lives[register.index()];
                *life = match *life {
                    Life::Unused if usage == Use::Write && is_set => short,
                    Life::Short { block, .. } if block == index => short,
                    _ => Life::Long,
                };
            });
        }
    }

    // Other lanes run while some wait at an exit, so its operands need their own slots. Only the
    // exit's guard is read immediately.
    let mut keep = |register: &mut Register, _| lives[register.index()] = Life::Long;
    for exit in function.blocks.iter_mut().filter_map(|block| block.exit.as_mut()) {
        exit.kind.visit(&mut keep);
    }
    Slot::visit_all(&mut function.params, Use::Write, &mut keep);
    Slot::visit_all(&mut function.returns, Use::Read, &mut keep);
    for op in &mut function.prologue {
        op.visit(&mut |register, _| {
            let is_constant = matches!(kinds[register.index()], Kind::Constant(_));
            lives[register.index()] = if is_constant { Life::Constant } else { Life::Hoisted };
        });
    }
    lives
}

/// Lets ops overwrite the inactive lanes of block-local registers. Only valid in a kernel: in a
/// device function, those lanes of the register may belong to another function.
fn spare_idle_lanes(block: &mut Block, lives: &[Life], kinds: &[Kind]) {
    for op in &mut block.ops {
        let (is_guarded, mut is_spare) = (op.guard.is_some(), true);
        op.visit(&mut |register, usage| {
            let keeps_old = is_guarded && kinds[register.index()] != Kind::Temporary;
            let is_short = matches!(lives[register.index()], Life::Short { .. });
            is_spare &= usage == Use::Read || is_short && !keeps_old;
        });
        op.spare_lanes = if is_spare { ALL } else { 0 };
    }
}

/// Drops the unread results of atomics: a thread that ignores the result has learnt nothing from
/// it.
fn drop_unread_results(function: &mut Function) {
    let mut is_read = vec![false; function.registers];
    let mut note = |register: &mut Register, usage| is_read[register.index()] |= usage == Use::Read;
    Slot::visit_all(&mut function.returns, Use::Read, &mut note);
    for block in &mut function.blocks {
        for step in 0..=block.steps.len() {
            visit_step(block, step, &mut note);
        }
    }
    for op in function.blocks.iter_mut().flat_map(|block| &mut block.ops) {
        if let Action::Atomic(atomic) = &mut op.action {
            atomic.old = atomic.old.filter(|old| is_read[old.index()]);
        }
    }
}
