//! The shadow cells of one region for one kind of access. Pages are allocated on first use.

use std::ops::Range;

use super::log::Cell;
use crate::lanes::LANES;

const PAGE: usize = 256;

type Cells = Box<[Cell; PAGE]>;

enum Page {
    /// The compact form, used while only full warps touch aligned runs of 32 elements. It holds the
    /// record of each run, or 0.
    Runs([u32; PAGE / LANES]),
    Cells(Cells),
}

/// A summary of 32 consecutive cells.
pub(super) enum Run {
    Empty,
    /// Cell `i` holds lane `i` of this record.
    Warp(u32),
    Mixed,
}

impl Run {
    #[inline(always)]
    fn of(cell: impl Fn(usize) -> Cell) -> Self {
        let (record, mut any, mut strays) = (cell(0).record(), 0, 0);
        for lane in 0..LANES {
            any |= cell(lane).0;
            strays |= cell(lane).0 ^ Cell::single(record, lane).0;
        }
        match (any, strays) {
            (0, _) => Self::Empty,
            (_, 0) if !cell(0).is_list() => Self::Warp(record),
            _ => Self::Mixed,
        }
    }
}

#[derive(Default)]
pub(super) struct Layer {
    pages: Vec<Option<Box<Page>>>,
    /// The indices of the allocated pages.
    used: Vec<usize>,
}

impl Page {
    #[inline(always)]
    fn get(&self, index: usize) -> Cell {
        match self {
            Self::Cells(cells) => cells[index % PAGE],
            Self::Runs(records) => match records[index % PAGE / LANES] {
                0 => Cell::EMPTY,
                record => Cell::single(record, index % LANES),
            },
        }
    }

    #[inline(always)]
    fn cells_mut(&mut self) -> &mut Cells {
        if let Self::Runs(_) = self {
            self.spell_out();
        }
        let Self::Cells(cells) = self else { unreachable!("the page was just expanded") };
        cells
    }

    /// Expands the compact form to one cell for each element.
    #[cold]
    fn spell_out(&mut self) {
        *self = Self::Cells(Box::new(std::array::from_fn(|index| self.get(index))));
    }
}

impl Layer {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.used.is_empty()
    }

    #[inline(always)]
    fn page(&self, index: usize) -> Option<&Page> {
        self.pages.get(index / PAGE)?.as_deref()
    }

    #[inline(always)]
    fn page_mut(&mut self, index: usize) -> &mut Page {
        if self.page(index).is_none() {
            self.add_page(index / PAGE);
        }
        self.pages[index / PAGE].as_mut().expect("the page was just allocated")
    }

    #[cold]
    fn add_page(&mut self, number: usize) {
        self.pages.resize_with(self.pages.len().max(number + 1), || None);
        self.pages[number] = Some(Box::new(Page::Runs([0; _])));
        self.used.push(number);
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Cell {
        self.page(index).map_or(Cell::EMPTY, |page| page.get(index))
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, index: usize) -> &mut Cell {
        &mut self.page_mut(index).cells_mut()[index % PAGE]
    }

    #[inline]
    pub(super) fn run(&self, first: usize) -> Run {
        match self.page(first) {
            Some(Page::Runs(records)) if first.is_multiple_of(LANES) => {
                let record = records[first % PAGE / LANES];
                if record == 0 { Run::Empty } else { Run::Warp(record) }
            }
            None if first % PAGE + LANES <= PAGE => Run::Empty,
            Some(Page::Cells(cells)) if first % PAGE + LANES <= PAGE => {
                Run::of(|lane| cells[first % PAGE + lane])
            }
            _ => Run::of(|lane| self.get(first + lane)),
        }
    }

    #[inline]
    pub(super) fn set_run(&mut self, first: usize, record: u32) {
        let page = self.page_mut(first);
        if let Page::Runs(records) = page
            && first.is_multiple_of(LANES)
        {
            records[first % PAGE / LANES] = record;
            return;
        }
        if let Some(cells) = page.cells_mut()[first % PAGE..].first_chunk_mut::<LANES>() {
            for (lane, cell) in cells.iter_mut().enumerate() {
                *cell = Cell::single(record, lane);
            }
            return;
        }
        for lane in 0..LANES {
            *self.get_mut(first + lane) = Cell::single(record, lane);
        }
    }

    /// Empties all cells. The pages stay allocated, since the next block will need the same ones.
    pub(super) fn clear(&mut self) {
        for &number in &self.used {
            match self.pages[number].as_deref_mut() {
                Some(Page::Cells(cells)) => cells.fill(Cell::EMPTY),
                Some(Page::Runs(records)) => records.fill(0),
                None => {}
            }
        }
    }

    /// Yields the allocated pages in order, each with the index of its first cell.
    fn pages(&self) -> impl Iterator<Item = (usize, &Page)> {
        self.pages
            .iter()
            .enumerate()
            .filter_map(|(number, page)| Some((number * PAGE, page.as_deref()?)))
    }

    /// Returns a copy in which each cell is split into `1 << by` equal cells.
    pub(super) fn divided(&self, by: u32) -> Self {
        let mut finer = Self::default();
        for index in self.ranges().into_iter().flatten() {
            for part in index << by..(index + 1) << by {
                *finer.get_mut(part) = self.get(index);
            }
        }
        finer
    }

    /// Maps every stored cell through `new`, and returns their number. A compact run counts as one.
    pub(super) fn replace_cells(&mut self, new: &mut impl FnMut(usize, Cell) -> Cell) -> usize {
        let mut count = 0;
        for (number, page) in self.pages.iter_mut().enumerate() {
            let indices = number * PAGE..;
            match page.as_deref_mut() {
                Some(Page::Cells(cells)) => {
                    count += cells.len();
                    for (cell, index) in cells.iter_mut().zip(indices) {
                        *cell = new(index, *cell);
                    }
                }
                Some(Page::Runs(records)) => {
                    count += records.len();
                    for (record, index) in records.iter_mut().zip(indices.step_by(LANES)) {
                        *record = new(index, Cell::single(*record, 0)).record();
                    }
                }
                None => {}
            }
        }
        count
    }

    /// The indices of the cells that are not empty, in order.
    pub(super) fn ranges(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::<Range<usize>>::new();
        for (first, page) in self.pages() {
            let step = match page {
                Page::Runs(_) => LANES,
                Page::Cells(cells)
                    if !cells.iter().fold(false, |any, &own| any | (own == Cell::EMPTY)) =>
                {
                    PAGE
                }
                Page::Cells(_) => 1,
            };
            for index in
                (first..first + PAGE).step_by(step).filter(|&index| page.get(index) != Cell::EMPTY)
            {
                match ranges.last_mut() {
                    Some(last) if last.end == index => last.end += step,
                    _ => ranges.push(index..index + step),
                }
            }
        }
        ranges
    }
}
