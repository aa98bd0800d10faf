//! Which instructions use the result of another.

use std::cell::OnceCell;
use std::collections::HashMap;

use zigkernel_ptx::{ListedInstruction, Listing};

/// A register, as the number of its function and its name.
type Register<'a> = (usize, &'a str);

pub(super) struct Readers<'l, 'a> {
    ptx: &'l Listing<'a>,
    function_starts: Vec<usize>,
    /// Built lazily, since most files never need it.
    mentions: OnceCell<HashMap<Register<'a>, Vec<&'l ListedInstruction<'a>>>>,
}

impl<'l, 'a> Readers<'l, 'a> {
    pub(super) fn new(ptx: &'l Listing<'a>) -> Self {
        let function_starts = ptx.functions().map(|(_, span)| span.start).collect();
        Self { ptx, function_starts, mentions: OnceCell::new() }
    }

    /// The other instructions of its function that name its first operand. Some may only write it.
    pub(super) fn of_result(
        &self,
        instruction: &ListedInstruction<'a>,
    ) -> impl Iterator<Item = &'l ListedInstruction<'a>> {
        let mentions = self.mentions.get_or_init(|| {
            let mut mentions = HashMap::<_, Vec<_>>::new();
            for each in self.ptx.instructions() {
                for register in self.registers(each) {
                    mentions.entry(register).or_default().push(each);
                }
            }
            mentions
        });
        let all = self.registers(instruction).next().and_then(|result| mentions.get(&result));
        all.into_iter().flatten().copied().filter(move |each| each.span != instruction.span)
    }

    fn registers(&self, instruction: &ListedInstruction<'_>) -> impl Iterator<Item = Register<'a>> {
        let function =
            self.function_starts.partition_point(|&start| start < instruction.span.start);
        // The first name is the opcode.
        self.ptx.names_in(&instruction.span).skip(1).map(move |(name, _)| (function, name))
    }
}
