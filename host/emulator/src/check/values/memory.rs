//! Tracks undefined values through loads, stores, atomics and asynchronous copies.

use std::ops::Range;

use super::matrix::{lanes_served, places};
use super::stack::StackMarks;
use super::state::{Seat, StoredTaints, Values};
use super::taint::{Taint, Taints};
use crate::fault::{Cause, Trap};
use crate::lanes::{ALL, LANES, Mask, first_lane, lanes};
use crate::machine::{Phase, Site, Touch};
use crate::memory::{Marks, Name};
use crate::program::{Access, Action, Effect, MatrixTransfer, Register, Rule, Step};

/// An access that spans more bytes than this is checked lane by lane, not as one range.
const NARROW_EXTENT: usize = 1024;

/// The record of which bytes of a region have been written.
enum Written<'a> {
    /// Not tracked: every byte counts as written.
    None,
    Marks(&'a Marks),
    Stack(&'a mut StackMarks),
}

/// One access of a warp.
struct Transfer<'a, 'l> {
    site: &'a Site<'a, 'l>,
    step: &'l Step,
    touch: &'a Touch<'a>,
    marks: Written<'a>,
    /// The index of the region, if it is shared memory.
    shared: Option<usize>,
    taints: &'a mut Taints,
    stored: &'a mut StoredTaints,
}

impl<'l> Values<'l> {
    pub(in crate::check) fn access(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        touch: &Touch<'_>,
    ) -> Result<(), Box<Trap>> {
        let (warp, checks_init) = (&mut self.warps[site.seat()][site.warp()], self.checks_init);
        let (seat, index) = site.home_of(touch.region).unwrap_or((site.seat(), 0));
        let Seat { shared, stored, .. } = &mut self.seats[seat];
        let (marks, shared) = match touch.region.name {
            Name::Global(allocation) => {
                (allocation.written.as_ref().map_or(Written::None, Written::Marks), None)
            }
            Name::Shared(..) | Name::Peer(..) if checks_init => {
                let marks = shared[index].get_or_insert_with(|| Marks::new(touch.region.bytes()));
                (Written::Marks(marks), Some(index))
            }
            Name::Shared(..) | Name::Peer(..) => (Written::None, Some(index)),
            Name::Frame(_) => (Written::Stack(&mut warp.stack), None),
            Name::Const(_) | Name::Params => return Ok(()),
        };
        let mut transfer =
            Transfer { site, step, touch, marks, shared, taints: &mut warp.taints, stored };
        let (all, mask, running) =
            (0..touch.access.size.into(), touch.cells.mask(), &mut self.running);
        let reads = touch.access.effect == Effect::Read;

        match (&step.flow.rule, &mut running.matrix) {
            // The machine itself checks that an `mbarrier` has been initialised.
            _ if matches!(touch.phase, Phase::Signal(_)) => {}
            (&Rule::Load { before, after }, _) => {
                running.has_loaded_undefined |= transfer.load(before, after, checks_init);
            }
            (Rule::Store(registers), _) => transfer.store(registers)?,
            (Rule::Matrix, Some((action, moved))) if checks_init || !reads => {
                let first = *moved / LANES * LANES;
                *moved += mask.count_ones() as usize;
                match action {
                    Action::LoadMatrix(matrix) => transfer.load_matrix(matrix, first),
                    Action::StoreMatrix(matrix) => transfer.store_matrix(matrix, first)?,
                    _ => {}
                }
            }
            (Rule::Copy, _) if checks_init => transfer.copy(&mut running.unwritten),
            (rule, _) => {
                if checks_init
                    && !matches!(rule, Rule::Update { reads_memory: false })
                    && touch.access.effect != Effect::Write
                {
                    let unwritten = transfer.unwritten(all.clone());
                    if unwritten != 0 {
                        return Err(transfer
                            .cause(first_lane(unwritten), all)
                            .in_lane(first_lane(unwritten)));
                    }
                }
                if !reads {
                    transfer.mark(all, mask, true);
                }
            }
        }
        Ok(())
    }
}

impl Transfer<'_, '_> {
    /// Taints the registers that load undefined bytes. Returns whether any result is undefined.
    fn load(&mut self, before: u8, after: u8, checks_init: bool) -> bool {
        if !checks_init && !matches!(self.marks, Written::Stack(_)) || self.is_all_written() {
            return false;
        }
        let (registers, size) = (&self.step.flow.writes, usize::from(self.touch.access.size));
        for (&register, bytes) in registers.iter().zip(elements(size, registers.len())) {
            let mut unwritten = self.unwritten(bytes.clone());
            if unwritten != 0 {
                let stored = self.stored_on_stack(unwritten, bytes.clone());
                self.taints.set(register, &stored, stored.lanes);
                unwritten &= !stored.lanes;
            }
            if unwritten == 0 || !checks_init {
                continue;
            }
            // Guess whether this is padding, which has written fields among the loads beside it. A
            // byte-copy loop or a local variable shows no such loads, so search 255 bytes each way.
            // When a warp copies one word per lane, padding shows as a repeating pattern.
            let may_be_loop = size == 1 || matches!(self.marks, Written::Stack(_));
            let (before, after) = if may_be_loop { (u8::MAX, u8::MAX) } else { (before, after) };
            let neighbours = -isize::from(before)..(size + usize::from(after)) as isize;
            let taint = self.read_in_vain(unwritten, bytes);
            let is_patterned =
                self.touch.cells.is_dense() && has_period(unwritten, self.touch.cells.mask());
            let quiet =
                if is_patterned { unwritten } else { taint.lanes & self.written(neighbours) };
            let quiet = if taint.is_uninitialised() { quiet } else { 0 };
            self.taints.set(register, &Taint { quiet, ..taint }, unwritten);
        }
        self.taints.lanes_of(registers) != 0
    }

    fn store(&mut self, registers: &[Register]) -> Result<(), Box<Trap>> {
        let (mask, size) = (self.touch.cells.mask(), usize::from(self.touch.access.size));
        self.mark(0..size, mask, true);
        if self.taints.lanes_of(registers) & mask != 0 {
            for (&register, bytes) in registers.iter().zip(elements(size, registers.len())) {
                let taint = self.taints.of(register, mask);
                self.store_undefined(&taint, taint.lanes, bytes)?;
            }
        }
        Ok(())
    }

    /// `first` is the number of the piece that lane 0 moves.
    fn load_matrix(&mut self, matrix: &MatrixTransfer, first: usize) {
        if self.is_all_written() {
            return;
        }
        let (width, mask) = (matrix.matrix.fragment.element.bits() / 8, self.touch.cells.mask());
        let by_offset = Vec::from_iter(
            elements(self.touch.access.size.into(), usize::from(self.touch.access.size) / width)
                .map(|bytes| self.unwritten(bytes)),
        );
        let Some(index) = by_offset.iter().position(|&lanes| lanes != 0) else { return };
        let cause = self.read_in_vain(by_offset[index], index * width..(index + 1) * width);
        for (register, place) in places(matrix) {
            let lanes = lanes_served(place, first, mask, |mover, offset| {
                by_offset[offset / width] >> mover & 1 != 0
            });
            self.taints.set(register, &Taint { lanes, ..cause.clone() }, lanes);
        }
    }

    fn store_matrix(&mut self, matrix: &MatrixTransfer, first: usize) -> Result<(), Box<Trap>> {
        let (width, mask) = (matrix.matrix.fragment.element.bits() / 8, self.touch.cells.mask());
        self.mark(0..self.touch.access.size.into(), mask, true);
        if self.taints.lanes_of(&matrix.matrix.registers) == 0 {
            return Ok(());
        }
        for (register, place) in places(matrix) {
            let taint = self.taints.of(register, ALL).computed(self.site, self.step);
            for lane in lanes(taint.lanes & lanes_served(&place, first, mask, |_, _| true)) {
                let (piece, offset) = place(lane);
                self.store_undefined(&taint, 1 << (piece - first), offset..offset + width)?;
            }
        }
        Ok(())
    }

    /// Tracks an asynchronous copy, whose read is reported just before its write. `unwritten`
    /// carries the source's unwritten bytes between the two, so they stay unwritten.
    fn copy(&mut self, unwritten: &mut [u32; LANES]) {
        let (mask, size) = (self.touch.cells.mask(), usize::from(self.touch.access.size));
        if self.touch.access.effect == Effect::Read {
            for byte in (0..size).take(if self.is_all_written() { 0 } else { size }) {
                lanes(self.unwritten(byte..byte + 1)).for_each(|lane| unwritten[lane] |= 1 << byte);
            }
            return;
        }
        if let Phase::Landed = self.touch.phase {
            self.mark(0..size, mask, true);
            for lane in lanes(mask) {
                lanes(unwritten[lane]).for_each(|byte| self.mark(byte..byte + 1, 1 << lane, false));
            }
        }
        lanes(mask).for_each(|lane| unwritten[lane] = 0);
    }

    /// Handles `movers` storing an undefined value in `bytes` of their access. Fails unless the
    /// destination can keep track of the value, or the value may be padding.
    fn store_undefined(
        &mut self,
        taint: &Taint,
        movers: Mask,
        bytes: Range<usize>,
    ) -> Result<(), Box<Trap>> {
        if movers == 0 {
            return Ok(());
        }
        let groups = self.groups(movers);
        match &mut self.marks {
            Written::Stack(stack) => {
                for (position, group) in groups {
                    stack.store(position + bytes.start..position + bytes.end, group, taint);
                }
                return Ok(());
            }
            Written::Marks(_) if self.shared.is_some() && taint.is_uninitialised() => {}
            _ => taint.loud().refuse(self.site, self.step)?,
        }
        self.mark(bytes.clone(), movers, false);
        if let Some(region) = self.shared {
            let positions = || lanes(movers).map(|lane| self.position(lane));
            let extent = positions().min().unwrap_or(0) + bytes.start
                ..positions().max().unwrap_or(0) + bytes.end;
            self.stored.add(region, extent, taint);
        }
        Ok(())
    }

    /// For a stack access, returns the taint that `lanes` earlier stored in `bytes` of the access.
    fn stored_on_stack(&self, lanes: Mask, bytes: Range<usize>) -> Taint {
        let Written::Stack(stack) = &self.marks else { return Taint::default() };
        self.groups(lanes).fold(Taint::default(), |all, (position, group)| {
            all.or(stack.stored(position + bytes.start..position + bytes.end, group))
        })
    }

    /// Returns the taint for `lanes`, which have read the unwritten `bytes` of their access.
    fn read_in_vain(&self, lanes: Mask, bytes: Range<usize>) -> Taint {
        let position = self.position(first_lane(lanes)) + bytes.start;
        match self
            .shared
            .and_then(|region| self.stored.find(region, position))
            .filter(|taint| taint.source.is_some())
        {
            Some(stored) => Taint { lanes, quiet: 0, source: stored.source.clone() },
            None => Taint::new(lanes, self.site, self.step, |lane| self.cause(lane, bytes)),
        }
    }

    fn cause(&self, lane: usize, bytes: Range<usize>) -> Cause {
        let access = Access { size: bytes.len() as u8, ..self.touch.access };
        Cause::Unwritten {
            access,
            place: self.touch.region.place(self.position(lane) + bytes.start),
        }
    }
}

/// Queries and updates of the written marks. Byte ranges are relative to each lane's access.
impl Transfer<'_, '_> {
    /// Where a lane's access starts. On the stack, this is the equivalent position for lane 0.
    #[inline(always)]
    fn position(&self, lane: usize) -> usize {
        self.touch.region.without_lane(self.touch.cells.position(lane), lane)
    }

    /// Yields each run of neighbouring lanes that access the same position, with that position.
    fn groups(&self, mask: Mask) -> impl Iterator<Item = (usize, Mask)> + use<> {
        let (mut rest, mut positions) = (mask, [0; LANES]);
        lanes(mask).for_each(|lane| positions[lane] = self.position(lane));
        std::iter::from_fn(move || {
            let position = positions[lanes(rest).next()?];
            let same: Mask = lanes(rest)
                .take_while(|&lane| positions[lane] == position)
                .map(|lane| 1 << lane)
                .sum();
            rest &= !same;
            Some((position, same))
        })
    }

    /// A fast, conservative test: it may return `false` although all the bytes are written.
    #[inline]
    fn is_all_written(&self) -> bool {
        let extent = self.touch.cells.extent();
        match self.marks {
            Written::None => true,
            Written::Marks(marks) => {
                marks.is_complete() || extent.len() <= NARROW_EXTENT && marks.all(extent)
            }
            Written::Stack(_) => false,
        }
    }

    /// Returns the lanes in which none of `bytes` is written. One written byte is enough, because
    /// the bits beside a narrow field may stay uninitialised.
    fn unwritten(&self, bytes: Range<usize>) -> Mask {
        if self.is_all_written() {
            0
        } else {
            self.touch.cells.mask() & !self.written(bytes.start as isize..bytes.end as isize)
        }
    }

    /// Returns the lanes in which any of `bytes` is written. `bytes` may extend outside the access.
    fn written(&self, bytes: Range<isize>) -> Mask {
        let capacity = self.touch.region.bytes().capacity();
        self.groups(self.touch.cells.mask()).fold(0, |written, (position, group)| {
            let range = position.saturating_add_signed(bytes.start)
                ..position.saturating_add_signed(bytes.end).min(capacity);
            written
                | match &self.marks {
                    Written::None => group,
                    Written::Marks(marks) => {
                        if marks.any(range) {
                            group
                        } else {
                            0
                        }
                    }
                    Written::Stack(marks) => group & marks.any(range),
                }
        })
    }

    fn mark(&mut self, bytes: Range<usize>, mask: Mask, is_written: bool) {
        let cells = self.touch.cells;
        if is_written && self.is_all_written() {
            return;
        }
        if let Written::Marks(marks) = self.marks
            && is_written
            && cells.is_dense()
        {
            return marks.set(cells.extent(), true);
        }
        for (position, group) in self.groups(mask) {
            let range = position + bytes.start..position + bytes.end;
            match &mut self.marks {
                Written::None => {}
                Written::Marks(marks) => marks.set(range, is_written),
                Written::Stack(marks) => {
                    marks.set(range, group, if is_written { group } else { 0 })
                }
            }
        }
    }
}

/// Splits an access of `size` bytes into the byte ranges of `count` equal elements.
fn elements(size: usize, count: usize) -> impl Iterator<Item = Range<usize>> {
    let width = size / count.max(1);
    (0..count).map(move |index| index * width..(index + 1) * width)
}

/// Whether `some` forms a repeating pattern over the `active` lanes, without being all of them.
fn has_period(some: Mask, active: Mask) -> bool {
    let repeats = |period: u32| (some ^ some >> period) & active & active >> period == 0;
    some != active && (2..=active.count_ones() / 2).any(repeats)
}
