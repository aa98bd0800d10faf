//! The values that differ between two runs of one launch, formatted so that they can be pasted into
//! a test.

use std::collections::HashSet;
use std::fmt::Write;

use zigkernel_pack::{Buffer, Capture, Layout, ROW_WORDS};

use crate::finding::Details;
use crate::ulp::Format;

/// The most differing values that the short report lists for one launch.
const SHORT_LIST: usize = 4;

pub(crate) struct Differences<'a> {
    capture: &'a Capture,
    /// The result's type, if the ISA allows this instruction to be approximate.
    approximate: Option<Format>,
    pub(crate) compared: usize,
    values: Vec<Difference>,
}

struct Difference {
    place: Place,
    on_emulator: u64,
    on_device: u64,
    /// The error of an approximate instruction, unless either side is NaN.
    ulp: Option<u64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    Operands(Vec<u64>),
    Thread(usize),
    /// A word's index in the buffer.
    Word(usize),
}

impl<'a> Differences<'a> {
    pub(crate) fn between(capture: &'a Capture, on_emulator: &[u8], on_device: &[u8]) -> Self {
        let (step, approximate) = match capture.layout {
            Layout::Instruction { .. } => (ROW_WORDS, Format::of_approximate(&capture.label)),
            Layout::FirstWords => (ROW_WORDS, None),
            Layout::AllWords => (1, None),
        };
        let indices = (0..on_emulator.len().div_ceil(8)).step_by(step);
        let mut found = Self { capture, approximate, compared: indices.len(), values: Vec::new() };
        if on_emulator == on_device {
            return found;
        }

        // Skip duplicates: many rows have the same operands if the instruction reads only a few.
        let mut seen = HashSet::new();
        for index in indices {
            let (on_emulator, on_device) = (word(on_emulator, index), word(on_device, index));
            if on_emulator == on_device {
                continue;
            }
            let place = found.place(index);
            if seen.insert((place.clone(), on_device)) {
                let ulp = approximate.and_then(|format| format.distance(on_emulator, on_device));
                found.values.push(Difference { place, on_emulator, on_device, ulp });
            }
        }
        found.values.sort_by_key(|value| std::cmp::Reverse(value.ulp));
        found
    }

