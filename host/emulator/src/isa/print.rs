//! The functions that a driver links into a module: `vprintf`, and the failure of C's `assert`.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use zigkernel_ptx::Space;

use super::D;
use super::format::{Arguments, format};
use crate::fault::{Cause, Trap};
use crate::lanes::{LANES, first_lane, lanes};
use crate::machine::{Area, Machine};
use crate::memory::{Access, Effect, Word};
use crate::program::{DecodeError, Decoded, Exit};

/// CUDA's own buffer holds a megabyte.
const LONGEST_STRING: u64 = 1 << 20;

/// What one launch may print. A test harness keeps it all in memory.
const MOST_MIB: usize = 16;

/// One lane's memory, as the function sees it.
struct Thread<'m, 'a, 'l> {
    machine: &'m Machine<'a, 'l>,
    lane: usize,
    /// The address of the next variadic argument.
    next: u64,
}

impl Thread<'_, '_, '_> {
    fn read<T: Word>(&self, space: Option<Space>, address: u64) -> Result<u64, Box<Trap>> {
        let (access, mut row) = (Access::new(Effect::Read, size_of::<T>() as u32), [0; LANES]);
        self.machine
            .memory
            .resolve(space, &row.clone(), address, access, 1 << self.lane)?
            .load::<T>(0, &mut row);
        Ok(row[self.lane])
    }

    fn slot<T: Word>(&self, slot: &Range<u32>) -> Result<u64, Box<Trap>> {
        self.read::<T>(Some(Space::Local), slot_address(self.machine, slot))
    }
}

impl Arguments for Thread<'_, '_, '_> {
    type Error = Box<Trap>;

    fn next(&mut self, size: u64) -> Result<u64, Box<Trap>> {
        let address = self.next.wrapping_add(size - 1) & !(size - 1);
        self.next = address.wrapping_add(size);
        if size == 4 { self.read::<u32>(None, address) } else { self.read::<u64>(None, address) }
    }

    fn string(&self, address: u64, longest: Option<usize>) -> Result<String, Box<Trap>> {
        let offsets = (0..LONGEST_STRING).take(longest.unwrap_or(usize::MAX));
        let bytes = offsets.map(|offset| {
            self.read::<u8>(None, address.wrapping_add(offset)).map(|byte| byte as u8)
        });
        let bytes: Vec<_> =
            bytes.take_while(|byte| !matches!(byte, Ok(0))).collect::<Result<_, _>>()?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn slot_address(machine: &Machine<'_, '_>, slot: &Range<u32>) -> u64 {
    Area::Calls.address(machine.memory.callers.len()) + u64::from(slot.start)
}

pub(super) fn call(
    d: D,
    name: &str,
    arguments: Vec<Range<u32>>,
    results: Vec<Range<u32>>,
) -> Decoded {
    match (name, arguments.len()) {
        ("vprintf", 2) => d.emit(Box::new(move |machine, mask| {
            let mut counts = [0; LANES];
            for lane in lanes(mask) {
                let mut thread = Thread { machine, lane, next: 0 };
                thread.next = thread.slot::<u64>(&arguments[1])?;
                let (text, count) =
                    format(&thread.string(thread.slot::<u64>(&arguments[0])?, None)?, &mut thread)?;
                if machine.printed.fetch_add(text.len(), Relaxed) + text.len() > MOST_MIB << 20 {
                    return Err(Cause::TooMuchOutput(MOST_MIB).in_lane(lane));
                }
                // Through Rust's macro, so that a test's output is captured with the rest.
                print!("{text}");
                counts[lane] = count;
            }
            results.iter().try_for_each(|result| {
                let (address, access) =
                    (slot_address(machine, result), Access::new(Effect::Write, 4));
                machine
                    .memory
                    .resolve(Some(Space::Local), &[0; _], address, access, mask)
                    .map(|cells| cells.store::<u32>(0, &counts))
            })
        })),
        ("__assertfail", 5) => {
            d.emit(Box::new(move |machine, mask| {
                let thread = Thread { machine, lane: first_lane(mask), next: 0 };
                let text =
                    |index: usize| thread.string(thread.slot::<u64>(&arguments[index])?, None);
                let message = format!(
                    "`{}` at {}:{}",
                    text(0)?,
                    text(1)?,
                    thread.slot::<u32>(&arguments[2])?
                );
                Err(Cause::Assertion(message).in_lane(thread.lane))
            }));
            d.exit(Exit::End);
        }
        _ => return Err(DecodeError::Unsupported),
    }
    Ok(())
}
