//! The parser against forms from the PTX ISA.

mod arch;
mod parse;
