//! The functions and variables of one module.

use std::sync::Arc;

use super::function::Function;

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) ptx: Arc<str>,
    pub(crate) functions: Vec<Function>,
    /// The total number of basic blocks in all functions.
    pub(crate) block_count: u32,
    /// The shared variables, indexed by region. Region 0 is dynamic shared memory, which has no
    /// name or size of its own.
    pub(crate) shared: Vec<SharedVariable>,
    /// The variables in global and constant memory.
    pub(crate) variables: Vec<Variable>,
    /// For each region of constant memory, the index of its variable in `variables`.
    pub(crate) constants: Vec<usize>,
    /// The compute capability of the module's `.target`.
    pub(crate) capability: (u32, u32),
    /// The features that the module uses but the emulator lacks. Each faults only if it is reached.
    pub(crate) missing: Vec<Missing>,
}

#[derive(Default)]
pub(crate) struct SharedVariable {
    pub(crate) name: String,
    pub(crate) size: u32,
    /// The variable's default offset in its region, which is also its alignment.
    /// `Program::shared_skews` may choose another offset.
    pub(crate) skew: u32,
}

pub(crate) struct Variable {
    /// The name by which the host can look the variable up. `None` if it is local to a function.
    pub(crate) symbol: Option<String>,
    /// The address in global memory. The host accesses a constant through such an address too.
    pub(crate) address: u64,
    pub(crate) size: usize,
    /// The explicit parts of the initial value, each with its offset. All other bytes are zero.
    pub(crate) initial: Vec<(usize, Vec<u8>)>,
}

pub(crate) struct Missing {
    /// An instruction, a special register or a function.
    pub(crate) name: String,
    pub(crate) ptx_line: u32,
}

impl Program {
    pub(crate) fn constant_size(&self) -> u32 {
        let sizes = self.constants.iter().map(|&index| self.variables[index].size);
        sizes.sum::<usize>().try_into().unwrap_or(u32::MAX)
    }

    /// The bytes of shared memory that a kernel declares.
    pub(crate) fn static_shared(&self, kernel: &Function) -> u32 {
        kernel.shared.iter().map(|&region| self.shared[region].size).sum()
    }

    /// Returns each shared variable's offset in its region, indexed by region.
    ///
    /// A `wgmma` descriptor keeps only the low bits of an address. So in a kernel that uses the
    /// async proxy, those bits must distinguish the variables, as they do on a GPU, where the first
    /// variable follows 1 KiB of reserved memory.
    pub(crate) fn shared_skews(&self, kernel: &Function) -> Vec<u32> {
        const RESERVED: u32 = 1024;
        let mut skews = Vec::from_iter(self.shared.iter().map(|variable| variable.skew));
        if !kernel.uses_async_proxy {
            return skews;
        }
        let mut end = RESERVED;
        for &region in kernel.shared.range(1..).chain(kernel.shared.get(&0)) {
            let alignment = self.shared[region].skew.max(1);
            // CUTLASS and Triton rely on the start address of dynamic shared memory when there is
            // no static shared memory.
            let is_alone = region == 0 && end == RESERVED && alignment <= RESERVED;
            skews[region] = if is_alone { end } else { odd_multiple(alignment, end) };
            end = skews[region] + self.shared[region].size;
        }
        skews
    }

    /// All the functions that a launch of `kernel` may run.
    pub(crate) fn reached_by<'p>(
        &'p self,
        kernel: &'p Function,
    ) -> impl Iterator<Item = &'p Function> {
        kernel.callees.iter().map(|&index| &self.functions[index])
    }
}

/// Returns the smallest odd multiple of `alignment` that is at least `least`.
fn odd_multiple(alignment: u32, least: u32) -> u32 {
    (least + alignment).next_multiple_of(2 * alignment) - alignment
}
