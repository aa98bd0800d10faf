//! Loads, stores, atomics and fences.

use std::sync::atomic::{Ordering::SeqCst, fence};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::contents::Line;
use super::executor::{Executor, Outcome};
use super::observer::Touch;
use super::registers::Registers;
use crate::lanes::Mask;
use crate::memory::Name;
use crate::program::{Access, Atomic, Ordering, Strength, Transfer};

/// Takes a lock that stops a wide strong access from tearing. A GPU reads and writes an aligned
/// vector atomically. PTX does not guarantee that, but CUB's scans rely on it.
fn hold_whole(access: Access) -> Option<MutexGuard<'static, ()>> {
    static WIDE_ACCESS: Mutex<()> = Mutex::new(());
    let could_be_torn = access.size >= 8 && access.ordering().is_some();
    could_be_torn.then(|| WIDE_ACCESS.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Executor<'_, '_> {
    #[inline(never)]
    pub(super) fn load(
        &mut self,
        load: &Transfer,
        registers: &mut Registers<'_>,
        mask: Mask,
        written: Mask,
    ) -> Outcome {
        let Transfer { ref address, access, element_size, .. } = *load;
        let changed = |_| (access.strength == Strength::Guess).then_some(0);
        let mut rest = mask;
        while rest != 0 {
            let part =
                self.resolve(address, &mut registers[address.base], access, rest, &changed)?;
            self.tell(|| part.touch(access))?;
            self.tally.has_looked_outside |=
                access.ordering().is_some() && matches!(part.region.name, Name::Global(_));
            let written = if part.cells.mask() == mask { written } else { part.cells.mask() };
            let _whole = hold_whole(access);
            for (element, &to) in load.registers.iter().enumerate() {
                if part.cells.step() == Some(0) {
                    registers[to]
                        .set_line(Line::flat(part.cells.load_one(element, element_size)), written);
                } else {
                    part.cells.load(element, element_size, registers[to].row_mut(written));
                }
            }
            rest &= !part.cells.mask();
        }
        // Blocks run on several host threads, so an acquire in the kernel needs a host fence.
        if access.ordering().is_some_and(|ordering| ordering.acquires) {
            fence(SeqCst);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn store(
        &mut self,
        store: &Transfer,
        registers: &mut Registers<'_>,
        mut mask: Mask,
    ) -> Outcome {
        let Transfer { ref address, access, element_size, .. } = *store;
        if access.ordering().is_some_and(|ordering| ordering.releases) {
            fence(SeqCst);
        }
        while mask != 0 {
            let part =
                self.resolve(address, &mut registers[address.base], access, mask, &|_| None)?;
            let stored_byte = |lane, offset: usize| {
                let value =
                    registers[store.registers[offset / usize::from(element_size)]].lane(lane);
                (value >> (offset % usize::from(element_size) * 8)) as u8
            };
            self.tell(|| Touch { stored_byte: Some(&stored_byte), ..part.touch(access) })?;
            let _whole = hold_whole(access);
            for (element, &from) in store.registers.iter().enumerate() {
                part.cells.store(element, element_size, registers[from].spelt_row());
            }
            if let Name::Global(_) | Name::Peer(..) = part.region.name {
                self.tally.note_change();
            }
            mask &= !part.cells.mask();
        }
        Ok(())
    }

    /// Runs an atomic with sequential consistency, which satisfies any weaker ordering.
    #[inline(never)]
    pub(super) fn update(
        &mut self,
        atomic: &Atomic,
        registers: &mut Registers<'_>,
        mask: Mask,
        written: Mask,
    ) -> Outcome {
        let Atomic { ref address, access, .. } = *atomic;
        if atomic.is_count()
            && let Some(Line { first, step: 0 }) = registers[atomic.operands[0]].line()
        {
            return self.count(atomic, first as u32, registers, mask);
        }
        let first = *registers[atomic.operands[0]].spelt_row();
        let second = *registers[atomic.operands[1]].spelt_row();
        let changed = |lane| Some((atomic.changes?)(first.get(lane), second.get(lane)) as u32);
        let mut rest = mask;
        while rest != 0 {
            let part =
                self.resolve(address, &mut registers[address.base], access, rest, &changed)?;
            self.tell(|| Touch { is_result_used: atomic.old.is_some(), ..part.touch(access) })?;
            // A whole cluster runs on one host thread, so only global memory needs host atomics.
            let is_global = matches!(part.region.name, Name::Global(_));
            self.tally.has_looked_outside |= is_global && atomic.old.is_some();
            let mut changes = 0;
            let old = part.cells.update(is_global, |lane, old| {
                let new = atomic.update.apply(old, [first.get(lane), second.get(lane)], is_global);
                changes |= old ^ new;
                new
            });
            if changes << (64 - 8 * access.size) != 0 {
                self.tally.note_change();
            }
            if let Some(to) = atomic.old {
                registers[to].set_row(
                    &old,
                    if part.cells.mask() == mask { written } else { part.cells.mask() },
                );
            }
            rest &= !part.cells.mask();
        }
        Ok(())
    }

    /// Fast path for histograms: every lane adds the same value to a word of shared memory, and the
    /// result is unused.
    fn count(
        &mut self,
        atomic: &Atomic,
        value: u32,
        registers: &mut Registers<'_>,
        mask: Mask,
    ) -> Outcome {
        let Atomic { ref address, access, .. } = *atomic;
        self.tally.note_change();
        self.each_part(address, &mut registers[address.base], access, mask, |executor, part| {
            executor.tell(|| part.touch(access))?;
            part.cells.add(value);
            Ok(())
        })
    }

    pub(super) fn fence(&mut self, ordering: Ordering, mask: Mask) {
        fence(SeqCst);
        if let Some(observer) = &mut self.observer {
            observer.fence(&self.site, ordering, mask);
        }
    }
}
