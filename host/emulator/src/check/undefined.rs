//! Follows undefined values to where they matter.
//!
//! Compilers load what they then discard, and correct kernels shuffle from lanes that have exited
//! and ignore the result. So getting such a value is no fault. Branching on it, making an address
//! of it or storing it is, and is reported where the value came from.

use std::rc::Rc;
use std::sync::Arc;

use super::Note;
use crate::fault::{Cause, Trap};
use crate::lanes::{LANES, Mask, first_lane, mask_where};
use crate::machine::Registers;
use crate::memory::{Effect, Sharing};
use crate::program::{Origin, Register, Source};

/// How an instruction's results depend on its operands.
#[derive(Clone, Default)]
pub(crate) struct Flow {
    pub(crate) reads: Vec<Register>,
    pub(crate) writes: Vec<Register>,
    /// Addresses and the guard.
    pub(crate) must_be_defined: Vec<Register>,
    pub(crate) rule: Rule,
}

#[derive(Clone, Default)]
pub(crate) enum Rule {
    /// Each result depends on every operand.
    #[default]
    All,
    /// Each result is an element in memory.
    Load,
    /// Each element in memory is one of these.
    Store(Vec<Source>),
    /// Every operand must be defined; so must the memory that it reads, unless it only exchanges.
    Strict { reads_memory: bool },
    /// The first or the second, by the third.
    Select([Source; 3]),
    /// `and` or `or`: a predicate that has this value decides alone.
    Decided([Source; 2], bool),
    /// Lanes mix their operands, so none is followed.
    Opaque,
}

/// The instruction that made undefined values, and why in each lane.
struct Culprit {
    origin: Arc<Origin>,
    causes: Vec<Trap>,
}

#[derive(Clone, Default)]
pub(crate) struct Taint {
    pub(crate) lanes: Mask,
    culprit: Option<Rc<Culprit>>,
}

/// What `Undefined` has against an instruction: the cause, and the instruction to blame.
pub(crate) type Verdict = Result<(), (Trap, Arc<Origin>)>;

/// By row of a warp's register file; empty while every value is defined.
#[derive(Default)]
pub(crate) struct Undefined(Vec<Taint>);

impl Taint {
    pub(crate) fn new(origin: &Arc<Origin>, causes: Vec<Trap>) -> Self {
        let lanes = causes.iter().fold(0, |lanes, trap| lanes | 1 << trap.lane);
        Self {
            lanes,
            culprit: (lanes != 0).then(|| Rc::new(Culprit { origin: Arc::clone(origin), causes })),
        }
    }

    pub(crate) fn only(&self, lanes: Mask) -> Self {
        Self { lanes: self.lanes & lanes, culprit: self.culprit.clone() }
    }

    pub(crate) fn moved_to(&self, lanes: Mask) -> Self {
        Self { lanes, culprit: self.culprit.clone() }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            lanes: self.lanes | other.lanes,
            culprit: if self.lanes != 0 { self.culprit } else { other.culprit },
        }
    }

    /// The value is about to matter, at `usage`.
    pub(crate) fn refuse(&self, usage: &Arc<Origin>) -> Verdict {
        let Some(culprit) = self.culprit.as_ref().filter(|_| self.lanes != 0) else {
            return Ok(());
        };
        let lane = first_lane(self.lanes);
        let trap =
            culprit.causes.iter().find(|trap| trap.lane == lane).unwrap_or(&culprit.causes[0]);
        let cause =
            Cause::Undefined { source: Box::new(trap.cause.clone()), usage: Arc::clone(usage) };
        Err((Trap { lane: trap.lane, cause }, Arc::clone(&culprit.origin)))
    }
}

impl Undefined {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// The registers of the call whose first row is `base`.
    pub(crate) fn of_frame(&mut self, base: usize) -> FrameTaints<'_> {
        FrameTaints { all: &mut self.0, base }
    }
}

pub(crate) struct FrameTaints<'a> {
    all: &'a mut Vec<Taint>,
    base: usize,
}