    fn place(&self, index: usize) -> Place {
        match (self.capture.layout, &self.capture.launch.buffer) {
            (Layout::Instruction { operand_bits }, Buffer::Filled(inputs)) => {
                let count = operand_bits.iter().rposition(|&bits| bits > 0).map_or(0, |at| at + 1);
                let operand = |n: usize| {
                    word(inputs, index + 1 + n) & !u64::MAX.unbounded_shl(operand_bits[n])
                };
                Place::Operands((0..count).map(operand).collect())
            }
            (Layout::FirstWords, _) => Place::Thread(index / ROW_WORDS),
            _ => Place::Word(index),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub(crate) fn is_approximate(&self) -> bool {
        self.approximate.is_some()
    }

    /// Returns the error in ULP of each differing value of an approximate instruction, or `None`
    /// where either side is NaN.
    pub(crate) fn errors(&self) -> impl Iterator<Item = Option<u64>> {
        self.values.iter().map(|value| value.ulp)
    }

    /// The short form samples the whole list evenly. The list starts with the largest error.
    pub(crate) fn details(&self) -> Details {
        let step = self.values.len().div_ceil(SHORT_LIST).max(1);
        Details { short: self.list(step), full: self.list(1) }
    }

    /// Formats every `step`th value. For an instruction, the text is a call that can be pasted into
    /// `tests/it/emulator`.
    fn list(&self, step: usize) -> String {
        let label = &self.capture.label;
        let lines = self.values.iter().step_by(step).map(|value| self.line(value));
        let (heading, lines) = (self.heading(), String::from_iter(lines));
        match self.capture.layout {
            Layout::Instruction { .. } => {
                format!("// {heading}\ntable.add_known({label:?}, &[\n{lines}]);\n")
            }
            _ => format!("// {heading}, in {label:?}\n{lines}"),
        }
    }

    fn heading(&self) -> String {
        let mut heading = format!("Different values: {}", self.values.len());
        let errors: Vec<_> = self.errors().flatten().collect();
        if let Some(largest) = errors.first() {
            let median = errors[errors.len() / 2];
            _ = write!(heading, ", by at most {largest} ULP, with a median of {median}");
        }
        heading
    }

    fn line(&self, Difference { place, on_emulator, on_device, ulp }: &Difference) -> String {
        let error = match (self.approximate, ulp) {
            (None, _) => String::new(),
            (Some(_), Some(ulp)) => format!(", {ulp} ULP"),
            (Some(_), None) => ", NaN".to_owned(),
        };
        let place = match place {
            Place::Operands(operands) => {
                let operands = operands.iter().map(|operand| format!("{operand:#x}"));
                format!("&[{}]", Vec::from_iter(operands).join(", "))
            }
            Place::Thread(thread) => format!("/* thread */ {thread}"),
            Place::Word(index) => format!("/* word */ {index}"),
        };
        format!("    ({place}, {on_device:#x}), // emulator {on_emulator:#x}{error}\n")
    }
}

/// Returns the 64-bit word at `index`. A partial last word is zero-extended.
fn word(bytes: &[u8], index: usize) -> u64 {
    let bytes = bytes.iter().skip(8 * index).take(8);
    bytes.rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use zigkernel_pack::{Launch, Outcome, Shape};

    use super::*;

    fn rows(rows: &[[u64; 3]]) -> Vec<u8> {
        let whole = rows.iter().flat_map(|row| row.iter().chain(&[0; ROW_WORDS - 3]));
        whole.flat_map(|word| word.to_le_bytes()).collect()
    }

    /// Each row is a result and two operands.
    fn report(label: &str, layout: Layout, emulator: &[[u64; 3]], device: &[[u64; 3]]) -> String {
        let launch = Launch {
            ptx: String::new(),
            kernel: String::new(),
            shape: Shape::new(1, 1),
            buffer: Buffer::Filled(rows(emulator)),
            values: Vec::new(),
        };
        let outcome = Outcome::Ended(Vec::new());
        let capture = Capture { label: label.to_owned(), launch, layout, outcome };
        Differences::between(&capture, &rows(emulator), &rows(device)).details().full
    }

    #[test]
    fn an_instruction_is_listed_once_for_the_bits_that_it_reads_with_the_worst_first() {
        let layout = Layout::Instruction { operand_bits: [32, 0, 0, 0] };
        let emulator = [[10, 1, 0], [10, 1 | 7 << 32, 9], [20, 2, 0], [30, 3, 0]];
        let device = [[11, 1, 0], [11, 1 | 7 << 32, 9], [17, 2, 0], [30, 3, 0]];
        assert_eq!(
            report("ex2.approx.f32 %r0, %r1", layout, &emulator, &device),
            "// Different values: 2, by at most 3 ULP, with a median of 1\n\
             table.add_known(\"ex2.approx.f32 %r0, %r1\", &[\n    \
             (&[0x2], 0x11), // emulator 0x14, 3 ULP\n    \
             (&[0x1], 0xb), // emulator 0xa, 1 ULP\n]);\n"
        );
    }

    #[test]
    fn the_layout_says_which_words_count() {
        let (emulator, device) = ([[1, 2, 3], [4, 5, 6]], [[1, 9, 3], [7, 5, 6]]);
        let first = report("k", Layout::FirstWords, &emulator, &device);
        assert!(first.contains("values: 1") && first.contains("thread */ 1, 0x7"), "{first}");
        let all = report("k", Layout::AllWords, &emulator, &device);
        assert!(all.contains("word */ 1, 0x9") && all.contains("word */ 8, 0x7"), "{all}");
    }
}
