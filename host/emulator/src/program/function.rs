//! A function, as basic blocks of instructions that lanes run together.

use std::collections::BTreeSet;
use std::ops::Range;

use super::exit::{Barrier, ExitKind};
use super::flow::{BlockFlow, Flow};
use super::op::Op;
use super::origin::Origin;
use super::register::{Area, Predicate, Slot, Use, Visitor};
use super::shortcut::Onward;

#[derive(Default)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) is_kernel: bool,
    /// Whether this is a kernel that can reach a recursion, so that ptxas cannot size its stack.
    pub(crate) is_recursive: bool,
    /// The ops that set the registers which never change: the constants and, in a kernel, every
    /// value that is the same in all thread blocks. A warp runs a kernel's prologue only once.
    pub(crate) prologue: Vec<Op>,
    /// The basic blocks, starting with the entry. Each block comes after its predecessors, except
    /// for the back edges of loops.
    pub(crate) blocks: Vec<Block>,
    pub(crate) registers: usize,
    /// The registers that may be read before the instruction that writes them has run.
    pub(crate) unset_registers: Range<usize>,
    /// The offsets of the stack frame's two areas (this and `call_area`), each in its own region.
    pub(crate) locals: Range<u32>,
    pub(crate) call_area: Range<u32>,
    /// The bytes of stack that the function would use on a GPU.
    pub(crate) stack_size: u32,
    /// A kernel's parameters, as byte ranges in the parameter region.
    pub(crate) arguments: Vec<Range<u32>>,
    /// The parameters of a function that is not a kernel.
    pub(crate) params: Vec<Slot>,
    pub(crate) returns: Vec<Slot>,
    pub(crate) max_threads: u32,
    /// `.reqntid`
    pub(crate) required_block: Option<[u32; 3]>,
    /// `.reqnctapercluster`
    pub(crate) required_cluster: Option<[u32; 3]>,
    /// `.explicitcluster`
    pub(crate) needs_cluster: bool,
    /// `.maxclusterrank`
    pub(crate) largest_cluster: Option<u32>,
    /// Each thread's initial register count, for `setmaxnreg`. If this is `None`, ptxas ignores
    /// `setmaxnreg`.
    pub(crate) granted_registers: Option<u32>,
    /// Whether the function has a bulk copy or a `wgmma`. For a kernel, this includes its callees.
    pub(crate) uses_async_proxy: bool,
    /// Like `uses_async_proxy`, but only for `wgmma`.
    pub(crate) has_group_product: bool,
    /// Whether the function has a barrier, a warp-level instruction, or a call that may reach one.
    pub(crate) waits: bool,
    /// The shared-memory regions that the function names. For a kernel, this includes its callees.
    pub(crate) shared: BTreeSet<usize>,
    /// The functions that this one names. For a kernel, all reachable functions, including itself.
    pub(crate) callees: BTreeSet<usize>,
}

/// A basic block.
#[derive(Default)]
pub(crate) struct Block {
    /// The block's index in the whole module, counting through the functions in order.
    pub(crate) number: u32,
    pub(crate) ops: Vec<Op>,
    /// The instructions that the ops come from. An instruction hoisted into the prologue has no op.
    pub(crate) steps: Vec<Step>,
    /// The combined data flow of all the steps.
    pub(crate) flow: BlockFlow,
    pub(crate) exit: Option<Exit>,
    /// The fall-through block, for lanes that do not take the exit or that resume after it.
    pub(crate) next: usize,
    pub(crate) onward: Onward,
    /// The number of PTX instructions in the block.
    pub(crate) len: u32,
    /// The approximate time to emulate the block, in units of one addition.
    pub(crate) cost: u32,
    /// Whether the block is in a loop that may be a spin-wait for another thread.
    pub(crate) polls: bool,
    /// Whether the block has a store that the source has at this point, as opposed to one that the
    /// compiler merged from several places.
    pub(crate) stores: bool,
}

/// One PTX instruction.
pub(crate) struct Step {
    pub(crate) guard: Option<Predicate>,
    pub(crate) flow: Flow,
    pub(crate) origin: Origin,
    /// False for the extra steps of an instruction that takes several, and for an implicit `ret`.
    pub(crate) is_instruction: bool,
}

pub(crate) struct Exit {
    pub(crate) kind: ExitKind,
    pub(crate) step: Step,
}

impl Function {
    /// Visits the registers of the function's signature, ops and exits.
    pub(crate) fn visit_code(&mut self, visit: Visitor<'_>) {
        Slot::visit_all(&mut self.params, Use::Write, visit);
        Slot::visit_all(&mut self.returns, Use::Read, visit);
        for block in &mut self.blocks {
            for op in &mut block.ops {
                op.visit(visit);
            }
            if let Some(exit) = &mut block.exit {
                exit.kind.visit(visit);
            }
        }
    }

    /// Returns the offsets of a stack area within its region.
    pub(crate) fn area(&self, area: Area) -> &Range<u32> {
        match area {
            Area::Locals => &self.locals,
            Area::Calls => &self.call_area,
        }
    }

    /// Whether block `to` is reachable from block `from`.
    pub(crate) fn leads(&self, from: usize, to: usize) -> bool {
        let (mut seen, mut pending) = (vec![false; self.blocks.len()], vec![from]);
        while let Some(block) = pending.pop() {
            let successors = self.blocks[block].successors().into_iter();
            pending.extend(successors.filter(|&next| !std::mem::replace(&mut seen[next], true)));
        }
        seen[to]
    }
}

impl Block {
    /// Returns the block's steps, followed by the step of its exit.
    pub(crate) fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().chain(self.exit.as_ref().map(|exit| &exit.step))
    }

    #[inline(always)]
    pub(crate) fn barrier(&self) -> Option<&Barrier> {
        if let ExitKind::Barrier(barrier) = &self.exit.as_ref()?.kind {
            Some(barrier)
        } else {
            None
        }
    }

    pub(crate) fn successors(&self) -> Vec<usize> {
        let Some(exit) = &self.exit else { return vec![self.next] };
        let mut successors = match &exit.kind {
            ExitKind::Jump(target) => vec![*target],
            ExitKind::Switch { targets, .. } => targets.clone(),
            ExitKind::Return | ExitKind::End => Vec::new(),
            ExitKind::Call(_)
            | ExitKind::Barrier(_)
            | ExitKind::Collective(_)
            | ExitKind::Rendezvous(_) => vec![self.next],
        };
        successors.extend(exit.step.guard.map(|_| self.next));
        successors
    }
}

impl Step {
    pub(crate) fn visit(&mut self, visit: Visitor<'_>) {
        if let Some(guard) = &mut self.guard {
            visit(&mut guard.register, Use::Read);
        }
        self.flow.visit(visit);
    }
}
