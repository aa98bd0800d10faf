//! Reads `forms.txt`, and finds the forms that an instruction's modifiers fit.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::types::Space;

const ANYTHING: &str = "...";

const MAY_REPEAT: [&str; 9] =
    ["approx", "cc", "NaN", "relu", "sat", "satfinite", "shiftamt", "sync", "uni"];

pub(super) struct Form {
    /// The modifiers that are really part of the instruction's name.
    leading: Vec<Place>,
    places: Vec<Place>,
    takes_other_modifiers: bool,
    /// `None` if the operands may be anything.
    pub(super) operands: Option<Vec<Pattern>>,
}

/// Where one modifier goes.
struct Place {
    choices: Vec<&'static str>,
    is_optional: bool,
}

/// What one operand must be. The head of `forms.txt` explains the marks.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    /// A type, a letter that stands for one, or a word such as `label`.
    pub(super) kind: &'static str,
    pub(super) count: Count,
    pub(super) is_result: bool,
    pub(super) is_optional: bool,
    pub(super) may_be_wider: bool,
    pub(super) may_be_pair: bool,
    pub(super) may_select: bool,
    pub(super) may_be_variable: bool,
    pub(super) may_be_special: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Count {
    One,
    ByModifier,
    Vector(usize),
}

static FORMS: LazyLock<HashMap<&str, Vec<Form>>> = LazyLock::new(|| {
    let mut sets = HashMap::<&str, Vec<&str>>::new();
    let mut forms = HashMap::<&str, Vec<Form>>::new();
    for line in include_str!("forms.txt").lines().filter(|line| !line.starts_with('#')) {
        if let Some((name, choices)) = line.split_once(" = ") {
            sets.insert(name, expand(choices, &sets));
        } else if let Some((head, operands)) = line.split_once(" :") {
            let (opcodes, modifiers) = head.split_once(' ').unwrap_or((head, ""));
            for opcode in opcodes.split('|') {
                forms.entry(opcode).or_default().push(Form::read(modifiers, operands, &sets));
            }
        }
    }
    forms
});

fn expand(choices: &'static str, sets: &HashMap<&str, Vec<&'static str>>) -> Vec<&'static str> {
    choices.split('|').flat_map(|word| sets.get(word).cloned().unwrap_or(vec![word])).collect()
}

pub(super) fn fitting(opcode: &str, modifiers: &[&str]) -> Vec<&'static Form> {
    FORMS.get(opcode).into_iter().flatten().filter(|form| form.fits(modifiers)).collect()
}

impl Form {
    fn read(
        modifiers: &'static str,
        operands: &'static str,
        sets: &HashMap<&str, Vec<&'static str>>,
    ) -> Self {
        let place = |word: &'static str| Place {
            choices: expand(word.trim_matches(['.', '?']), sets),
            is_optional: word.ends_with('?'),
        };
        let patterns = operands.split_whitespace().map(Pattern::read);
        let words = modifiers.trim_end_matches(ANYTHING).split_whitespace();
        Self {
            leading: words.clone().filter(|word| word.starts_with('.')).map(place).collect(),
            places: words.filter(|word| !word.starts_with('.')).map(place).collect(),
            takes_other_modifiers: modifiers.ends_with(ANYTHING),
            operands: (!operands.ends_with(ANYTHING)).then(|| patterns.collect()),
        }
    }

    fn fits(&self, mut modifiers: &[&str]) -> bool {
        for place in &self.leading {
            match modifiers {
                [first, rest @ ..] if place.choices.contains(first) => modifiers = rest,
                _ if place.is_optional => {}
                _ => return false,
            }
        }
        let mut free = Vec::from_iter(&self.places);
        let mut filled = Vec::<&str>::new();
        for modifier in modifiers {
            match free.iter().position(|place| place.choices.contains(modifier)) {
                Some(index) => {
                    free.remove(index);
                    filled.push(modifier);
                }
                None if filled.contains(modifier) && MAY_REPEAT.contains(modifier) => {}
                None if self.takes_other_modifiers => {}
                None => return false,
            }
        }
        free.iter().all(|place| place.is_optional) && self.has_in_order(&filled)
    }

    fn has_in_order(&self, modifiers: &[&str]) -> bool {
        let is_layout = |name: &str| matches!(name, "row" | "col");
        let is_space = |name: &str| Space::from_name(name).is_some();
        [is_type, is_layout, is_space].into_iter().all(|is_ordered: fn(&str) -> bool| {
            let places = self.places.iter().filter(|place| is_ordered(place.choices[0]));
            let given = modifiers.iter().filter(|name| is_ordered(name));
            self.takes_other_modifiers
                || places.zip(given).all(|(place, name)| place.choices.contains(name))
        })
    }
}

/// Includes types that no register has, such as `e4m3x2`.
pub(super) fn is_type(modifier: &str) -> bool {
    let number =
        ["bf", "tf", "b", "u", "s", "f", "e"].iter().find_map(|kind| modifier.strip_prefix(kind));
    let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    modifier == "pred" || number.is_some_and(starts_with_digit) && !modifier.ends_with('e')
}

impl Pattern {
    fn read(text: &'static str) -> Self {
        let bare = text.trim_start_matches(['=', '&', '%']);
        let (kind, marks) =
            bare.split_at(bare.find(['+', '*', '{', '|', '.', '?']).unwrap_or(bare.len()));
        let count = match marks.trim_matches(['{', '}']).parse() {
            Ok(len) => Count::Vector(len),
            Err(_) if marks.contains('*') => Count::ByModifier,
            Err(_) => Count::One,
        };
        Self {
            kind,
            count,
            is_result: text.starts_with('='),
            is_optional: marks.contains('?'),
            may_be_wider: marks.contains('+'),
            may_be_pair: marks.contains('|'),
            may_select: marks.contains('.'),
            may_be_variable: text.contains('&'),
            may_be_special: text.contains('%'),
        }
    }
}
