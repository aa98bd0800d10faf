//! Reads IR as LLVM prints it: an item or an instruction to a line.

use super::text::{split, split_call};
use super::{Function, Global, Id, Instruction, Line, Module};
use crate::diagnostic::{Diagnostic, Result};

impl Module {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut module = Self::default();
        let mut lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with(';'));
        while let Some(line) = lines.next() {
            module
                .add(line, &mut lines)
                .ok_or_else(|| Diagnostic::bug(format_args!("cannot read this LLVM IR: {line}")))?;
        }
        Ok(module)
    }

    fn add<'a>(&mut self, line: &str, lines: &mut impl Iterator<Item = &'a str>) -> Option<()> {
        if let Some(header) = line.strip_prefix("define ") {
            self.functions.push(function(header.strip_suffix(" {")?, Some(body(lines)?))?);
        } else if let Some(header) = line.strip_prefix("declare ") {
            self.functions.push(function(header, None)?);
        } else if let Some(rest) = line.strip_prefix('@') {
            let symbol = split(rest, b' ').next()?;
            let (definition, debug) = take_debug(rest[symbol.len()..].strip_prefix(" = ")?);
            self.globals.push(Global { symbol: symbol.to_owned(), definition, debug });
        } else if let Some((name, node)) = line.split_once(" = ")
            && let Some(id) = Id::parse(name)
        {
            self.metadata.0.insert(id, node.to_owned());
        } else {
            self.other.push(line.to_owned());
        }
        Some(())
    }
}

fn function(header: &str, body: Option<Vec<Line>>) -> Option<Function> {
    let mut words: Vec<_> = split(header, b' ').map(str::to_owned).collect();
    let debug = match words.iter().position(|word| word == "!dbg") {
        Some(index) => Id::parse(&words.drain(index..words.len().min(index + 2)).nth(1)?),
        None => None,
    };
    let attributes = words.split_off(words.iter().position(|word| word.starts_with('@'))? + 1);
    let signature = words.pop()?;
    let (symbol, params) = split_call(&signature[1..])?;
    let params = split(params, b',').map(str::to_owned).collect();
    Some(Function { prefix: words, symbol: symbol.to_owned(), params, attributes, debug, body })
}

fn body<'a>(lines: &mut impl Iterator<Item = &'a str>) -> Option<Vec<Line>> {
    let mut body = Vec::new();
    loop {
        let line = lines.next()?;
        body.push(match line.trim_start() {
            "}" => return Some(body),
            record if record.starts_with("#dbg_") => Line::DebugRecord(record.to_owned()),
            _ if !line.starts_with(' ') => Line::Label(split(line, b':').next()?.to_owned()),
            start => {
                // A `switch` has a line for each case, and then one that closes the list.
                let mut text = start.to_owned();
                let mut is_open = start.ends_with('[');
                while is_open {
                    let line = lines.next()?;
                    is_open = !line.trim_start().starts_with(']');
                    text.push_str(line);
                }
                Line::Instruction(instruction(&text)?)
            }
        });
    }
}

pub(super) fn instruction(text: &str) -> Option<Instruction> {
    let (text, debug) = take_debug(text);
    let mut words = split(&text, b' ').map(str::to_owned).peekable();
    let result = words.next_if(|word| word.starts_with('%'));
    words.next_if_eq("=");
    let marker = words.next_if(|word| word.ends_with("tail"));
    Some(Instruction { result, marker, opcode: words.next()?, words: words.collect(), debug })
}

/// Takes `, !dbg !7` out of the attachments at the end of `text`.
fn take_debug(text: &str) -> (String, Option<Id>) {
    let mut debug = None;
    let is_kept =
        |part: &&str| part.strip_prefix("!dbg ").inspect(|id| debug = Id::parse(id)).is_none();
    let rest = split(text, b',').filter(is_kept).collect::<Vec<_>>().join(", ");
    (rest, debug)
}
