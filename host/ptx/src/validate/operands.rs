//! Whether operands fit the patterns of a form.

use super::forms::{Count, Pattern, is_type};
use super::names::{Names, Symbol};
use crate::syntax::{Instruction, Operand, Variable};
use crate::types::{Space, Type};

/// The error says what is wrong.
pub(super) type Checked<T = ()> = Result<T, String>;

#[derive(Clone, Copy)]
pub(super) struct Operands<'c, 'm, 'a> {
    pub(super) instruction: &'m Instruction<'a>,
    pub(super) names: &'c Names<'m, 'a>,
}

impl<'m, 'a> Operands<'_, 'm, 'a> {
    pub(super) fn fit(self, patterns: &[Pattern]) -> Checked {
        let given = &self.instruction.operands;
        let is_wanted = |pattern: &&Pattern| match pattern.kind {
            "hint" => self.has("L2::cache_hint"),
            "logic" => self.has("and") || self.has("or") || self.has("xor"),
            _ => true,
        };
        let mut wanted = Vec::from_iter(patterns.iter().filter(is_wanted));
        if given.len() < wanted.len() {
            wanted.retain(|pattern| !pattern.is_optional);
        }
        if given.len() != wanted.len() {
            return Err(format!("it takes {} operands, not {}", wanted.len(), given.len()));
        }
        for (index, (operand, &pattern)) in given.iter().zip(wanted).enumerate() {
            self.one(operand, pattern)
                .map_err(|problem| format!("operand {} {problem}", index + 1))?;
        }
        Ok(())
    }

    pub(super) fn has(self, modifier: &str) -> bool {
        self.instruction.modifiers.contains(&modifier)
    }

    pub(super) fn symbol(self, name: &str) -> Checked<Symbol<'m, 'a>> {
        self.names.find(name).ok_or_else(|| format!("has `{name}`, which is not declared"))
    }

    /// The register that `name` stands for.
    pub(super) fn register(self, name: &str) -> Checked<&'m Variable<'a>> {
        match self.symbol(name)? {
            Symbol::Variable(variable) | Symbol::Parameter(variable)
                if variable.space == Space::Reg =>
            {
                Ok(variable)
            }
            _ => Err(format!("has `{name}`, which is not an ordinary register")),
        }
    }

    /// The `n` of `.vn` or `.xn`.
    pub(super) fn vector_len(self) -> Option<usize> {
        let len = |name: &&str| name.strip_prefix(['v', 'x'])?.parse().ok();
        self.instruction.modifiers.iter().find_map(len)
    }

    pub(super) fn ty(self, kind: &str) -> Option<Type> {
        let nth = |index| self.instruction.modifiers.iter().filter(|name| is_type(name)).nth(index);
        let name = match kind {
            "2T" => return Some(if self.ty("T")?.bits() == 16 { Type::U32 } else { Type::U64 }),
            "hint" => "b64",
            "logic" => "pred",
            _ => "TUVW".find(kind).map_or(Some(&kind), nth)?,
        };
        Some(match name {
            "tf32" => Type::Bf16x2,
            "e4m3x2" | "e5m2x2" => Type::Bf16,
            _ => Type::from_name(name)?,
        })
    }

    fn one(self, operand: &Operand<'a>, pattern: Pattern) -> Checked {
        match (pattern.kind, operand) {
            ("#", Operand::Int(_)) => return Ok(()),
            ("#", _) => return Err("must be a constant".to_owned()),
            ("[]", _) => return self.address(operand),
            ("label", Operand::Name(name)) if matches!(self.symbol(name)?, Symbol::Label) => {
                return Ok(());
            }
            ("label", _) => return Err("must be a label".to_owned()),
            ("parts", _) => return self.parts(operand, pattern),
            _ => {}
        }
        let ty = self.ty(pattern.kind).ok_or("has no type")?;
        let len = match pattern.count {
            Count::One => None,
            Count::ByModifier => self.vector_len(),
            Count::Vector(len) => Some(len),
        };
        let may_have_braces =
            !matches!(pattern.count, Count::One) || self.instruction.opcode == "mov";
        match (operand, len) {
            (Operand::Vector(parts), _) if parts.len() == len.unwrap_or(1) && may_have_braces => {
                self.elements(parts, ty, pattern)
            }
            (_, None) => self.scalar(operand, ty, pattern),
            (Operand::Name(name), Some(4))
                if pattern.may_be_special
                    && matches!(self.symbol(name)?, Symbol::Special { has_axes: true, .. }) =>
            {
                Ok(())
            }
            (Operand::Name(name), Some(len @ 2..))
                if self.register(name)?.vector_len as usize == len =>
            {
                holds(self.register(name)?.ty, ty, pattern)
            }
            (_, Some(len)) => Err(format!("must be a vector of {len}")),
        }
    }

    /// The pieces that `mov` joins, or cuts a value into.
    fn parts(self, operand: &Operand<'a>, pattern: Pattern) -> Checked {
        let len = match operand {
            Operand::Vector(parts) => parts.len() as u32,
            Operand::Name(name) => self.register(name)?.vector_len,
            _ => 1,
        };
        let bits =
            self.ty("T").filter(|_| matches!(len, 2 | 4)).map_or(0, |whole| whole.bits() / len);
        let kind = match bits {
            8 => "b8",
            16 => "b16",
            32 => "b32",
            64 => "b64",
            _ => return Err("must have 2 or 4 parts of a byte or more".to_owned()),
        };
        self.one(operand, Pattern { kind, count: Count::Vector(len as usize), ..pattern })
    }

    fn elements(self, parts: &[Operand<'a>], ty: Type, pattern: Pattern) -> Checked {
        let pattern = Pattern { may_be_special: true, may_be_variable: false, ..pattern };
        let is_sink = |part: &&Operand<'a>| pattern.is_result && **part == Operand::Name("_");
        let kept = Vec::from_iter(parts.iter().filter(|part| !is_sink(part)));
        let own_type = |part: &&Operand<'a>| match part {
            Operand::Name(name) => Some(self.register(name).ok()?.ty),
            _ => None,
        };
        let types = Vec::from_iter(kept.iter().filter_map(own_type));
        if kept.is_empty() {
            return Err("must keep some of the result, so it cannot be all `_`".to_owned());
        }
        if types.iter().any(|each| each.bits() != types[0].bits()) {
            return Err("mixes registers of different sizes".to_owned());
        }
        // A mixture counts as plain bits.
        let is_mixed = types.len() < kept.len() || types.iter().any(|&each| each != types[0]);
        let as_bits = Type::from_name(&format!("b{}", ty.bits())).filter(|_| is_mixed);
        kept.into_iter().try_for_each(|part| match part {
            Operand::Name(_) | Operand::Component(..) => {
                self.scalar(part, as_bits.unwrap_or(ty), pattern)
            }
            Operand::Offset(..) => Err("cannot have an element with an offset".to_owned()),
            _ => self.scalar(part, ty, pattern),
        })
    }

    fn scalar(self, operand: &Operand<'a>, ty: Type, pattern: Pattern) -> Checked {
        let opcode = self.instruction.opcode;
        match *operand {
            Operand::Name("_") if pattern.is_result && matches!(opcode, "atom" | "setp") => Ok(()),
            Operand::Name(name) => self.named(name, None, ty, pattern),
            Operand::Component(name, part) => self.named(name, Some(part), ty, pattern),
            Operand::Pair(first, second) if pattern.may_be_pair => {
                let results = [(first, ty), (second, Type::Pred)];
                let mut kept = results.into_iter().filter(|&(name, _)| name != "_");
                kept.try_for_each(|(name, ty)| self.named(name, None, ty, pattern))
            }
            _ if pattern.is_result => Err("must be a register".to_owned()),
            Operand::Not(name) if ty == Type::Pred => self.named(name, None, ty, pattern),
            Operand::Offset(ref base, _) => {
                self.scalar(base, ty, Pattern { may_be_variable: true, ..pattern })
            }
            Operand::Address(ref parts) if pattern.may_be_variable && parts.len() == 2 => {
                self.address(operand)
            }
            Operand::Int(_) if !ty.is_float() && ty.element() == ty => Ok(()),
            Operand::F32(_) if matches!(ty, Type::F32 | Type::F64 | Type::B32) => Ok(()),
            Operand::F64(_) if matches!(ty, Type::F32 | Type::F64 | Type::B64) => Ok(()),
            _ => match operand.negated() {
                Some(inner) if opcode == "vmad" => self.scalar(inner, ty, pattern),
                _ => Err(format!("cannot be used as {}", spelling(ty))),
            },
        }
    }

    fn named(self, name: &str, component: Option<&str>, ty: Type, pattern: Pattern) -> Checked {
        let is_axis = |len: u32| {
            let index = component.and_then(crate::syntax::component_index);
            index.is_some_and(|index| index < len as usize)
        };
        let found = match self.symbol(name)? {
            Symbol::Special { ty: own, has_axes }
                if pattern.may_be_special && !pattern.is_result =>
            {
                if has_axes != is_axis(4) {
                    return Err(format!("uses `{name}` with the wrong component"));
                }
                // Old code reads the low part of some of them.
                let is_cut = (has_axes || name == "%gridid") && ty.bits() < own.bits();
                return holds(
                    own,
                    ty,
                    Pattern { may_be_wider: is_cut || pattern.may_be_wider, ..pattern },
                );
            }
            Symbol::Variable(variable) | Symbol::Parameter(variable)
                if variable.space == Space::Reg =>
            {
                variable
            }
            Symbol::Variable(_) | Symbol::Parameter(_) | Symbol::Function(_)
                if pattern.may_be_variable
                    && component.is_none()
                    && !ty.is_float()
                    && ty != Type::Pred =>
            {
                return Ok(());
            }
            _ => return Err(format!("cannot be `{name}`")),
        };
        let is_whole = match component {
            None => found.vector_len == 1,
            Some(_) if found.vector_len > 1 => is_axis(found.vector_len),
            Some(selector) => pattern.may_select && is_selector(selector, self.instruction.opcode),
        };
        if !is_whole {
            return Err(format!("uses `{name}` with the wrong component"));
        }
        holds(found.ty, ty, pattern)
    }

    fn address(self, operand: &Operand<'a>) -> Checked {
        let base = match operand {
            Operand::Address(parts) => match &parts[..] {
                [Operand::Offset(base, _)] => base,
                // The second is an index into an array.
                [base] | [base @ Operand::Name(_), _] => base,
                _ => operand,
            },
            _ => return Err("must be an address in brackets".to_owned()),
        };
        // A copy has two addresses, in the order of its two spaces.
        let mut addresses =
            self.instruction.operands.iter().filter(|each| matches!(each, Operand::Address(_)));
        let index = addresses.position(|each| std::ptr::eq(each, operand)).unwrap_or(0);
        let space =
            self.instruction.modifiers.iter().filter_map(|name| space_named(name)).nth(index);
        let variable = match *base {
            Operand::Int(_) if space == Some(Space::Local) => return Ok(()),
            Operand::Name(name) | Operand::Component(name, _) => match self.symbol(name)? {
                Symbol::Variable(variable) | Symbol::Parameter(variable) => variable,
                _ => return Err(format!("cannot have `{name}` as its address")),
            },
            _ => return Err("is not an address".to_owned()),
        };
        let is_far = matches!(space, None | Some(Space::Global));
        let fits = match (variable.space, variable.ty) {
            (Space::Reg, ty) => {
                !ty.is_float()
                    && ty != Type::Pred
                    && ty != Type::B128
                    && !(is_far && ty.bits() == 32)
            }
            (Space::Const | Space::Param, _) if space.is_none() => self.instruction.opcode == "mov",
            (own, _) => space.is_none_or(|space| space == own),
        };
        if fits {
            Ok(())
        } else {
            Err(format!("cannot have `{}` as an address in this space", variable.name))
        }
    }
}

