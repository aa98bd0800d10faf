//! A checked access, ready to be made.

use std::cell::RefCell;

use super::{Access, Region, Word};
use crate::check::{Note, Touch};
use crate::lanes::{LANES, Mask, Row, lanes};

/// Where to leave notes for the slower checks, and the region of each lane that takes part.
type Witness<'v, 'a> = (&'v RefCell<Vec<Note<'a>>>, Vec<Region<'a>>);

pub(crate) struct Cells<'v, 'a> {
    at: [*mut u8; LANES],
    mask: Mask,
    access: Access,
    witness: Option<Witness<'v, 'a>>,
}

impl<'v, 'a> Cells<'v, 'a> {
    /// # Safety
    ///
    /// For each lane in `mask`, `at` must be aligned for `access`, and have its size in a `Bytes`
    /// that lives for `'v`.
    #[inline(always)]
    pub(super) unsafe fn new(
        at: [*mut u8; LANES],
        mask: Mask,
        access: Access,
        witness: Option<Witness<'v, 'a>>,
    ) -> Self {
        Self { at, mask, access, witness }
    }

    /// Calls `visit` for each lane with the address of its `element`th `T`, which is aligned and in
    /// bounds. `visit` gives the bits that it wrote.
    #[inline(always)]
    fn each<T>(&self, element: usize, mut visit: impl FnMut(usize, *mut u8) -> u64) {
        assert!((element + 1) * size_of::<T>() <= self.access.size as usize);
        let at = |lane: usize| self.at[lane].wrapping_add(element * size_of::<T>());
        match &self.witness {
            None if self.mask == Mask::MAX => {
                for lane in 0..LANES {
                    visit(lane, at(lane));
                }
            }
            None => {
                for lane in lanes(self.mask) {
                    visit(lane, at(lane));
                }
            }
            Some((notes, regions)) => {
                let access = Access { size: size_of::<T>() as u32, ..self.access };
                for (lane, &region) in lanes(self.mask).zip(regions) {
                    let (host, value) = (at(lane), visit(lane, at(lane)));
                    notes.borrow_mut().push(Note::Access(Touch {
                        lane,
                        element,
                        access,
                        region,
                        host,
                        value,
                    }));
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn load<T: Word>(&self, element: usize, to: &mut Row) {
        self.each::<T>(element, |lane, at| {
            // SAFETY: `each` gives checked addresses.
            to[lane] = unsafe { T::load(at) }.to_register();
            0
        });
    }

    #[inline(always)]
    pub(crate) fn store<T: Word>(&self, element: usize, from: &Row) {
        self.each::<T>(element, |lane, at| {
            // SAFETY: as in `load`.
            unsafe { T::from_register(from[lane]).store(at) };
            from[lane]
        });
    }

    /// Replaces each lane's value by `new(lane, old)` atomically, and gives the old values.
    #[inline(always)]
    pub(crate) fn update<T: Word>(&self, is_contended: bool, new: impl Fn(usize, T) -> T) -> Row {
        let mut old = [0; LANES];
        self.each::<T>(0, |lane, at| {
            // SAFETY: as in `load`.
            let before = unsafe {
                if is_contended {
                    T::update(at, |value| new(lane, value))
                } else {
                    let before = T::load(at);
                    new(lane, before).store(at);
                    before
                }
            };
            old[lane] = before.to_register();
            0
        });
        old
    }
}
