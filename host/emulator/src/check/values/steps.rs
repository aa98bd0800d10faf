//! How each instruction passes undefined values from its operands to its results.

use std::ops::Range;

use zigkernel_ptx::Type;

use super::floats::{any_unusual, unusual};
use super::matrix;
use super::state::{Running, Values, Warp};
use super::taint::{Taint, Taints};
use crate::fault::{Cause, Trap};
use crate::lanes::{ALL, Mask, mask_where};
use crate::machine::{Registers, Site};
use crate::program::{Action, Block, Exit, ExitKind, Factor, Meeting, Rule, Step};

/// An instruction that some lanes are about to run.
#[derive(Clone, Copy)]
struct Instruction<'a, 'l> {
    site: &'a Site<'a, 'l>,
    step: &'l Step,
    registers: &'a Registers<'a>,
    mask: Mask,
}

impl<'l> Values<'l> {
    /// Fast path for a basic block whose inputs are all defined: marks its outputs as defined
    /// without following each step. Returns whether it applies.
    pub(in crate::check) fn follow_at_once(&mut self, site: &Site<'_, 'l>, block: &Block) -> bool {
        let (Warp { taints, accumulators, .. }, flow) =
            (&mut self.warps[site.seat()][site.warp()], &block.flow);
        taints.first = site.first_register();
        self.running.has_loaded_undefined = false;
        let applies = flow.is_plain
            && !self.checks_nan
            && taints.lanes_of(&flow.inputs) & site.lanes() == 0
            && accumulators.skip(site, flow);
        if applies {
            taints.define(&flow.outputs, site.lanes());
        }
        applies
    }

    pub(in crate::check) fn has_loaded_undefined(&self) -> bool {
        self.running.has_loaded_undefined
    }

    pub(in crate::check) fn follow(
        &mut self,
        site: &Site<'_, 'l>,
        block: &'l Block,
        steps: Range<usize>,
        registers: &Registers<'_>,
    ) -> Result<(), Box<Trap>> {
        let (warp, running) = (&mut self.warps[site.seat()][site.warp()], &mut self.running);
        warp.taints.first = site.first_register();
        for index in steps {
            if let Some(floats) = running.floats.take() {
                taint_new_floats(floats, &mut warp.taints, site, registers);
            }
            let exit = block.exit.as_ref().filter(|_| index == block.steps.len());
            let Some(step) = block.steps.get(index).or(exit.map(|exit| &exit.step)) else { break };
            if let Some(guard) = step.guard
                && warp.taints.lanes_of(&[guard.register]) & site.lanes() != 0
            {
                warp.taints.of(guard.register, site.lanes()).refuse(site, step)?;
            }
            let instruction = Instruction {
                site,
                step,
                registers,
                mask: registers.passing(step.guard, site.lanes()),
            };
            match exit {
                _ if instruction.mask == 0 => {}
                Some(exit) => {
                    warp.accumulators.follow(site, step, None)?;
                    instruction.leave(exit, warp)?;
                }
                None => {
                    let mut product = None;
                    if let Rule::Matrix = step.flow.rule {
                        let op = block.ops.iter().rfind(|op| op.step as usize == index);
                        running.matrix = op.map(|op| (&op.action, 0));
                        if let Some((Action::StartProduct(started), _)) = running.matrix {
                            product = Some(&**started);
                        }
                    }
                    warp.accumulators.follow(site, step, product)?;
                    instruction.pass_on(&mut warp.taints, running, self.checks_init)?;
                    if self.checks_nan {
                        instruction.note_floats(running);
                    }
                }
            }
        }
        Ok(())
    }
}

