//! Instructions.

use std::fmt::{self, Display, Formatter, from_fn};

use super::layout::{commas, each_after, when};
use super::name::Quoted;
use crate::code::{
    Access, Argument, Atomic, Attachments, Call, Callee, CompareExchange, Instruction, Operation,
};

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(result) = &self.result {
            write!(f, "{result} = ")?;
        }
        write!(f, "{}{}", self.operation, self.attachments.each_after(", "))
    }
}

impl Attachments {
    pub(super) fn each_after(&self, separator: &'static str) -> impl Display {
        from_fn(move |f| {
            if let Some(node) = self.debug {
                write!(f, "{separator}!dbg {node}")?;
            }
            self.others.iter().try_for_each(|(kind, node)| write!(f, "{separator}!{kind} {node}"))
        })
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary { op, flags, left, right } => write!(f, "{op}{flags} {left}, {right}"),
            Self::Negate { flags, value } => write!(f, "fneg{flags} {value}"),
            Self::Compare { is_float, flags, predicate, left, right } => {
                let opcode = if *is_float { "fcmp" } else { "icmp" };
                write!(f, "{opcode}{flags} {predicate} {left}, {right}")
            }
            Self::Cast { op, flags, value, to } => write!(f, "{op}{flags} {value} to {to}"),
            Self::Select { flags, condition, if_true, if_false } => {
                write!(f, "select{flags} {condition}, {if_true}, {if_false}")
            }
            Self::Phi { flags, ty, incoming } => {
                let pairs = incoming
                    .iter()
                    .map(|(value, block)| from_fn(move |f| write!(f, "[ {value}, {block} ]")));
                write!(f, "phi{flags} {ty} {}", commas(pairs))
            }
            Self::Freeze(value) => write!(f, "freeze {value}"),
            Self::Call(call) => call.fmt(f),

            Self::Alloca { ty, count, align, space } => {
                let (count, align) = (each_after(", ", count), each_after(", align ", align));
                write!(f, "alloca {ty}{count}{align}{}", each_after(", ", space.unless_default()))
            }
            Self::Load { ty, pointer, access } => {
                let atomic = when(access.atomic.is_some(), " atomic");
                write!(f, "load{atomic}{} {ty}, {pointer}{}", access.volatile(), access.ending())
            }
            Self::Store { value, pointer, access } => {
                let atomic = when(access.atomic.is_some(), " atomic");
                write!(
                    f,
                    "store{atomic}{} {value}, {pointer}{}",
                    access.volatile(),
                    access.ending()
                )
            }
            Self::AtomicUpdate { op, pointer, value, access } => {
                let (volatile, ending) = (access.volatile(), access.ending());
                write!(f, "atomicrmw{volatile} {op} {pointer}, {value}{ending}")
            }
            Self::CompareExchange(exchange) => exchange.fmt(f),
            Self::Fence(atomic) => write!(f, "fence {atomic}"),
            Self::ElementPointer { flags, ty, base, indices } => {
                write!(f, "getelementptr{flags} {ty}, {base}{}", each_after(", ", indices))
            }

            Self::ExtractValue { aggregate, path } => {
                write!(f, "extractvalue {aggregate}{}", each_after(", ", path))
            }
            Self::InsertValue { aggregate, value, path } => {
                write!(f, "insertvalue {aggregate}, {value}{}", each_after(", ", path))
            }
            Self::ExtractElement { vector, index } => write!(f, "extractelement {vector}, {index}"),
            Self::InsertElement { vector, value, index } => {
                write!(f, "insertelement {vector}, {value}, {index}")
            }
            Self::Shuffle { first, second, mask } => {
                write!(f, "shufflevector {first}, {second}, {mask}")
            }

            Self::Return(None) => f.write_str("ret void"),
            Self::Return(Some(value)) => write!(f, "ret {value}"),
            Self::Jump(target) => write!(f, "br label {target}"),
            Self::Branch { condition, if_true, if_false } => {
                write!(f, "br {condition}, label {if_true}, label {if_false}")
            }
            Self::Switch { value, default, cases } => {
                writeln!(f, "switch {value}, label {default} [")?;
                for (case, target) in cases {
                    writeln!(f, "    {case}, label {target}")?;
                }
                f.write_str("  ]")
            }
            Self::IndirectJump { address, targets } => {
                let labels = targets.iter().map(|target| format!("label {target}"));
                write!(f, "indirectbr {address}, [{}]", commas(labels))
            }
            Self::Unreachable => f.write_str("unreachable"),

            Self::DebugRecord { kind, arguments } => write!(f, "#{kind}({})", commas(arguments)),
            Self::Other { opcode, rest } => {
                write!(f, "{opcode}{}", each_after(" ", rest.unless_empty()))
            }
        }
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { marker, flags, prefix, ty, callee, arguments, attributes, bundles } = self;
        if let Some(marker) = marker {
            write!(f, "{marker} ")?;
        }
        write!(f, "call{flags}{prefix} {ty} {callee}({}){attributes}", commas(arguments))?;
        if !bundles.is_empty() {
            let bundles =
                bundles.iter().map(|(tag, all)| format!("{}({})", Quoted(tag), commas(all)));
            write!(f, " [ {} ]", commas(bundles))?;
        }
        Ok(())
    }
}

impl Display for Callee {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => value.fmt(f),
            Self::Assembly { keywords, template, constraints } => {
                let keywords = each_after(" ", keywords);
                write!(f, "asm{keywords} {}, {}", Quoted(template), Quoted(constraints))
            }
        }
    }
}

impl Display for Argument {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{} {}", self.operand.ty, self.attributes, self.operand.value)
    }
}

impl Display for CompareExchange {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { is_weak, pointer, expected, new, access, on_failure } = self;
        let (weak, volatile) = (when(*is_weak, " weak"), access.volatile());
        let (atomic, align) =
            (each_after(" ", &access.atomic), each_after(", align ", access.align));
        write!(
            f,
            "cmpxchg{weak}{volatile} {pointer}, {expected}, {new}{atomic} {on_failure}{align}"
        )
    }
}

impl Access {
    fn volatile(&self) -> &'static str {
        when(self.is_volatile, " volatile")
    }

    /// What follows the operands.
    fn ending(&self) -> impl Display {
        let (atomic, align) = (each_after(" ", &self.atomic), each_after(", align ", self.align));
        from_fn(move |f| write!(f, "{atomic}{align}"))
    }
}

impl Display for Atomic {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(scope) = &self.scope {
            write!(f, "syncscope({}) ", Quoted(scope))?;
        }
        self.ordering.fmt(f)
    }
}
