//! The parser against forms from the PTX ISA.

mod arch;
mod float_rules;
mod listing;
mod parse;
