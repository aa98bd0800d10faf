//! Calls and returns.

use std::ops::Range;

use super::paths::Path;
use super::warp::{Outcome, Warp};
use super::{Area, Frame};
use crate::device;
use crate::fault::Cause;
use crate::lanes::{LANES, Mask, lanes};
use crate::memory::{Bytes, FUNCTIONS};
use crate::program::{Call, Exit};

const MAX_DEPTH: usize = 1024;

/// A GPU would spill these to the stack, and overflow it far sooner.
const MAX_CALLERS_REGISTERS: usize = 1 << 16;

/// Parameters or results, in the call area of a frame.
type Slots<'a> = (Frame, &'a [Range<u32>]);

impl Warp<'_> {
    pub(super) fn call(&mut self, call: &Call, address: u64, mut path: Path) -> Outcome {
        let functions = &self.launch.program.functions;
        let index = address.wrapping_sub(FUNCTIONS) as usize;
        let Some(callee) = functions.get(index).filter(|callee| !callee.is_kernel) else {
            return Err(self.path_fault(Cause::BadJump("the pointer is not to a function"), &path));
        };
        let same_sizes = |a: &[Range<u32>], b: &[Range<u32>]| {
            a.iter().map(Range::len).eq(b.iter().map(Range::len))
        };
        if !same_sizes(&call.arguments, &callee.params)
            || !same_sizes(&call.results, &callee.returns)
        {
            return Err(self.path_fault(
                Cause::BadJump("the call does not match the function's signature"),
                &path,
            ));
        }

        let frame = path.frame.above(&functions[path.frame.function], index);
        let is_too_deep =
            path.callers.len() == MAX_DEPTH || frame.first_register > MAX_CALLERS_REGISTERS;
        if is_too_deep || frame.stack_end(callee) > device::MAX_STACK as usize {
            return Err(self.path_fault(Cause::StackOverflow { calls: path.callers.len() }, &path));
        }
        self.make_room(frame, path.mask);
        self.copy_slots((path.frame, &call.arguments), (frame, &callee.params), path.mask);
        let caller = std::mem::replace(&mut path.frame, frame);
        path.callers.push(caller);
        self.ready.push(path);
        Ok(())
    }

    pub(super) fn return_from_call(&mut self, mut path: Path) {
        let program = self.launch.program;
        let callee = path.frame;
        path.frame = path.callers.pop().unwrap_or(callee);
        if let Exit::Call(call) = &path.exit(program).action {
            let returns = &program.functions[callee.function].returns;
            self.copy_slots((callee, returns), (path.frame, &call.results), path.mask);
        }
        self.ready.push(path.resumed(program));
    }

    /// Grows the register file and the stacks to hold `frame`, for the lanes in `mask`.
    pub(super) fn make_room(&mut self, frame: Frame, mask: Mask) {
        let function = &self.launch.program.functions[frame.function];
        let registers = frame.first_register + function.registers;
        self.registers.resize(registers.max(self.registers.len()), Default::default());

        let stack = frame.stack_end(function) as u32;
        if stack > 0 {
            self.stacks.resize_with(LANES, || Bytes::new(0));
            self.stacks.iter_mut().for_each(|bytes| bytes.grow(stack));
            lanes(mask).for_each(|lane| {
                self.stacks[lane].mark_written(frame.range(function, Area::Locals), false)
            });
        }
    }

    fn copy_slots(&mut self, from: Slots<'_>, to: Slots<'_>, mask: Mask) {
        let functions = &self.launch.program.functions;
        let area = |frame: Frame| frame.range(&functions[frame.function], Area::Calls).start;
        for (source, target) in from.1.iter().zip(to.1).filter(|(source, _)| !source.is_empty()) {
            let start = area(from.0) + source.start as usize;
            for lane in lanes(mask) {
                let (stack, range) = (&mut self.stacks[lane], start..start + source.len());
                let destination = area(to.0) + target.start as usize;
                stack.as_mut_slice().copy_within(range.clone(), destination);
                stack.copy_marks(destination, stack, range);
            }
        }
    }
}
