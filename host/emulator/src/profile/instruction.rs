//! Classifies an instruction by its name, for the instruction mix and the operation counts.

use zigkernel_profile::Counts;

use crate::program::WARPGROUP;

/// An opcode with its modifiers, as in `fma.rn.f32`.
#[derive(Clone, Copy)]
pub(super) struct Name<'a>(pub(super) &'a str);

impl Name<'_> {
    pub(super) fn opcode(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    pub(super) fn has(self, modifier: &str) -> bool {
        self.0.split('.').skip(1).any(|own| own.split("::").next() == Some(modifier))
    }

    /// The number of floats in each operand: 2 for `f16x2`, and 0 for an integer type.
    fn floats(self) -> u64 {
        match self.0.rsplit('.').next() {
            Some("f16" | "bf16" | "f32" | "f64") => 1,
            Some("f16x2" | "bf16x2" | "f32x2") => 2,
            _ => 0,
        }
    }

    /// Returns the counter of the instruction mix that this instruction belongs to.
    pub(super) fn kind(self, counts: &mut Counts) -> &mut u64 {
        match self.opcode() {
            "ld" | "st" if self.has("param") => &mut counts.move_instructions,
            "mov" | "cvt" | "cvta" | "mapa" | "selp" | "slct" | "movmatrix" => {
                &mut counts.move_instructions
            }
            _ if self.is_product() => &mut counts.tensor_instructions,
            "ld" | "ldu" | "st" | "atom" | "red" | "cp" | "ldmatrix" | "stmatrix" | "wmma"
            | "prefetch" | "prefetchu" => &mut counts.memory_instructions,
            "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "nanosleep" => {
                &mut counts.control_instructions
            }
            "bar" | "barrier" | "membar" | "fence" | "shfl" | "vote" | "match" | "redux"
            | "activemask" | "mbarrier" | "elect" | "wgmma" | "setmaxnreg" => {
                &mut counts.sync_instructions
            }
            _ if self.floats() > 0 => &mut counts.float_instructions,
            _ => &mut counts.integer_instructions,
        }
    }

    fn is_product(self) -> bool {
        self.opcode() == "mma" || self.has("mma") || self.has("mma_async")
    }

    /// Float operations per lane. As in Nsight Compute's roofline, only sums and products count.
    pub(super) fn float_operations(self) -> u64 {
        match self.opcode() {
            "add" | "sub" | "mul" => self.floats(),
            "fma" | "mad" => 2 * self.floats(),
            _ => 0,
        }
    }

    /// Tensor core operations per warp.
    pub(super) fn tensor_operations(self) -> u64 {
        let volume = |shape: &str| {
            let sizes = shape.strip_prefix('m')?.split(['n', 'k']);
            sizes.map(|size| size.parse::<u64>().ok()).product::<Option<u64>>()
        };
        // With this shape and type, a warp makes four products at once.
        let products = if self.has("m8n8k4") && self.has("f16") { 4 } else { 1 };
        let warps = if self.opcode() == "wgmma" { WARPGROUP as u64 } else { 1 };
        self.0
            .split('.')
            .find_map(volume)
            .filter(|_| self.is_product())
            .map_or(0, |volume| 2 * products * volume / warps)
    }
}
