//! The passes that keep structs and small arrays in registers.
//!
//! LLVM takes a variable off the stack only if it knows, of each load and store, which bytes of which variable it
//! touches. Each pass here removes one reason why it would not know.

pub(crate) mod array_loops;
pub(crate) mod chosen_copies;
pub(crate) mod chosen_lanes;
pub(crate) mod chosen_places;
mod loops;
mod numbers;
mod offsets;
mod pointers;
pub(crate) mod stack_arguments;
pub(crate) mod volatile_copies;
mod words;
