//! Changes that many passes make.

use super::{Function, Instruction, Line, Module, parse};

impl Instruction {
    /// From text that a pass has written.
    pub(crate) fn new(text: &str) -> Self {
        parse::instruction(text).expect("an instruction has an opcode")
    }
}

impl Module {
    /// Every piece of text that can hold a type or a value.
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let globals = self.globals.iter_mut().map(|global| &mut global.definition);
        let functions = self.functions.iter_mut().flat_map(|function| {
            let lines = function.body.iter_mut().flatten().flat_map(|line| match line {
                Line::Instruction(instruction) => &mut instruction.words[..],
                _ => &mut [],
            });
            function.prefix.iter_mut().chain(&mut function.params).chain(lines)
        });
        self.other.iter_mut().chain(globals).chain(functions)
    }
}

impl Function {
    /// Puts instructions before all others.
    pub(crate) fn prepend(&mut self, instructions: impl IntoIterator<Item = Instruction>) {
        let Some(body) = &mut self.body else { return };
        let start = usize::from(matches!(body.first(), Some(Line::Label(_))));
        body.splice(start..start, instructions.into_iter().map(Line::Instruction));
    }

    /// Replaces each instruction that has this opcode by others.
    pub(crate) fn expand(
        &mut self,
        opcode: &str,
        mut replace: impl FnMut(Instruction) -> Vec<Instruction>,
    ) {
        if self.instructions().all(|instruction| instruction.opcode != opcode) {
            return;
        }
        let expand = |line| match line {
            Line::Instruction(old) if old.opcode == opcode => {
                replace(old).into_iter().map(Line::Instruction).collect()
            }
            line => vec![line],
        };
        self.body = self.body.take().map(|body| body.into_iter().flat_map(expand).collect());
    }

    /// Makes the body use `new` wherever it used the value `old`.
    pub(crate) fn replace_uses(&mut self, old: &str, new: &str) {
        for word in self.instructions_mut().flat_map(|instruction| &mut instruction.words) {
            replace_token(word, old, new);
        }
    }
}

/// Replaces `old` where it is neither in quotes nor the start of a longer name.
pub(crate) fn replace_token(text: &mut String, old: &str, new: &str) {
    let is_name = |c: char| c.is_ascii_alphanumeric() || "_.$-".contains(c);
    let is_token = |&start: &usize| {
        !text[start + old.len()..].starts_with(is_name)
            && text[..start].matches('"').count().is_multiple_of(2)
    };
    let starts: Vec<_> = text.match_indices(old).map(|(start, _)| start).filter(is_token).collect();
    for start in starts.into_iter().rev() {
        text.replace_range(start..start + old.len(), new);
    }
}
