//! Starting a kernel, calls, and returns.

use std::mem::take;

use super::core::Core;
use super::frame::Frame;
use super::observer::{Attention, Location};
use super::paths::Path;
use super::position::Surroundings;
use super::registers::Registers;
use super::stretch::{Lanes, Stretch};
use super::warp::{Outcome, Warp};
use crate::address::FUNCTIONS;
use crate::device;
use crate::fault::Cause;
use crate::lanes::{ALL, LANES, Mask, Row, lanes};
use crate::memory::Bytes;
use crate::program::{Area, Call, ExitKind, Slot};

/// Limits on the total for all warps of a block, so that recursion cannot exhaust host memory.
const MAX_CALLERS_REGISTERS: usize = 1 << 21;
const MAX_STACKS: usize = 32 << 20;

impl<'l> Warp<'l> {
    /// Resets the warp to the start of the kernel, for a new thread block.
    pub(super) fn start(&mut self, block: u64, block_index: [u32; 3], core: &mut Core<'_, 'l>) {
        (self.position.block, self.position.block_index) = (block, block_index);
        self.alive = self.launched();
        self.attention =
            if self.launch.kernel.has_group_product { Attention::Steps } else { core.attention };
        (self.path.mask, self.path.block, self.path.steps) = (self.alive, 0, 0);
        self.path.calls.clear();
        if self.launch.kernel.waits {
            self.last_store = [0; LANES];
        }
        if !self.copies.pending.is_empty() {
            self.copies.pending.clear();
        }

        let frame = Frame::outermost(self.launch.kernel);
        if self.registers.is_empty() {
            self.prepare(frame, 0, ALL);
        }
        if self.attention == Attention::Steps {
            core.observer.function_starts(
                &self.site(&self.path),
                frame.function,
                frame.range(Area::Locals),
            );
        }
    }

    /// Grows the register file and the stacks to hold `frame`, and runs the function's prologue in
    /// the lanes of `written`.
    #[inline(never)]
    fn prepare(&mut self, frame: Frame<'l>, depth: usize, written: Mask) {
        let registers = frame.first_register + frame.function.registers.max(1);
        self.registers.resize(registers.max(self.registers.len()), Default::default());

        let (old, new) = (self.stacks.len() / LANES, frame.stack_end().next_power_of_two());
        if frame.stack_end() > old {
            let mut grown = Bytes::new((new * LANES) as u32, 0);
            for lane in 0..LANES {
                grown.as_mut_slice()[lane * new..][..old]
                    .copy_from_slice(&self.stacks.as_mut_slice()[lane * old..][..old]);
            }
            self.stacks = grown;
        }

        let surroundings =
            Surroundings { launch: self.launch, position: &self.position, depth, clock: 0 };
        let stretch = Stretch {
            lanes: Lanes { running: written, writable: written },
            memory: None,
            surroundings,
        };
        stretch.run(
            &frame.function.prologue,
            Registers(&mut self.registers[frame.first_register..]),
            None,
        );
    }

    pub(super) fn call(
        &mut self,
        call: &Call,
        address: u64,
        mut path: Path<'l>,
        core: &mut Core<'_, 'l>,
    ) -> Outcome {
        let launch = self.launch;
        let index = address.wrapping_sub(FUNCTIONS) as usize;
        let Some(callee) = launch.program.functions.get(index).filter(|callee| !callee.is_kernel)
        else {
            return Err(self.path_fault(Cause::BadJump("the pointer is not to a function"), &path));
        };
        if !fit(&call.arguments, &callee.params) || !fit(&call.results, &callee.returns) {
            return Err(self.path_fault(
                Cause::BadJump("the call does not match the function's signature"),
                &path,
            ));
        }

        let caller = path.frame(launch.kernel);
        let frame = caller.above(path.block, callee);
        let (calls, limit, warps) = (path.calls.len(), launch.limits.stack, launch.shape.warps());
        // The limit applies only to recursion: the driver makes room for any stack whose size ptxas
        // can determine.
        if launch.kernel.is_recursive && frame.stack_used > limit {
            return Err(self.path_fault(Cause::StackLimit { calls, limit }, &path));
        }
        let is_too_deep = calls >= launch.program.functions.len()
            && frame.first_register * warps > MAX_CALLERS_REGISTERS;
        if is_too_deep
            || frame.stack_end() * warps > MAX_STACKS.min(warps << 21)
            || frame.stack_used > device::MAX_STACK
        {
            return Err(self.path_fault(Cause::StackOverflow { calls }, &path));
        }

        let written = self.free_lanes(&path);
        self.prepare(frame, calls + 1, written);
        path.calls.push(frame);
        path.block = 0;
        if self.attention == Attention::Steps {
            core.observer.function_starts(&self.site(&path), callee, frame.range(Area::Locals));
        }
        for (from, to) in call.arguments.iter().zip(&callee.params) {
            self.pass(locate(caller, from), locate(frame, to), &path, core);
        }
        self.ready.push(path);
        Ok(())
    }