impl<'l> Instruction<'_, 'l> {
    #[inline(always)]
    fn pass_on(
        &self,
        taints: &mut Taints,
        running: &Running<'l>,
        checks_init: bool,
    ) -> Result<(), Box<Trap>> {
        let flow = &self.step.flow;
        let is_defined =
            (taints.lanes_of(&flow.reads) | taints.lanes_of(&flow.addresses)) & self.mask == 0;
        if is_defined {
            taints.define(&flow.writes, self.mask);
        } else {
            self.pass_on_undefined(taints, running)?;
        }
        if let Rule::Divide(divisor, bits) = flow.rule
            && checks_init
        {
            let (low, high) = (
                self.registers[divisor].half(false),
                if bits > 32 { self.registers[divisor].half(true) } else { [0; _] },
            );
            let by_zero =
                self.mask & mask_where(|lane| low[lane] << (32 - bits.min(32)) | high[lane] == 0);
            add(
                taints,
                self.step,
                Taint::new(by_zero, self.site, self.step, |_| Cause::DivisionByZero),
            );
        }
        Ok(())
    }

    #[inline(never)]
    fn pass_on_undefined(
        &self,
        taints: &mut Taints,
        running: &Running<'l>,
    ) -> Result<(), Box<Trap>> {
        let Self { site, step, registers, mask } = *self;
        taints.of_any(&step.flow.addresses, mask).refuse(site, step)?;
        let operands = taints.of_any(&step.flow.reads, mask);
        let result = match (&step.flow.rule, running.matrix) {
            // An infinity is harmless if the line that made it compares it or converts it to an
            // integer, since the result is an ordinary value.
            (Rule::Measure | Rule::Classify, _) if operands.is_infinity_of(site, step) => {
                Taint::default()
            }
            (Rule::Classify, _) if operands.is_not_finite() => {
                Taint { quiet: operands.lanes, ..operands }
            }
            (Rule::Arithmetic | Rule::Measure | Rule::Classify | Rule::Divide(..), _) => {
                operands.computed(site, step)
            }
            (Rule::Move, _) => operands,
            // Padding that is merged with other bits is no longer tracked.
            (Rule::Merge, _) => operands.loud(),
            (&Rule::Select([first, second, condition]), _) => {
                let truth = registers[condition].truth();
                let chosen = taints.of(first, mask & truth).or(taints.of(second, mask & !truth));
                // A math library lets a result overflow, and then selects the right NaN or infinity
                // in its place. The replacement must stay tainted.
                let replaced = operands.is_not_finite().then(|| {
                    let not_finite = |register| {
                        [Type::F32, Type::F64].map(|ty| unusual(registers, register, ty))
                    };
                    let ([a, b], [c, d]) = (not_finite(first), not_finite(second));
                    let lanes = operands.lanes & (truth & (a.0 | b.0) | !truth & (c.0 | d.0));
                    let nan = truth & (a.1 | b.1) | !truth & (c.1 | d.1);
                    let is_same_kind =
                        operands.is_from(|cause| matches!(cause, Cause::Nan) == (lanes & nan != 0));
                    if is_same_kind {
                        operands.only(lanes).computed(site, step)
                    } else {
                        Taint::new(lanes, site, step, |lane| not_finite_in(nan, lane))
                    }
                });
                // In `if (isNan(x)) 0 else x`, the condition does not count as a use of the NaN.
                let choice = taints.of(condition, mask);
                let choice = if choice.is_not_finite() { choice.loud() } else { choice };
                choice.computed(site, step).or(chosen).or(replaced.unwrap_or_default())
            }
            (&Rule::Decided(both, value), _) => {
                let deciding = both.map(|own| {
                    !taints.lanes_of(&[own])
                        & (registers[own].truth() ^ if value { 0 } else { ALL })
                });
                operands.only(!deciding[0] & !deciding[1]).computed(site, step)
            }
            (Rule::Update { .. } | Rule::Copy, _) => return operands.refuse(site, step),
            (Rule::Matrix, Some((Action::Multiply(product), _))) => {
                matrix::multiply(product, operands.computed(site, step), taints);
                return Ok(());
            }
            (Rule::Matrix, Some((Action::StartProduct(product), _))) => {
                let descriptors = [&product.a, &product.b]
                    .map(Factor::registers)
                    .into_iter()
                    .filter(|held| held.len() == 1);
                for steering in descriptors.chain([&[product.accumulates][..]]) {
                    taints.of_any(steering, mask).refuse(site, step)?;
                }
                let accumulates = registers[product.accumulates].truth() != 0;
                matrix::multiply_in_group(
                    product,
                    accumulates,
                    |taint| taint.computed(site, step),
                    taints,
                );
                return Ok(());
            }
            (Rule::Load { .. } | Rule::Store(_) | Rule::Matrix, _) => Taint::default(),
        };
        step.flow.writes.iter().for_each(|&register| taints.set(register, &result, mask));
        Ok(())
    }

    fn leave(&self, exit: &Exit, warp: &mut Warp<'l>) -> Result<(), Box<Trap>> {
        let (Self { site, step, mask, .. }, taints) = (*self, &mut warp.taints);
        let operands = match &exit.kind {
            ExitKind::Call(call) => taints.of(call.callee, mask),
            ExitKind::Collective(collective)
                if matches!(collective.meeting, Meeting::Shuffle(_)) =>
            {
                warp.offered = taints.of(collective.operands[0], mask).or(warp.offered.only(!mask));
                taints.of_any(&collective.operands[1..], mask)
            }
            // Every lane's result depends on every lane's operand.
            ExitKind::Collective(_) if taints.lanes_of(&step.flow.reads) & mask != 0 => {
                let result = Taint {
                    lanes: mask,
                    ..taints.of_any(&step.flow.reads, mask).computed(site, step)
                };
                step.flow.writes.iter().for_each(|&register| taints.set(register, &result, mask));
                return Ok(());
            }
            _ => taints.of_any(&step.flow.reads, mask),
        };
        taints.define(&step.flow.writes, mask);
        operands.refuse(site, step)
    }

    /// Notes which operands are finite, so that `taint_new_floats` can check the results before the
    /// next instruction runs.
    #[inline(always)]
    fn note_floats(&self, running: &mut Running<'l>) {
        let Some(floats) = &self.step.flow.floats else { return };
        let (mut not_finite, mut nan) =
            any_unusual(self.registers, floats.operands.iter().copied());
        if let Rule::Matrix = self.step.flow.rule {
            (not_finite, nan) =
                (if not_finite == 0 { 0 } else { ALL }, if nan == 0 { 0 } else { ALL });
        }
        running.floats = Some((self.step, self.mask & !nan, self.mask & !not_finite));
    }
}

