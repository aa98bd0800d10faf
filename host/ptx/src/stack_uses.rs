//! Finds the source lines that make a kernel use the stack.

use std::collections::{BTreeSet, HashMap};

use crate::listing::Listing;
use crate::statements::ListedInstruction;

impl Listing<'_> {
    /// The file and the number of each line at which `kernel`, or a function that it calls, reads or writes the
    /// stack or takes an address in it. A function without lines counts at its call.
    pub fn stack_uses(&self, kernel: &str) -> BTreeSet<(String, u32)> {
        let bodies = self.functions().filter(|(function, _)| function.body.is_some());
        let bodies: HashMap<_, _> = bodies.map(|(function, span)| (function.name, span)).collect();
        let (mut uses, mut seen, mut pending) =
            (BTreeSet::new(), BTreeSet::new(), vec![(kernel, None)]);
        while let Some((name, call)) = pending.pop() {
            let Some(span) = bodies.get(name).filter(|_| seen.insert((name, call.clone()))) else {
                continue;
            };
            let place = |instruction: &ListedInstruction<'_>| {
                self.source_of(instruction.line).map(|(file, at)| (file, at.line)).or(call.clone())
            };
            for instruction in self.instructions_in(span) {
                if self.uses_stack(instruction) {
                    uses.extend(place(instruction));
                } else if instruction.opcode == "call" {
                    let callee = self
                        .names_in(&instruction.span)
                        .map(|(name, _)| name)
                        .find(|name| bodies.contains_key(name));
                    pending.extend(callee.map(|callee| (callee, place(instruction))));
                }
            }
        }
        uses
    }

    /// LLVM and nvcc keep the generic address of a function's frame in `%SP`.
    fn uses_stack(&self, instruction: &ListedInstruction<'_>) -> bool {
        let has_frame_pointer = || self.names_in(&instruction.span).any(|(name, _)| name == "%SP");
        instruction.opcode != "cvta"
            && (instruction.modifiers.contains(&"local") || has_frame_pointer())
    }
}