    /// Returns the lanes in which `path` may overwrite the registers above the kernel's frame: its
    /// own lanes, and any that are not inside a call.
    fn free_lanes(&self, path: &Path<'l>) -> Mask {
        let queues =
            [&self.ready, &self.yielded, &self.at_barrier, &self.at_collective, &self.waiting];
        let others = queues.into_iter().flat_map(|paths| paths.iter()).chain([&self.path]);
        others.filter(|other| !other.calls.is_empty()).fold(ALL, |free, other| free & !other.mask)
            | path.mask
    }

    pub(super) fn return_from_call(&mut self, core: &mut Core<'_, 'l>) {
        let (kernel, mut path) = (self.launch.kernel, take(&mut self.path));
        let Some(callee) = path.calls.pop() else { return };
        path.block = callee.call;
        if let ExitKind::Call(call) = &path.exit(kernel).kind {
            for (from, to) in callee.function.returns.iter().zip(&call.results) {
                self.pass(locate(callee, from), locate(path.frame(kernel), to), &path, core);
            }
        }
        self.path = path.resumed(kernel);
    }

    fn pass(&mut self, from: Location, to: Location, path: &Path<'l>, core: &mut Core<'_, 'l>) {
        let stride = self.stacks.len() / LANES;
        let stacks = self.stacks.as_mut_slice();
        match (&from, &to) {
            (Location::Stack(from), Location::Stack(to)) => {
                for lane in lanes(path.mask) {
                    stacks[lane * stride..].copy_within(from.clone(), to.start);
                }
            }
            (&Location::Register(from), Location::Stack(to)) => {
                for lane in lanes(path.mask) {
                    let bytes = self.registers[from].lane(lane).to_le_bytes();
                    stacks[lane * stride..][to.clone()].copy_from_slice(&bytes[..to.len()]);
                }
            }
            (_, &Location::Register(to)) => {
                let values = Row::from_fn(|lane| match &from {
                    Location::Register(from) => self.registers[*from].lane(lane),
                    Location::Stack(from) => {
                        let bytes = stacks[lane * stride..][from.clone()].iter().rev();
                        bytes.fold(0, |value, &byte| value << 8 | u64::from(byte))
                    }
                });
                self.registers[to].set_row(&values, path.mask);
            }
        }
        if self.attention == Attention::Steps {
            core.observer.value_passes(&self.site(path), from, to);
        }
    }
}

fn locate(frame: Frame<'_>, slot: &Slot) -> Location {
    match slot {
        Slot::Register(register) => Location::Register(frame.first_register + register.index()),
        Slot::Bytes(offsets) => Location::Stack(frame.in_stack(Area::Calls, offsets)),
    }
}

/// Whether a call's argument or result slots match the ones that the callee declares.
fn fit(given: &[Slot], declared: &[Slot]) -> bool {
    let suits = |pair: (&Slot, &Slot)| match pair {
        (Slot::Bytes(given), Slot::Bytes(declared)) => given.len() == declared.len(),
        (Slot::Bytes(bytes), _) | (_, Slot::Bytes(bytes)) => (1..=8).contains(&bytes.len()),
        _ => true,
    };
    given.len() == declared.len() && given.iter().zip(declared).all(suits)
}