pub(super) fn space_named(modifier: &str) -> Option<Space> {
    Space::from_name(modifier.trim_end_matches("::cluster"))
}

fn is_selector(selector: &str, opcode: &str) -> bool {
    let (kind, digits) = selector.split_at(1);
    let (most, limit) = match (kind, opcode.chars().last()) {
        ("h", Some('2')) => (2, '4'),
        ("b", Some('4')) => (4, '8'),
        (_, Some('2' | '4')) => return false,
        ("h", _) => (1, '2'),
        ("b", _) => (1, '4'),
        _ => return false,
    };
    (1..=most).contains(&digits.len()) && digits.chars().all(|digit| ('0'..limit).contains(&digit))
}

/// Whether a register of type `own` can be used as a `wanted`.
pub(super) fn holds(own: Type, wanted: Type, pattern: Pattern) -> Checked {
    let is_bits = |ty| matches!(ty, Type::B8 | Type::B16 | Type::B32 | Type::B64 | Type::B128);
    let is_integer = |ty: Type| !ty.is_float() && ty != Type::Pred && ty.element() == ty;
    let is_kin = is_bits(own)
        || own == Type::F16x2 && !wanted.is_float()
        || is_bits(wanted)
        || is_integer(own) && is_integer(wanted);
    let has_room =
        own.bits() == wanted.bits() || pattern.may_be_wider && own.bits() > wanted.bits();
    if own == wanted || is_kin && has_room && wanted != Type::Pred {
        return Ok(());
    }
    Err(format!("is a {} register, where {} is needed", spelling(own), spelling(wanted)))
}

fn spelling(ty: Type) -> String {
    format!("`.{ty:?}`").to_lowercase()
}
