//! A recursive-descent parser. `parser` is the cursor, and the other files have the grammar.

mod attribute;
mod call;
mod function;
mod global;
mod instruction;
mod memory;
mod metadata;
mod module;
mod parser;
mod tokens;
mod types;
mod value;
