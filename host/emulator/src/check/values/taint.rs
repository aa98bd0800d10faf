//! Which lanes of a register are undefined, and why.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use crate::fault::{Blame, Cause, Trap};
use crate::lanes::{Mask, first_lane, has_lane};
use crate::machine::Site;
use crate::program::{Origin, Register, Step};

/// The instruction that produced an undefined value, and the first lane in which it did so.
pub(super) struct Source {
    blame: Blame,
    lane: usize,
    cause: Cause,
}

/// The lanes in which a value is undefined, and why.
#[derive(Clone, Default)]
pub(super) struct Taint {
    pub(super) lanes: Mask,
    /// The lanes in which the value may be padding and has only been copied, so it may be stored.
    /// For a predicate, the lanes in which it only says whether a float is finite.
    pub(super) quiet: Mask,
    /// `None` for a register that was never set, until something is computed from it.
    pub(super) source: Option<Rc<Source>>,
}

impl Taint {
    /// Creates a taint that originates at `step`. `cause` is called with the first of `lanes`.
    #[inline]
    pub(super) fn new<'l>(
        lanes: Mask,
        site: &Site<'_, 'l>,
        step: &'l Step,
        cause: impl FnOnce(usize) -> Cause,
    ) -> Self {
        let source = || {
            let lane = first_lane(lanes);
            Rc::new(Source { blame: site.blame(step), lane, cause: cause(lane) })
        };
        Self { lanes, quiet: 0, source: (lanes != 0).then(source) }
    }

    pub(super) fn unset(lanes: Mask) -> Self {
        Self { lanes, quiet: lanes, source: None }
    }

    pub(super) fn only(&self, lanes: Mask) -> Self {
        if self.lanes & lanes == 0 {
            return Self::default();
        }
        Self { lanes: self.lanes & lanes, quiet: self.quiet & lanes, source: self.source.clone() }
    }

    /// Returns the taint without its `quiet` lanes, in which the value may be padding.
    pub(super) fn loud(&self) -> Self {
        self.only(!self.quiet)
    }

    pub(super) fn or(self, other: Self) -> Self {
        let (lanes, loud) =
            (self.lanes | other.lanes, self.lanes & !self.quiet | other.lanes & !other.quiet);
        let keeps_own =
            other.lanes == 0 || self.lanes & !self.quiet != 0 || self.lanes != 0 && loud == 0;
        Self {
            lanes,
            quiet: lanes & !loud,
            source: if keeps_own { self.source } else { other.source },
        }
    }

    /// Returns the taint of a result that `step` computes from this value. It is never `quiet`.
    pub(super) fn computed<'l>(self, site: &Site<'_, 'l>, step: &'l Step) -> Self {
        match self.source {
            Some(_) => Self { quiet: 0, ..self },
            None => Self::new(self.lanes, site, step, |_| Cause::UnsetRegister),
        }
    }

    pub(super) fn is_from(&self, test: impl Fn(&Cause) -> bool) -> bool {
        test(self.source.as_ref().map_or(&Cause::UnsetRegister, |source| &source.cause))
    }

    pub(super) fn is_not_finite(&self) -> bool {
        self.is_from(|cause| matches!(cause, Cause::Nan | Cause::Infinity))
    }

    /// Whether the value is an infinity that arose on the source line of `step`.
    pub(super) fn is_infinity_of<'l>(&self, site: &Site<'_, 'l>, step: &'l Step) -> bool {
        let line = |origin: &Origin| {
            origin.source.as_ref().map(|(file, line, _)| (Arc::as_ptr(file), *line))
        };
        let is_it = |source: &Rc<Source>| {
            matches!(source.cause, Cause::Infinity)
                && line(&source.blame.origin) == line(site.nearest_line(step))
        };
        self.source.as_ref().is_some_and(is_it)
    }

    /// Whether the value is merely uninitialised, which memory can represent as unwritten bytes.
    pub(super) fn is_uninitialised(&self) -> bool {
        self.is_from(|cause| matches!(cause, Cause::Unwritten { .. } | Cause::UnsetRegister))
    }

    /// Reports a fault if any lane is undefined. Called where `step` uses the value.
    pub(super) fn refuse<'l>(&self, site: &Site<'_, 'l>, step: &'l Step) -> Result<(), Box<Trap>> {
        if self.lanes == 0 {
            return Ok(());
        }
        let Some(source) = &self.source else {
            return Err(Cause::UnsetRegister.in_lane(first_lane(self.lanes)));
        };
        let cause = Cause::Undefined {
            source: Box::new(source.cause.clone()),
            usage: Box::new(site.blame(step).origin),
        };
        Err(Box::new(Trap { lane: source.lane, cause, blame: Some(source.blame.clone()) }))
    }

    /// Returns the taint after a shuffle in which each lane reads from lane `from(lane)`.
    pub(super) fn moved(&self, from: impl Fn(usize) -> usize) -> Self {
        let moved = |mask| crate::lanes::mask_where(|lane| has_lane(mask, from(lane)));
        Self { lanes: moved(self.lanes), quiet: moved(self.quiet), source: self.source.clone() }
    }
}

