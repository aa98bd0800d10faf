//! Writes the model back as text for LLVM.

use std::fmt::{self, Display, Formatter, Write};

use super::{Function, Global, Id, Instruction, Line, Module};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut code = String::new();
        for line in &self.other {
            writeln!(code, "{line}")?;
        }
        for Global { symbol, definition, debug, .. } in &self.globals {
            writeln!(code, "@{symbol} = {definition}{}", attachment(",", *debug))?;
        }
        for function in &self.functions {
            writeln!(code, "{function}")?;
        }
        f.write_str(&code)?;
        // The repairs leave most nodes unused, and LLVM would take long to read them.
        let used = self.metadata.reached_from(&code);
        used.iter().try_for_each(|(id, node)| writeln!(f, "{id} = {node}"))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (prefix, params, attributes) =
            (self.prefix.join(" "), self.params.join(", "), self.attributes.join(" "));
        let (symbol, debug) = (&self.symbol, attachment("", self.debug));
        let Some(body) = &self.body else {
            return write!(f, "declare{debug} {prefix} @{symbol}({params}) {attributes}");
        };
        writeln!(f, "define {prefix} @{symbol}({params}) {attributes}{debug} {{")?;
        for line in body {
            match line {
                Line::Label(label) => writeln!(f, "{label}:")?,
                Line::DebugRecord(record) => writeln!(f, "    {record}")?,
                Line::Instruction(instruction) => writeln!(f, "  {instruction}")?,
            }
        }
        f.write_str("}")
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.result.iter().try_for_each(|result| write!(f, "{result} = "))?;
        self.marker.iter().try_for_each(|marker| write!(f, "{marker} "))?;
        f.write_str(&self.opcode)?;
        self.words.iter().try_for_each(|word| write!(f, " {word}"))?;
        f.write_str(&attachment(",", self.debug))
    }
}

fn attachment(separator: &str, debug: Option<Id>) -> String {
    debug.map(|id| format!("{separator} !dbg {id}")).unwrap_or_default()
}