impl FrameTaints<'_> {
    pub(crate) fn any_of(&self, registers: &[Register], mask: Mask) -> Taint {
        let taints = registers.iter().filter_map(|register| self.all.get(self.base + register.0));
        taints.fold(Taint::default(), |all, taint| all.or(taint.only(mask)))
    }

    pub(crate) fn of(&self, source: &Source, mask: Mask) -> Taint {
        match source {
            Source::Register(register) => self.any_of(&[*register], mask),
            Source::Constant(_) => Taint::default(),
        }
    }

    pub(crate) fn set(&mut self, register: Register, taint: Taint, mask: Mask) {
        let row = self.base + register.0;
        if taint.lanes != 0 && row >= self.all.len() {
            self.all.resize(row + 1, Taint::default());
        }
        if let Some(old) = self.all.get_mut(row) {
            *old = taint.only(mask).or(old.only(!mask));
        }
    }

    /// What the operands pass on to the results. This must see the registers before the instruction.
    pub(crate) fn passed_on(&self, flow: &Flow, registers: &Registers<'_>, mask: Mask) -> Taint {
        let is_true = |source| mask_where(registers.read(source), |value| value & 1 != 0);
        match &flow.rule {
            Rule::All | Rule::Strict { .. } => self.any_of(&flow.reads, mask),
            Rule::Select([a, b, condition]) => self
                .of(condition, mask)
                .or(self.of(a, mask & is_true(condition)))
                .or(self.of(b, mask & !is_true(condition))),
            Rule::Decided(operands, value) => {
                let decides = |source| {
                    !self.of(source, mask).lanes
                        & if *value { is_true(source) } else { !is_true(source) }
                };
                self.any_of(&flow.reads, mask & !decides(&operands[0]) & !decides(&operands[1]))
            }
            Rule::Load | Rule::Store(_) | Rule::Opaque => Taint::default(),
        }
    }

    /// Accounts for an instruction that has run.
    pub(crate) fn follow(
        &mut self,
        flow: &Flow,
        passed_on: Taint,
        notes: &[Note<'_>],
        mask: Mask,
        origin: &Arc<Origin>,
    ) -> Verdict {
        let mut unwritten: Vec<Vec<Trap>> = flow.writes.iter().map(|_| Vec::new()).collect();
        let mut kept_private = [0 as Mask; LANES];
        for touch in notes
            .iter()
            .filter_map(|note| if let Note::Access(touch) = note { Some(touch) } else { None })
        {
            let (region, size) = (&touch.region, touch.access.size as usize);
            let reads = touch.access.effect != Effect::Write
                && !matches!(flow.rule, Rule::Strict { reads_memory: false });
            if reads && !region.is_written(touch.host, size) {
                let cause =
                    Cause::Unwritten { access: touch.access, place: region.place(touch.host) };
                match (&flow.rule, unwritten.get_mut(touch.element)) {
                    (Rule::Load, Some(causes)) => causes.push(Trap { lane: touch.lane, cause }),
                    _ => return Err((Trap { lane: touch.lane, cause }, Arc::clone(origin))),
                }
            }
            if touch.access.effect != Effect::Read {
                // Copies of structs move undefined fields about the stack, and stay undefined there.
                let is_defined = match &flow.rule {
                    Rule::Store(values) if region.sharing() == Sharing::None => {
                        kept_private[touch.element] |= 1 << touch.lane;
                        self.of(&values[touch.element], 1 << touch.lane).lanes == 0
                    }
                    _ => true,
                };
                region.mark_written(touch.host, size, is_defined);
            }
        }

        match &flow.rule {
            Rule::Store(values) => {
                return values.iter().zip(kept_private).try_for_each(|(value, private)| {
                    self.of(value, mask & !private).refuse(origin)
                });
            }
            Rule::Strict { .. } => passed_on.refuse(origin)?,
            _ => {}
        }
        for (&register, causes) in flow.writes.iter().zip(unwritten) {
            self.set(register, Taint::new(origin, causes).or(passed_on.clone()), mask);
        }
        Ok(())
    }
}