/// The taint of each register of a warp, or of each byte of its stacks. The vector grows on demand,
/// and entries past its end are defined.
#[derive(Default)]
pub(super) struct Taints {
    all: Vec<Taint>,
    /// The first register of the running function.
    pub(super) first: usize,
}

impl Taints {
    pub(super) fn clear(&mut self) {
        self.all.clear();
    }

    /// Returns the lanes in which any of `registers` is undefined.
    #[inline(always)]
    pub(super) fn lanes_of(&self, registers: &[Register]) -> Mask {
        registers
            .iter()
            .filter_map(|register| self.all.get(self.first + register.index()))
            .fold(0, |lanes, taint| lanes | taint.lanes)
    }

    pub(super) fn of(&self, register: Register, lanes: Mask) -> Taint {
        self.at(self.first + register.index(), lanes)
    }

    pub(super) fn at(&self, index: usize, lanes: Mask) -> Taint {
        self.all.get(index).map(|taint| taint.only(lanes)).unwrap_or_default()
    }

    pub(super) fn of_any(&self, registers: &[Register], lanes: Mask) -> Taint {
        registers.iter().fold(Taint::default(), |all, &register| all.or(self.of(register, lanes)))
    }

    pub(super) fn set(&mut self, register: Register, taint: &Taint, lanes: Mask) {
        self.set_at(self.first + register.index(), taint, lanes);
    }

    pub(super) fn set_at(&mut self, index: usize, taint: &Taint, lanes: Mask) {
        if taint.lanes & lanes != 0 && index >= self.all.len() {
            self.all.resize(index + 1, Taint::default());
        }
        if let Some(old) = self.all.get_mut(index) {
            *old = taint.only(lanes).or(old.only(!lanes));
        }
    }

    /// Makes a run of registers undefined, as they are when their function starts.
    pub(super) fn unset(&mut self, registers: Range<usize>, lanes: Mask) {
        let (start, end) = (self.first + registers.start, self.first + registers.end);
        self.all.resize_with(self.all.len().max(end), Taint::default);
        for old in &mut self.all[start..end] {
            let new = Taint::unset(lanes);
            *old = if old.lanes & !lanes == 0 { new } else { new.or(old.only(!lanes)) };
        }
    }

    #[inline]
    pub(super) fn define_at(&mut self, indices: Range<usize>, lanes: Mask) {
        for taint in self.all.iter_mut().take(indices.end).skip(indices.start) {
            taint.lanes &= !lanes;
            taint.quiet &= !lanes;
        }
    }

    #[inline(always)]
    pub(super) fn define(&mut self, registers: &[Register], lanes: Mask) {
        for register in registers {
            if let Some(taint) = self.all.get_mut(self.first + register.index()) {
                taint.lanes &= !lanes;
                taint.quiet &= !lanes;
            }
        }
    }
}
