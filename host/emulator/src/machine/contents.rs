//! The value of one register in all lanes of a warp.
//!
//! Most indices and addresses are uniform, or rise by a constant stride from lane to lane. Such an
//! affine value is stored as a [`Line`]: arithmetic on it takes one step instead of 32, and
//! checking its two ends bounds-checks a whole access. The 32 separate values (the row) are
//! materialised, or "spelt", only on demand.

use crate::lanes::{
    ALL, LANES, Mask, Row, Words, choose, first_lane, has_lane, mask_where, ones_if, words,
};
use crate::memory::{Octets, Pattern, Spread};
use crate::simd::widest;

/// A value that is affine in the lane index: `first + step × lane`, wrapping.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Line {
    pub(super) first: u64,
    pub(super) step: u64,
}

impl Line {
    #[inline(always)]
    pub(super) fn flat(value: u64) -> Self {
        Self { first: value, step: 0 }
    }

    #[inline(always)]
    pub(super) fn at(self, lane: usize) -> u64 {
        self.first.wrapping_add(self.step.wrapping_mul(lane as u64))
    }

    #[inline(always)]
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            first: self.first.wrapping_add(other.first),
            step: self.step.wrapping_add(other.step),
        }
    }

    #[inline(always)]
    pub(super) fn scaled(self, factor: u64) -> Self {
        Self { first: self.first.wrapping_mul(factor), step: self.step.wrapping_mul(factor) }
    }

    /// Returns the product, which is a line only if one factor is uniform.
    #[inline(always)]
    pub(super) fn times(self, other: Self) -> Option<Self> {
        match (self.step, other.step) {
            (_, 0) => Some(self.scaled(other.first)),
            (0, _) => Some(other.scaled(self.first)),
            _ => None,
        }
    }

    /// Extends the low 32 bits to 64. Returns `None` if they wrap between two lanes, because the
    /// result is then not a line.
    #[inline(always)]
    pub(super) fn extended(self, is_signed: bool) -> Option<Self> {
        let extend = |bits: u64| if is_signed { bits as i32 as u64 } else { (bits as u32).into() };
        let line = Self { first: extend(self.first), step: self.step as i32 as u64 };
        (extend(line.at(LANES - 1)) == line.at(LANES - 1)).then_some(line)
    }
}

#[derive(Clone, Copy)]
enum Form {
    Line(Line),
    /// A predicate, as the mask of lanes in which it is true.
    Lanes(Mask),
    /// A row that has been used as addresses, with the cached span that contains them all.
    Within(Span),
    /// Like `Within`, and the addresses in each group of eight lanes rise by the given stride.
    Octets(Span, u8),
    Row,
}

#[derive(Clone, Copy)]
struct Span {
    lowest: u64,
    width: u32,
    bits: u32,
}

/// A compact description of each lane's offset from lane 0. The profiler uses it as a cache key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outline {
    Line { step: u64 },
    Octets { step: u8, distances: [u32; 3] },
}

/// Which 32-bit halves of `row` have been materialised from `form`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelt {
    Nothing,
    Low,
    Both,
}

#[derive(Clone)]
#[repr(C)]
pub(crate) struct Contents {
    form: Form,
    spelt: Spelt,
    row: Row,
}

impl Default for Contents {
    fn default() -> Self {
        Self { form: Form::Line(Line::flat(0)), spelt: Spelt::Both, row: Row::default() }
    }
}

impl Contents {
    /// Builds the contents from each lane's value, as a line if the values are affine.
    pub(crate) fn from_fn(value: impl Fn(usize) -> u64) -> Self {
        let (row, line) =
            (Row::from_fn(&value), Line { first: value(0), step: value(1).wrapping_sub(value(0)) });
        let is_line = (0..LANES).all(|lane| row.get(lane) == line.at(lane));
        Self { form: if is_line { Form::Line(line) } else { Form::Row }, spelt: Spelt::Both, row }
    }

    #[inline(always)]
    pub(super) fn line(&self) -> Option<Line> {
        if let Form::Line(line) = self.form { Some(line) } else { None }
    }

