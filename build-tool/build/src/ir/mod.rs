//! A light model of LLVM's textual IR: items, instructions and metadata.
//!
//! It is parsed only as far as the passes need. What they do not look into stays text, and is
//! printed back as it was, but for metadata that nothing uses.

mod edit;
mod link;
mod metadata;
mod parse;
mod print;
mod text;
mod types;

pub(crate) use edit::replace_token;
pub(crate) use metadata::{Id, Metadata};
pub(crate) use text::{quote, split_list};
pub(crate) use types::Aggregate;

#[derive(Clone, Debug, Default)]
pub(crate) struct Module {
    /// The target, named types, attribute groups and named metadata.
    pub(crate) other: Vec<String>,
    pub(crate) globals: Vec<Global>,
    pub(crate) functions: Vec<Function>,
    pub(crate) metadata: Metadata,
}

/// `@symbol = definition, !dbg !debug`
#[derive(Clone, Debug)]
pub(crate) struct Global {
    pub(crate) symbol: String,
    pub(crate) definition: String,
    pub(crate) debug: Option<Id>,
}

/// `define prefix… @symbol(params…) attributes… !dbg !debug { body }`, or a `declare`.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    /// Linkage, calling convention and return type.
    pub(crate) prefix: Vec<String>,
    pub(crate) symbol: String,
    pub(crate) params: Vec<String>,
    pub(crate) attributes: Vec<String>,
    pub(crate) debug: Option<Id>,
    pub(crate) body: Option<Vec<Line>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Line {
    Label(String),
    /// `#dbg_value(…)` and its kin, which tie a value to a source variable.
    DebugRecord(String),
    Instruction(Instruction),
}

/// `%result = marker opcode words…, !dbg !debug`
#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub(crate) result: Option<String>,
    /// `tail` and the like.
    pub(crate) marker: Option<String>,
    pub(crate) opcode: String,
    /// The rest, cut at the spaces that are outside brackets and quotes.
    pub(crate) words: Vec<String>,
    pub(crate) debug: Option<Id>,
}

impl Global {
    pub(crate) fn name(&self) -> String {
        text::unquote(&self.symbol)
    }

    pub(crate) fn is_shared(&self) -> bool {
        let mut qualifiers = text::split(&self.definition, b' ')
            .take_while(|word| !matches!(*word, "global" | "constant"));
        qualifiers.any(|word| word == "addrspace(3)")
    }

    /// Whether it starts with a value, rather than being `external` or `undef`.
    pub(crate) fn has_value(&self) -> bool {
        !text::split(&self.definition, b' ').any(|word| matches!(word, "external" | "undef,"))
    }

    /// The text of a constant that is written as `c"…"`.
    pub(crate) fn string_value(&self) -> Option<String> {
        let mut words = text::split(&self.definition, b' ');
        words.find_map(|word| {
            word.trim_end_matches(',')
                .strip_prefix("c\"")
                .map(|rest| text::unquote(&format!("\"{rest}")))
        })
    }
}

impl Function {
    pub(crate) fn name(&self) -> String {
        text::unquote(&self.symbol)
    }

    pub(crate) fn is_kernel(&self) -> bool {
        self.prefix.iter().any(|word| word == "ptx_kernel")
    }

    pub(crate) fn is_intrinsic(&self) -> bool {
        self.symbol.starts_with("llvm.")
    }

    pub(crate) fn add_attribute(&mut self, attribute: &str) {
        // LLVM wants these before any attribute.
        let leading = self
            .attributes
            .iter()
            .take_while(|word| word.ends_with("unnamed_addr") || word.starts_with("addrspace("));
        self.attributes.insert(leading.count(), attribute.to_owned());
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.body.iter().flatten().filter_map(|line| match line {
            Line::Instruction(instruction) => Some(instruction),
            _ => None,
        })
    }

    pub(crate) fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.body.iter_mut().flatten().filter_map(|line| match line {
            Line::Instruction(instruction) => Some(instruction),
            _ => None,
        })
    }
}

impl Instruction {
    /// The index of the word that holds a call's callee and arguments, as `@f(i32 1)` does.
    fn callee_index(&self) -> Option<usize> {
        let is_callee = |word: &String| {
            word.starts_with(['@', '%', '"']) && word.trim_end_matches(',').ends_with(')')
        };
        (self.opcode == "call").then(|| self.words.iter().rposition(is_callee))?
    }

    fn callee_and_arguments(&self) -> Option<(&str, &str)> {
        text::split_call(self.words[self.callee_index()?].trim_end_matches(',').strip_prefix('@')?)
    }

    /// The symbol of the function that it calls by name.
    pub(crate) fn callee(&self) -> Option<&str> {
        Some(self.callee_and_arguments()?.0)
    }

    /// Those of a call by name, each with its type.
    pub(crate) fn arguments(&self) -> Vec<&str> {
        self.callee_and_arguments().map(|(_, list)| split_list(list).collect()).unwrap_or_default()
    }

    /// That of a call, if it is one word.
    pub(crate) fn result_type(&self) -> Option<&str> {
        Some(&self.words[self.callee_index()?.checked_sub(1)?])
    }

    /// The symbols that it names.
    pub(crate) fn references(&self) -> Vec<&str> {
        self.words.iter().flat_map(|word| link::symbols(word)).collect()
    }

    pub(crate) fn set_callee(&mut self, symbol: &str) {
        if let Some((index, old)) = self.callee_index().zip(self.callee().map(str::len)) {
            self.words[index].replace_range(1..=old, symbol);
        }
    }

    /// Whether it calls inline assembly or a pointer, where no declaration lends it attributes.
    pub(crate) fn is_anonymous_call(&self) -> bool {
        self.callee_index().is_some_and(|index| !self.words[index].starts_with('@'))
    }

    pub(crate) fn add_call_attribute(&mut self, attribute: &str) {
        if let Some(index) = self.callee_index() {
            let comma =
                if self.words[index].ends_with(',') { self.words[index].pop() } else { None };
            self.words.insert(index + 1, attribute.chars().chain(comma).collect());
        }
    }
}
