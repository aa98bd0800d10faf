//! Runs `cp.async` and the instructions that wait for it.

use super::copies::{Copies, Pending};
use super::executor::{Executor, Outcome};
use super::observer::{Phase, Touch};
use super::registers::Registers;
use crate::fault::{Cause, Trap};
use crate::lanes::{Mask, Row, lanes, mask_where};
use crate::program::{Access, AsyncCopy, Effect};

impl<'l> Executor<'_, 'l> {
    pub(super) fn start_copy(
        &mut self,
        copy: &'l AsyncCopy,
        copies: &mut Copies<'l>,
        registers: &mut Registers<'_>,
        mask: Mask,
    ) -> Outcome {
        let taken = registers[copy.taken].spelt_row().low;
        let mut pending = Box::new(Pending {
            copy,
            step: self.step,
            mask,
            to: registers[copy.to.base].clone(),
            from: registers[copy.from.base].clone(),
            whole: mask & mask_where(|lane| taken[lane] >= copy.size.into()),
            data: [Row::default(); 2],
            groups: copies.open_group,
        });
        let Pending { to, from, whole, data, .. } = &mut *pending;

        let read = Access::weak(Effect::Read, copy.size);
        self.each_part(&copy.from, from, read, *whole, |executor, part| {
            executor.tell(|| part.touch(read))?;
            for (element, row) in data.iter_mut().take(pieces(copy)).enumerate() {
                part.cells.load(element, copy.size.min(8), row);
            }
            Ok(())
        })?;
        for lane in lanes(mask & !*whole) {
            let (start, read) =
                (from.lane(lane).wrapping_add(copy.from.offset), Access::weak(Effect::Read, 1));
            for byte in 0..taken[lane] as usize {
                let part = self.view.resolve_lane(
                    copy.from.space,
                    start.wrapping_add(byte as u64),
                    read,
                    lane,
                    None,
                )?;
                self.tell(|| part.touch(read))?;
                let row = &mut data[byte / 8];
                row.set(lane, row.get(lane) | part.cells.load_one(0, 1) << (byte % 8 * 8));
            }
        }

        // Check the destination now, so that a fault blames this instruction and not the wait.
        let write = Access::weak(Effect::Write, copy.size);
        let source = |lane: usize| {
            if taken[lane] == 0 { 0 } else { from.lane(lane).wrapping_add(copy.from.offset) }
        };
        self.each_part(&copy.to, to, write, mask, |executor, part| {
            let stored_byte = |lane, offset| byte_of(data, lane, offset);
            executor.tell(|| Touch {
                phase: Phase::Issued(&source),
                stored_byte: Some(&stored_byte),
                ..part.touch(write)
            })
        })?;

        copies.pending.push_back(pending);
        if copies.is_overfull()
            && let Some(mut oldest) = copies.pending.pop_front()
        {
            self.land(oldest.mask, &mut oldest)?;
        }
        Ok(())
    }

    pub(super) fn await_copies(
        &mut self,
        newest: u64,
        copies: &mut Copies<'l>,
        mask: Mask,
    ) -> Outcome {
        for index in 0..copies.pending.len() {
            let due = mask & copies.older_than(newest, &copies.pending[index]);
            self.land(due, &mut copies.pending[index])?;
        }
        copies.pending.retain(|pending| pending.mask != 0);
        Ok(())
    }

    /// Completes all pending copies of the lanes in `mask`, including uncommitted ones.
    pub(super) fn land_all_copies(&mut self, copies: &mut Copies<'l>, mask: Mask) -> Outcome {
        for pending in &mut copies.pending {
            self.land(mask & pending.mask, pending)?;
        }
        copies.pending.retain(|pending| pending.mask != 0);
        Ok(())
    }

    fn land(&mut self, mask: Mask, pending: &mut Pending<'l>) -> Outcome {
        let Pending { copy, step, to, from, whole, data, .. } = pending;
        let wait = std::mem::replace(&mut self.step, step);
        // A GPU may read the source as late as this, so check that it has not changed.
        if self.observer.is_some() {
            let read = Access::weak(Effect::Read, copy.size);
            self.each_part(&copy.from, from, read, mask & *whole, |executor, part| {
                executor.tell(|| part.touch(read))?;
                let has_changed = |&lane: &usize| {
                    (0..pieces(copy)).any(|piece| {
                        let then = data[piece].get(lane) & u64::MAX >> (64 - 8 * copy.size.min(8));
                        part.cells.load_lane(lane, piece, copy.size.min(8)) != then
                    })
                };
                lanes(part.cells.mask()).find(has_changed).map_or(Ok(()), |lane| {
                    let blame = Some(executor.site.blame(step));
                    Err(Box::new(Trap { lane, cause: Cause::SourceChanged, blame }))
                })
            })?;
        }
        let write = Access::weak(Effect::Write, copy.size);
        self.each_part(&copy.to, to, write, mask, |executor, part| {
            let stored_byte = |lane, offset| byte_of(data, lane, offset);
            executor.tell(|| Touch {
                phase: Phase::Landed,
                stored_byte: Some(&stored_byte),
                ..part.touch(write)
            })?;
            for (element, row) in data.iter().take(pieces(copy)).enumerate() {
                part.cells.store(element, copy.size.min(8), row);
            }
            Ok(())
        })?;
        self.step = wait;
        pending.mask &= !mask;
        Ok(())
    }
}

/// Returns the number of pieces, of up to 8 bytes each, that a lane copies.
fn pieces(copy: &AsyncCopy) -> usize {
    copy.size.div_ceil(8).into()
}

fn byte_of(data: &[Row; 2], lane: usize, offset: usize) -> u8 {
    (data[offset / 8].get(lane) >> (offset % 8 * 8)) as u8
}
