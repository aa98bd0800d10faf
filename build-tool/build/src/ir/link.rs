//! Brings functions from one module into another.

use super::{Global, Line, Module, text};

/// What sets a library's names apart from those of a kernel file.
const PREFIX: &str = "zigkernel.";

impl Global {
    /// The symbols that its value names.
    pub(crate) fn references(&self) -> Vec<&str> {
        symbols(&self.definition)
    }
}

pub(super) fn symbols(text: &str) -> Vec<&str> {
    if text.contains('@') {
        text::names(text, b'@').into_iter().map(|name| &text[name]).collect()
    } else {
        Vec::new()
    }
}

impl Module {
    /// Makes it fit to be added to any other module: its names are its own, its functions are
    /// internal, and it has no attribute groups or metadata.
    pub(crate) fn into_library(mut self) -> Self {
        let groups = std::mem::take(&mut self.other);
        let is_noinline = |word: &String| {
            groups.iter().any(|line| {
                line.starts_with(&format!("attributes {word} ")) && line.contains(" noinline ")
            })
        };

        for function in &mut self.functions {
            let noinline = function.attributes.iter().any(is_noinline);
            function.attributes = Vec::from_iter(
                ["nounwind"].into_iter().chain(noinline.then_some("noinline")).map(String::from),
            );
            if function.symbol.starts_with(PREFIX) {
                function.prefix.insert(0, "internal".to_owned());
            }
            for line in function.body.iter_mut().flatten() {
                let Line::Instruction(instruction) = line else { continue };
                let words = instruction.words.join(" ");
                let plain: Vec<_> =
                    text::split(&words, b',').filter(|part| !part.starts_with('!')).collect();
                instruction.words = text::split(&plain.join(", "), b' ')
                    .filter(|word| !word.starts_with('#'))
                    .map(String::from)
                    .collect();
            }
            function.symbol = own(&function.symbol);
        }
        self.globals.iter_mut().for_each(|global| global.symbol = own(&global.symbol));
        self.other = groups.into_iter().filter(|line| line.starts_with('%')).collect();
        self.metadata = Default::default();
        for text in self.texts_mut() {
            for sigil in [b'@', b'%'] {
                for name in text::names(text, sigil).into_iter().rev() {
                    let renamed = own(&text[name.clone()]);
                    text.replace_range(name, &renamed);
                }
            }
        }
        for line in
            self.functions.iter_mut().flat_map(|function| function.body.iter_mut().flatten())
        {
            if let Line::Label(label) = line {
                *label = own(label);
            }
        }

        self
    }

    /// Adds what `other` has and this has not.
    pub(crate) fn merge(&mut self, mut other: Self) {
        other.other.retain(|line| !self.other.contains(line));
        other.globals.retain(|new| self.globals.iter().all(|old| old.symbol != new.symbol));
        other.functions.retain(|new| self.functions.iter().all(|old| old.symbol != new.symbol));
        self.other.extend(other.other);
        self.globals.extend(other.globals);
        self.functions.extend(other.functions);
    }
}

/// Values without a name, and LLVM's intrinsics, stay as they are.
fn own(name: &str) -> String {
    match name.strip_prefix('"') {
        _ if name.starts_with(PREFIX)
            || name.starts_with("llvm.")
            || name.parse::<u32>().is_ok() =>
        {
            name.to_owned()
        }
        Some(rest) => format!("\"{PREFIX}{rest}"),
        None => format!("{PREFIX}{name}"),
    }
}
