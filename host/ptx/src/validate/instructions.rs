//! Validates one instruction: its form, and the rules that a form cannot express.

use std::collections::HashMap;

use super::forms::{self, Form};
use super::names::Symbol;
use super::operands::{Checked, Operands, space_named};
use crate::arch::Arch;
use crate::availability::{introduction, introduction_of_name, version_on};
use crate::syntax::KNOWN_VERSION;
use crate::syntax::{Function, Operand, Variable, Version};
use crate::types::{Space, Type};

pub(super) struct Instructions<'m, 'a> {
    version: Version,
    arch: Arch,
    /// Caches the forms for each opcode and modifiers. A module repeats a few combinations many times.
    forms: HashMap<(&'a str, &'m [&'a str]), Vec<&'static Form>>,
}

impl<'m, 'a> Instructions<'m, 'a> {
    pub(super) fn new(version: Version, arch: Arch) -> Self {
        Self { version, arch, forms: HashMap::new() }
    }

    pub(super) fn check(&mut self, operands: Operands<'_, 'm, 'a>) -> Checked {
        let instruction = operands.instruction;
        if let Some(Operand::Name(name) | Operand::Not(name)) = instruction.guard
            && !operands.register(name).is_ok_and(|guard| guard.ty == Type::Pred)
        {
            return Err(format!("its guard `{name}` is not a declared predicate"));
        }
        for operand in &instruction.operands {
            declared(operand, operands).map_err(|problem| format!("it {problem}"))?;
            if let Operand::Name(name) | Operand::Component(name, _) = *operand
                && let Ok(Symbol::Special { .. }) = operands.symbol(name)
            {
                self.has_name(name)?;
            }
        }

        let key = (instruction.opcode, &instruction.modifiers[..]);
        if !self.forms.contains_key(&key) {
            self.is_available(operands)?;
            self.forms.insert(key, forms::fitting(key.0, key.1));
        }
        let mut outcome = Err("PTX has no such instruction".to_owned());
        for (index, form) in self.forms[&key].iter().enumerate() {
            let fit = form.operands.as_ref().map_or(Ok(()), |patterns| operands.fit(patterns));
            if fit.is_ok() || index == 0 {
                outcome = fit;
            }
        }
        match outcome {
            // Its forms are not all known here.
            Err(_) if self.version > KNOWN_VERSION => Ok(()),
            _ => outcome.and_then(|()| self.other_rules(operands)),
        }
    }

    /// For a special register, or a kernel's directive.
    pub(super) fn has_name(&self, name: &str) -> Checked {
        let (version, capability) = introduction_of_name(name);
        if version <= self.version && capability <= self.arch.capability() {
            return Ok(());
        }
        let arch = Arch::new(capability.0, capability.1);
        Err(format!(
            "`{name}` needs .version {}.{} and .target {arch}, or later",
            version.0, version.1
        ))
    }

    fn is_available(&self, operands: Operands<'_, '_, 'a>) -> Checked {
        let instruction = operands.instruction;
        let (major, minor) = version_on(self.arch, instruction.opcode, &instruction.modifiers);
        let (_, oldest) = introduction(instruction.opcode, &instruction.modifiers);
        if (major, minor) > self.version || oldest.capability() > self.arch.capability() {
            return Err(format!(
                "it needs .version {major}.{minor} and .target {oldest}, or later"
            ));
        }
        let is_for_one_family = match instruction.opcode {
            "wgmma" => Some(self.arch.capability() == (9, 0)),
            "setmaxnreg" | "tcgen05" => Some(true),
            _ => None,
        };
        if is_for_one_family.is_some_and(|is_it| !is_it || !self.arch.is_specific()) {
            return Err(format!(".target {} does not have it", self.arch));
        }
        Ok(())
    }

    fn other_rules(&self, operands: Operands<'_, '_, 'a>) -> Checked {
        let given = &operands.instruction.operands[..];
        let space = operands.instruction.modifiers.iter().find_map(|name| space_named(name));
        let is_before_volta = self.arch.capability() < (7, 0) || self.version < (6, 4);
        let problem = match (operands.instruction.opcode, given) {
            ("call", _) => return call(operands),
            ("shfl" | "vote", _) if !operands.has("sync") && !is_before_volta => {
                "from sm_70 on, it needs `.sync`"
            }
            ("ld" | "ldu" | "st" | "atom" | "red" | "mov", _)
                if !self.has_width(operands, space) =>
            {
                "its vector cannot have this size"
            }
            ("atom" | "red", _)
                if operands.has("L2::cache_hint") && space == Some(Space::Shared) =>
            {
                "a cache policy is only for global memory"
            }
            ("st", [Operand::Address(parts), _])
                if parts.iter().any(|base| is_parameter(base, operands)) =>
            {
                "a function cannot write to its own parameter"
            }
            ("cvt", _)
                if operands.has("sat") && !operands.has("pack") && cannot_overflow(operands) =>
            {
                "every value fits the destination type, so it cannot have `.sat`"
            }
            ("cvta", [_, Operand::Name(name)]) if in_other_space(name, space, operands) => {
                "the variable is in another state space"
            }
            ("cp", [_, _, Operand::Int(size), ..])
                if operands.has("cg") && *size != 16
                    || operands.has("ca") && ![4, 8, 16].contains(size) =>
            {
                "it copies 16 bytes, or with `.ca` also 4 or 8"
            }
            ("bar" | "barrier", _) if !operands.has("warp") => {
                return barrier(given, operands.has("red"));
            }
            ("bfe" | "bfi", [.., start, len]) if is_above(start, 255) || is_above(len, 255) => {
                "a position or a length is at most 255"
            }
            ("discard" | "applypriority", [_, size]) if *size != Operand::Int(128) => {
                "its size must be 128"
            }
            ("min" | "max", [_, _, _, _]) if self.arch.capability() < (10, 0) => {
                "before sm_100 it takes two values, not three"
            }
            ("lop3", [_, _, _, _, table, ..]) if is_above(table, 255) => {
                "its truth table has only 8 bits"
            }
            _ => return Ok(()),
        };
        Err(problem.to_owned())
    }

    fn has_width(&self, operands: Operands<'_, '_, 'a>, space: Option<Space>) -> bool {
        let (Some(len), Some(ty)) = (operands.vector_len(), operands.ty("T")) else {
            return !has_l2_priority(operands);
        };
        let has_wide_accesses = self.arch.capability() >= (10, 0) && self.version >= (8, 8);
        let is_access = matches!(operands.instruction.opcode, "ld" | "st");
        match len as u32 * ty.bits() {
            _ if ty == Type::B128 => false,
            ..=128 => !has_l2_priority(operands),
            256 => is_access && has_wide_accesses && matches!(space, None | Some(Space::Global)),
            _ => false,
        }
    }
}

/// Only a 32-byte access can have an L2 priority.
fn has_l2_priority(operands: Operands<'_, '_, '_>) -> bool {
    operands.instruction.modifiers.iter().any(|name| name.starts_with("L2::evict"))
}

fn declared(operand: &Operand<'_>, operands: Operands<'_, '_, '_>) -> Checked {
    if let Some(inner) = operand.negated() {
        return declared(inner, operands);
    }
    let name = |name| if name == "_" { Ok(()) } else { operands.symbol(name).map(drop) };
    match *operand {
        Operand::Name(first) | Operand::Component(first, _) | Operand::Not(first) => name(first),
        Operand::Pair(first, second) => name(first).and(name(second)),
        Operand::Offset(ref base, _) => declared(base, operands),
        Operand::Address(ref parts) | Operand::Vector(ref parts) | Operand::List(ref parts) => {
            parts.iter().try_for_each(|part| declared(part, operands))
        }
        _ => Ok(()),
    }
}

fn is_above(operand: &Operand<'_>, most: u64) -> bool {
    matches!(*operand, Operand::Int(value) if value > most)
}

fn is_parameter(base: &Operand<'_>, operands: Operands<'_, '_, '_>) -> bool {
    match base {
        Operand::Offset(base, _) => is_parameter(base, operands),
        Operand::Name(name) => {
            matches!(
                operands.symbol(name),
                Ok(Symbol::Parameter(Variable { space: Space::Param, .. }))
            )
        }
        _ => false,
    }
}

fn in_other_space(name: &str, space: Option<Space>, operands: Operands<'_, '_, '_>) -> bool {
    matches!(operands.symbol(name), Ok(Symbol::Variable(variable) | Symbol::Parameter(variable))
        if variable.space != Space::Reg && Some(variable.space) != space)
}

fn cannot_overflow(operands: Operands<'_, '_, '_>) -> bool {
    let (Some(to), Some(from)) = (operands.ty("T"), operands.ty("U")) else { return false };
    let is_superset = match (to.is_signed(), from.is_signed()) {
        (true, false) => to.bits() > from.bits(),
        (false, true) => false,
        _ => to.bits() >= from.bits(),
    };
    !to.is_float() && !from.is_float() && is_superset
}

fn barrier(given: &[Operand<'_>], has_result: bool) -> Checked {
    match if has_result { &given[1..given.len() - 1] } else { given } {
        [id, ..] if is_above(id, 15) => Err("a block has barriers 0 to 15".to_owned()),
        [_, Operand::Int(threads)] if threads % 32 != 0 => {
            Err("its number of threads must be a multiple of 32".to_owned())
        }
        _ => Ok(()),
    }
}

/// `call (results), callee, (arguments), prototype`
fn call(operands: Operands<'_, '_, '_>) -> Checked {
    fn list<'o, 'a>(rest: &mut &'o [Operand<'a>]) -> &'o [Operand<'a>] {
        let [Operand::List(items), after @ ..] = *rest else { return &[] };
        *rest = after;
        items
    }

    let mut rest = &operands.instruction.operands[..];
    let (results, callee, arguments) = (list(&mut rest), rest.split_off_first(), list(&mut rest));
    let Some(Operand::Name(name)) = callee else { return Err("it names no function".to_owned()) };
    match (operands.symbol(name)?, rest) {
        (Symbol::Function(Function { is_kernel: false, returns, params, .. }), []) => {
            if results.iter().any(|result| !matches!(result, Operand::Name(_))) {
                return Err("a result must be a variable".to_owned());
            }
            let fits = passes(results, returns, operands) && passes(arguments, params, operands);
            if fits {
                Ok(())
            } else {
                Err(format!("it does not match the declaration of `{name}`"))
            }
        }
        (_, [Operand::Name(_)]) if operands.register(name).is_ok() => Ok(()),
        _ => Err("it needs a function, or a register and a prototype".to_owned()),
    }
}

fn passes(
    given: &[Operand<'_>],
    declared: &[Variable<'_>],
    operands: Operands<'_, '_, '_>,
) -> bool {
    let fits = |(operand, formal): (&Operand<'_>, &Variable<'_>)| match operand {
        Operand::Name(name) => match operands.symbol(name) {
            Ok(Symbol::Variable(actual) | Symbol::Parameter(actual)) => {
                let is_array = !formal.dimensions.is_empty();
                matches!(actual.space, Space::Reg | Space::Param)
                    && formal.size().is_none_or(|size| actual.size() == Some(size))
                    && actual.dimensions.is_empty() != is_array
                    && (!is_array || actual.alignment() == formal.alignment())
            }
            _ => *name == "_",
        },
        _ => formal.dimensions.is_empty(),
    };
    // An array without a length holds variadic arguments, of which there may be none.
    let is_variadic = declared.last().is_some_and(|last| last.size().is_none());
    (given.len() == declared.len() || is_variadic && given.len() + 1 == declared.len())
        && given.iter().zip(declared).all(fits)
}
