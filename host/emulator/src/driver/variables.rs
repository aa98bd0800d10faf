//! The memory of a module's variables.

use std::sync::Arc;

use crate::decode::Request;
use crate::memory::{Allocation, GlobalMemory, Kind};
use crate::program::Program;

/// The allocations, in the order of the program's variables. They are freed on drop.
#[derive(Default)]
pub(super) struct Variables(pub(super) Vec<Arc<Allocation>>);

impl Variables {
    /// Allocates a variable and returns its address, or `None` if there is no room.
    pub(super) fn allocate(
        &mut self,
        Request { name, size, skew, is_const }: Request,
    ) -> Option<u64> {
        self.0.push(GlobalMemory::allocate(size, skew, Kind::Variable { name, is_const })?);
        self.0.last().map(|variable| variable.address)
    }

    pub(super) fn initialise(&self, program: &Program) {
        for (memory, variable) in self.0.iter().zip(&program.variables) {
            for (offset, bytes) in &variable.initial {
                let to = memory
                    .range(memory.address + *offset as u64, bytes.len())
                    .expect("the decoder has checked it");
                // SAFETY: the range is checked, and no kernel has its address yet.
                unsafe { to.copy_from(bytes.as_ptr(), bytes.len()) };
            }
        }
    }
}

impl Drop for Variables {
    fn drop(&mut self) {
        for variable in &self.0 {
            GlobalMemory::free(variable.address);
        }
    }
}