    #[inline(always)]
    pub(crate) fn outline(&self) -> Option<Outline> {
        let distance = |lane: usize| self.row.low[lane].wrapping_sub(self.row.low[0]);
        match self.form {
            Form::Line(line) => Some(Outline::Line { step: line.step }),
            Form::Octets(_, step) => {
                Some(Outline::Octets { step, distances: [8, 16, 24].map(distance) })
            }
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn lane(&self, lane: usize) -> u64 {
        match self.form {
            Form::Line(line) => line.at(lane),
            Form::Lanes(mask) => has_lane(mask, lane).into(),
            _ => self.row.get(lane),
        }
    }

    /// Returns the low or high 32 bits of each lane.
    #[inline]
    pub(crate) fn half(&self, is_high: bool) -> Words {
        match self.form {
            Form::Row | Form::Within(_) | Form::Octets(..) => {
                if is_high {
                    self.row.high
                } else {
                    self.row.low
                }
            }
            Form::Line(Line { first, step: 0 }) => {
                [(first >> (32 * u32::from(is_high))) as u32; LANES]
            }
            _ => words(|lane| (self.lane(lane) >> (32 * u32::from(is_high))) as u32),
        }
    }

    /// Reads the register as a predicate, and returns the lanes in which it is true.
    #[inline(always)]
    pub(crate) fn truth(&self) -> Mask {
        match self.form {
            Form::Lanes(mask) => mask,
            _ => {
                std::hint::cold_path();
                self.truth_of_bits()
            }
        }
    }

    #[inline(never)]
    fn truth_of_bits(&self) -> Mask {
        match self.form {
            Form::Line(line) => {
                ones_if(line.first & 1 != 0) ^ ones_if(line.step & 1 != 0) & 0xaaaa_aaaa
            }
            _ => mask_where(|lane| self.row.low[lane] & 1 != 0),
        }
    }

    /// Materialises the low half of `row`.
    #[inline(always)]
    pub(super) fn spell_low(&mut self) {
        if self.spelt == Spelt::Nothing {
            std::hint::cold_path();
            self.spell_low_anew();
        }
    }

    #[inline(never)]
    fn spell_low_anew(&mut self) {
        widest(
            #[inline(always)]
            || {
                self.row.low = match self.form {
                    Form::Line(Line { first, step }) => words(|lane| {
                        (first as u32).wrapping_add((step as u32).wrapping_mul(lane as u32))
                    }),
                    _ => choose(self.truth(), &[1; LANES], &[0; LANES]),
                };
            },
        );
        self.spelt = Spelt::Low;
    }

    /// Materialises both halves of `row`.
    #[inline(always)]
    pub(super) fn spell(&mut self) {
        if self.spelt != Spelt::Both {
            self.spell_both();
        }
    }

    #[inline(never)]
    fn spell_both(&mut self) {
        self.spell_low();
        if let Form::Line(line) = self.form {
            let high = |lane| (line.at(lane) >> 32) as u32;
            let is_level = line.step >> 32 == 0 && high(0) == high(LANES - 1);
            self.row.high = if is_level { [high(0); LANES] } else { words(high) };
        }
        self.spelt = Spelt::Both;
    }

    /// Returns the row, of which only the halves that have been materialised are valid.
    #[inline(always)]
    pub(super) fn row(&self) -> &Row {
        &self.row
    }

    #[inline(always)]
    pub(super) fn spelt_row(&mut self) -> &Row {
        self.spell();
        &self.row
    }

    /// Returns the row so that the caller can overwrite the lanes in `written`. Other lanes keep
    /// their values.
    #[inline(always)]
    pub(super) fn row_mut(&mut self, written: Mask) -> &mut Row {
        if written != ALL {
            self.spell();
        }
        (self.form, self.spelt) = (Form::Row, Spelt::Both);
        &mut self.row
    }

    #[inline(always)]
    pub(super) fn set_low(&mut self, values: &Words, written: Mask) {
        let row = self.row_mut(written);
        row.low = if written == ALL { *values } else { choose(written, values, &row.low) };
    }

    #[inline(always)]
    pub(super) fn set_row(&mut self, values: &Row, written: Mask) {
        self.set_low(&values.low, written);
        self.row.high = if written == ALL {
            values.high
        } else {
            choose(written, &values.high, &self.row.high)
        };
    }

    #[inline(always)]
    pub(super) fn set_line(&mut self, line: Line, written: Mask) {
        if written == ALL {
            (self.form, self.spelt) = (Form::Line(line), Spelt::Nothing);
        } else {
            self.blend_line(line, written);
        }
    }

    #[inline(never)]
    fn blend_line(&mut self, line: Line, written: Mask) {
        if self.line() != Some(line) {
            let mut new =
                Self { form: Form::Line(line), spelt: Spelt::Nothing, row: Row::default() };
            self.set_row(new.spelt_row(), written);
        }
    }

    #[inline(always)]
    pub(super) fn set_truth(&mut self, truth: Mask, written: Mask) {
        let kept = match self.form {
            _ if written == ALL => 0,
            Form::Lanes(old) => old & !written,
            // The other lanes may be in another function, where this register is not a predicate.
            _ => return self.blend_truth(truth, written),
        };
        (self.form, self.spelt) = (Form::Lanes(truth & written | kept), Spelt::Nothing);
    }

    #[inline(never)]
    fn blend_truth(&mut self, truth: Mask, written: Mask) {
        self.set_low(&choose(truth, &[1; LANES], &[0; LANES]), written);
    }

    /// Loads into the lanes in `written`. Memory is read for inactive lanes too, because all 32
    /// addresses have been checked.
    #[inline(always)]
    pub(super) fn load(&mut self, octets: &Octets<'_>, written: Mask) {
        if written == ALL {
            octets.load(&mut self.row_mut(ALL).low);
        } else {
            let mut values = [0; LANES];
            octets.load(&mut values);
            self.set_low(&values, written);
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, octets: &Octets<'_>, mask: Mask) {
        self.spell_low();
        octets.store(&self.row.low, mask);
    }

    /// Treats the lanes of `mask` as addresses, and returns the lowest and each lane's offset from
    /// it. Returns `None` if they are too far apart.
    #[inline(always)]
    pub(super) fn spread(&mut self, is_narrow: bool, mask: Mask) -> Option<(u64, Spread)> {
        let bits = if is_narrow { u32::MAX.into() } else { u64::MAX };
        let span = match self.form {
            Form::Line(line) if line.step & bits < Spread::LARGEST_STEP.into() => {
                return Some((
                    line.at(first_lane(mask)) & bits,
                    Spread::even(line.step as u32, mask),
                ));
            }
            Form::Within(span) | Form::Octets(span, _) if mask == ALL => span,
            _ => self.measure(is_narrow, mask)?,
        };
        let offsets = words(|lane| self.row.low[lane].wrapping_sub(span.lowest as u32));
        Some((
            span.lowest & bits,
            Spread { offsets, step: None, width: span.width, bits: span.bits },
        ))
    }

    /// Treats all 32 lanes as addresses, and returns the lowest and their pattern, if any.
    #[inline(always)]
    pub(super) fn pattern(&mut self, is_narrow: bool) -> Option<(u64, Pattern)> {
        let bits = if is_narrow { u32::MAX.into() } else { u64::MAX };
        match self.form {
            Form::Line(Line { first, step }) => {
                return Some((first & bits, Pattern::even(u8::try_from(step & bits).ok()?)));
            }
            Form::Row => self.find_octets(),
            _ => {}
        }
        let Form::Octets(Span { lowest, width, bits: offset_bits }, step) = self.form else {
            return None;
        };
        let start = |lane: usize| self.row.low[lane].wrapping_sub(lowest as u32);
        Some((
            lowest & bits,
            Pattern {
                starts: [start(0), start(8), start(16), start(24)],
                step: step.into(),
                width,
                bits: offset_bits,
            },
        ))
    }

    #[inline(always)]
    fn find_octets(&mut self) {
        let (low, mut strays) = (&self.row.low, 0);
        let step = low[1].wrapping_sub(low[0]);
        if step > 4 {
            return;
        }
        for lane in 0..LANES {
            strays |= low[lane] ^ low[lane / 8 * 8].wrapping_add(step * (lane % 8) as u32);
        }
        // The width test rejects a group of eight whose addresses wrap around.
        if strays == 0
            && let Some(span) = self.measure(false, ALL)
            && span.width < Spread::LARGEST_STEP
        {
            self.form = Form::Octets(span, step as u8);
        }
    }

    #[inline(always)]
    fn measure(&mut self, is_narrow: bool, mask: Mask) -> Option<Span> {
        self.spell();
        let (Row { low, high }, first) = (&self.row, first_lane(mask));
        let (mut least, mut most, mut differing, mut differing_high) = (u32::MAX, 0, 0, 0);
        for lane in 0..LANES {
            let is_active = if mask == ALL { u32::MAX } else { ones_if(has_lane(mask, lane)) };
            least = least.min(low[lane] | !is_active);
            most = most.max(low[lane] & is_active);
            differing |= (low[lane] ^ low[first]) & is_active;
            differing_high |= (high[lane] ^ high[first]) & is_active;
        }
        if differing_high != 0 && !is_narrow {
            return None;
        }
        // All offsets are zero below the lowest bit in which any two addresses differ.
        let bits = differing | differing.wrapping_neg();
        let span = Span {
            lowest: u64::from(high[first]) << 32 | u64::from(least),
            width: most - least,
            bits,
        };
        if mask == ALL && differing_high == 0 {
            self.form = Form::Within(span);
        }
        Some(span)
    }
}