#[inline(never)]
fn taint_new_floats<'l>(
    (step, numbers, finite): (&'l Step, Mask, Mask),
    taints: &mut Taints,
    site: &Site<'_, 'l>,
    registers: &Registers<'_>,
) {
    let Some(floats) = &step.flow.floats else { return };
    let (not_finite, nan) =
        any_unusual(registers, step.flow.writes.iter().map(|&register| (register, floats.result)));
    // As in a sigmoid, one expression may overflow on its way to a finite result.
    for &register in &step.flow.writes {
        if taints.lanes_of(&[register]) != 0 && taints.of(register, ALL).is_infinity_of(site, step)
        {
            taints.define(&[register], numbers & !not_finite);
        }
    }
    let cause = |lane| not_finite_in(nan, lane);
    add(taints, step, Taint::new(nan & numbers | not_finite & finite, site, step, cause));
}

/// Taints the results of `step` in more lanes. An earlier cause remains the one to report.
#[inline(always)]
fn add(taints: &mut Taints, step: &Step, taint: Taint) {
    if taint.lanes != 0 {
        for &register in &step.flow.writes {
            taints.set(register, &taints.of(register, ALL).or(taint.clone()), ALL);
        }
    }
}

fn not_finite_in(nan: Mask, lane: usize) -> Cause {
    if nan >> lane & 1 != 0 { Cause::Nan } else { Cause::Infinity }
}
