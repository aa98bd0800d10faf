//! Shadow memory: a cell for each element of a region and each kind of access.

use std::ops::Range;

use super::kind::{CONFLICTING, Kind};
use super::layer::Layer;
use super::log::Cell;
use crate::lanes::lanes;

/// An element is as wide as the narrowest access so far, but at most `1 << WIDEST` bytes.
const WIDEST: u32 = 4;

pub(super) struct Shadow {
    /// An element is `1 << shift` bytes wide.
    pub(super) shift: u32,
    layers: [Layer; Kind::ALL.len()],
    /// A bit for each kind whose layer may be non-empty.
    kinds: u32,
    /// The source of each asynchronous copy in flight. These cells hold a hash of the address.
    pub(super) sources: Layer,
}

impl Default for Shadow {
    fn default() -> Self {
        Self { shift: WIDEST, layers: Default::default(), kinds: 0, sources: Layer::default() }
    }
}

impl Shadow {
    #[inline(always)]
    pub(super) fn layer(&self, kind: Kind) -> &Layer {
        &self.layers[kind as usize]
    }

    #[inline(always)]
    pub(super) fn layer_mut(&mut self, kind: Kind) -> &mut Layer {
        self.kinds |= 1 << kind as usize;
        &mut self.layers[kind as usize]
    }

    /// Yields the other kinds that may be recorded here and that can race with `kind`.
    #[inline(always)]
    pub(super) fn conflicting(&self, kind: Kind) -> impl Iterator<Item = Kind> + use<> {
        lanes(self.kinds & CONFLICTING[kind as usize])
            .map(|index| Kind::ALL[index % Kind::ALL.len()])
    }

    /// Splits the elements, if necessary, so that they are no wider than `size` bytes.
    #[inline]
    pub(super) fn fit(&mut self, size: u8) {
        if let Some(by @ 1..) = self.shift.checked_sub(size.ilog2()) {
            for layer in self.layers.iter_mut().chain([&mut self.sources]) {
                *layer = layer.divided(by);
            }
            self.shift -= by;
        }
    }

    /// Forgets every kind of access but those that are `kept`.
    pub(super) fn clear(&mut self, kept: &[Kind]) {
        let kept: u32 = kept.iter().map(|&kind| 1 << kind as usize).sum();
        lanes(self.kinds & !kept).for_each(|index| self.layers[index].clear());
        self.kinds &= kept;
    }

    /// Maps every stored cell through `new`, and returns their number.
    pub(super) fn replace_cells(
        &mut self,
        new: &mut impl FnMut(Kind, usize, Cell) -> Cell,
    ) -> usize {
        let layers = self.layers.iter_mut().zip(Kind::ALL);
        layers
            .map(|(layer, kind)| layer.replace_cells(&mut |index, cell| new(kind, index, cell)))
            .sum()
    }

    /// Returns the byte ranges that have had an access of this kind, in ascending order.
    pub(super) fn ranges(&self, kind: Kind) -> Vec<Range<usize>> {
        let mut ranges = self.layer(kind).ranges();
        for range in &mut ranges {
            *range = range.start << self.shift..range.end << self.shift;
        }
        ranges
    }
}
