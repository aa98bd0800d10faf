//! The functions that the driver links into a module: `vprintf`, and C's `__assertfail`.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use zigkernel_ptx::Space;

use super::contents::Line;
use super::executor::{Executor, Outcome};
use super::format::{Arguments, format};
use super::registers::Registers;
use crate::fault::{Cause, Trap};
use crate::lanes::{Mask, Row, first_lane, lanes};
use crate::program::{Access, Area, DriverCall, Effect, Slot};

/// The longest string that is read, in bytes. CUDA's own `printf` buffer holds a megabyte.
const LONGEST_STRING: u64 = 1 << 20;

/// The most that one launch may print, in MiB. A test harness keeps all output in memory.
const MOST_MIB: usize = 16;

/// One lane's view of memory during a call to a driver function.
struct Thread<'e, 'a, 'l> {
    executor: &'e mut Executor<'a, 'l>,
    lane: usize,
    /// The address of the next variadic argument.
    next: u64,
}

impl Thread<'_, '_, '_> {
    fn read(&mut self, space: Option<Space>, address: u64, size: u8) -> Outcome<u64> {
        let access = Access::weak(Effect::Read, size);
        let part = self.executor.view.resolve_lane(space, address, access, self.lane, None)?;
        self.executor.tell(|| part.touch(access))?;
        Ok(part.cells.load_one(0, size))
    }

    fn slot_address(&self, offsets: &Range<u32>) -> u64 {
        Area::Calls.address(self.executor.view.calls.len()) + u64::from(offsets.start)
    }

    fn argument(&mut self, slot: &Slot, registers: &Registers<'_>, size: u8) -> Outcome<u64> {
        match slot {
            Slot::Bytes(offsets) => self.read(Some(Space::Local), self.slot_address(offsets), size),
            Slot::Register(register) => {
                Ok(registers[*register].lane(self.lane) & u64::MAX >> (64 - 8 * size))
            }
        }
    }

    fn text(&mut self, slot: &Slot, registers: &Registers<'_>) -> Outcome<String> {
        let address = self.argument(slot, registers, 8)?;
        self.string(address, None)
    }

    fn set_result(&mut self, slot: &Slot, registers: &mut Registers<'_>, value: u64) -> Outcome {
        match slot {
            Slot::Register(to) => registers[*to].set_line(Line::flat(value), 1 << self.lane),
            Slot::Bytes(offsets) => {
                let (address, access) =
                    (self.slot_address(offsets), Access::weak(Effect::Write, 4));
                let part = self.executor.view.resolve_lane(
                    Some(Space::Local),
                    address,
                    access,
                    self.lane,
                    None,
                )?;
                self.executor.tell(|| part.touch(access))?;
                part.cells.store(0, 4, &Row::from_fn(|_| value));
            }
        }
        Ok(())
    }
}

impl Arguments for Thread<'_, '_, '_> {
    type Error = Box<Trap>;

    fn next(&mut self, size: u64) -> Outcome<u64> {
        let address = self.next.wrapping_add(size - 1) & !(size - 1);
        self.next = address.wrapping_add(size);
        self.read(None, address, size as u8)
    }

    fn string(&mut self, address: u64, longest: Option<usize>) -> Outcome<String> {
        let mut bytes = Vec::new();
        for offset in (0..LONGEST_STRING).take(longest.unwrap_or(usize::MAX)) {
            match self.read(None, address.wrapping_add(offset), 1)? {
                0 => break,
                byte => bytes.push(byte as u8),
            }
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Executor<'_, '_> {
    pub(super) fn print(
        &mut self,
        call: &DriverCall,
        registers: &mut Registers<'_>,
        mask: Mask,
    ) -> Outcome {
        let printed = &self.site.launch.printed;
        for lane in lanes(mask) {
            let mut thread = Thread { executor: self, lane, next: 0 };
            thread.next = thread.argument(&call.arguments[1], registers, 8)?;
            let (text, count) = format(&thread.text(&call.arguments[0], registers)?, &mut thread)?;
            if printed.fetch_add(text.len(), Relaxed) + text.len() > MOST_MIB << 20 {
                return Err(Cause::TooMuchOutput(MOST_MIB).in_lane(lane));
            }
            // Use `print!`, so that the test harness captures this with the test's other output.
            print!("{text}");
            if let Some(slot) = call.results.first() {
                thread.set_result(slot, registers, count)?;
            }
        }
        Ok(())
    }

    pub(super) fn fail_assertion(
        &mut self,
        call: &DriverCall,
        registers: &Registers<'_>,
        mask: Mask,
    ) -> Outcome {
        let mut thread = Thread { executor: self, lane: first_lane(mask), next: 0 };
        let (condition, file) = (
            thread.text(&call.arguments[0], registers)?,
            thread.text(&call.arguments[1], registers)?,
        );
        let line = thread.argument(&call.arguments[2], registers, 4)?;
        Err(Cause::Assertion(format!("`{condition}` at {file}:{line}")).in_lane(thread.lane))
    }
}
