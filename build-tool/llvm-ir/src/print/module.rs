//! A module and its items.

use std::fmt::{self, Display, Formatter};

use super::layout::{each_after, parameter_list, when};
use super::name::Quoted;
use crate::code::Operation;
use crate::module::{Alias, Block, Function, Global, Module, Parameter};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut page = Page { f, is_blank: true };
        page.paragraph(&self.header, |f, line| line.fmt(f))?;
        page.paragraph(&self.assembly, |f, line| write!(f, "module asm {}", Quoted(line)))?;
        page.paragraph(&self.types, |f, (name, ty)| write!(f, "{name} = type {ty}"))?;
        page.paragraph(&self.comdats, |f, line| line.fmt(f))?;
        page.paragraph(&self.globals, |f, global| global.fmt(f))?;
        page.paragraph(&self.aliases, |f, alias| alias.fmt(f))?;
        for function in &self.functions {
            page.paragraph([function], |f, function| function.fmt(f))?;
        }
        page.paragraph(&self.attribute_groups, |f, (number, attributes)| {
            write!(f, "attributes #{number} = {{{attributes} }}")
        })?;
        page.paragraph(&self.named_metadata, |f, (name, value)| write!(f, "!{name} = {value}"))?;
        page.paragraph(&self.nodes.0, |f, (id, node)| {
            write!(f, "{id} = {}{}", when(node.is_distinct, "distinct "), node.value)
        })
    }
}

/// Puts an empty line between paragraphs.
struct Page<'a, 'f> {
    f: &'a mut Formatter<'f>,
    is_blank: bool,
}

impl Page<'_, '_> {
    fn paragraph<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Formatter<'_>, T) -> fmt::Result,
    ) -> fmt::Result {
        for (index, item) in items.into_iter().enumerate() {
            self.f.write_str(when(index == 0 && !self.is_blank, "\n"))?;
            self.is_blank = false;
            write(self.f, item)?;
            self.f.write_str("\n")?;
        }
        Ok(())
    }
}

impl Display for Global {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} ={}{}", self.symbol, each_after(" ", self.linkage), self.qualifiers)?;
        each_after(" ", self.space.unless_default()).fmt(f)?;
        f.write_str(when(self.is_externally_initialized, " externally_initialized"))?;
        f.write_str(if self.is_constant { " constant" } else { " global" })?;
        write!(f, " {}{}", self.ty, each_after(" ", &self.initializer))?;
        write!(f, "{}{}", each_after(", ", &self.extras), each_after(", align ", self.align))?;
        self.attachments.each_after(", ").fmt(f)
    }
}

impl Display for Alias {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { symbol, linkage, qualifiers, target } = self;
        write!(f, "{symbol} ={}{qualifiers} alias {target}", each_after(" ", linkage))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let attachments = self.attachments.each_after(" ");
        match self.is_definition() {
            true => f.write_str("define")?,
            false => write!(f, "declare{attachments}")?,
        }
        write!(f, "{}{} {} ", each_after(" ", self.linkage), self.prefix, self.result)?;
        write!(f, "{}{}", self.symbol, parameter_list(&self.params, self.is_variadic))?;
        write!(f, "{}{}", self.attributes, each_after(" ", self.extras.unless_empty()))?;
        if self.is_definition() {
            write!(f, "{attachments} {{{}}}", each_after("\n", &self.blocks))?;
        }
        Ok(())
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.ty, self.attributes, each_after(" ", &self.name))
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(label) = &self.label {
            writeln!(f, "{}:", label.0)?;
        }
        for instruction in &self.instructions {
            let is_record = matches!(instruction.operation, Operation::DebugRecord { .. });
            writeln!(f, "  {}{instruction}", when(is_record, "  "))?;
        }
        Ok(())
    }
}
