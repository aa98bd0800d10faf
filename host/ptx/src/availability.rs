//! What PTX can use: the functions that a driver has, and from which version and architecture each
//! instruction exists.

use crate::arch::Arch;
use crate::listing::Listing;
use crate::statements::ListedInstruction;
use crate::syntax::Version;

/// The functions that a module may call without defining them, since the driver links them in.
pub const DRIVER_FUNCTIONS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

pub(crate) fn is_version((major, minor): Version) -> bool {
    let last_minor = [5, 3, 2, 3, 1, 5, 8, 8, 0].get((major as usize).wrapping_sub(1));
    last_minor.is_some_and(|&last| minor <= last)
}

/// The first CUDA release (11.0 or later) whose driver reads this version of PTX.
pub fn first_driver_for(ptx: Version) -> (u32, u32) {
    match ptx {
        (..=6, _) => (11, 0),
        // CUDA 12.6 brought no new PTX version.
        (8, minor @ 6..) => (12, minor.saturating_add(1)),
        (major, minor) => (major.saturating_add(4), minor),
    }
}

/// The oldest version of PTX that can name `arch`, if there is such a GPU.
pub(crate) fn first_version_for(arch: Arch) -> Option<Version> {
    let name = arch.to_string();
    Some(match name.strip_prefix("sm_")? {
        "20" | "21" => (2, 0),
        "30" => (3, 0),
        "35" => (3, 1),
        "32" | "50" => (4, 0),
        "37" | "52" => (4, 1),
        "53" => (4, 2),
        "60" | "61" | "62" => (5, 0),
        "70" => (6, 0),
        "72" => (6, 1),
        "75" => (6, 3),
        "80" => (7, 0),
        "86" => (7, 1),
        "87" => (7, 4),
        "89" | "90" => (7, 8),
        "90a" => (8, 0),
        "100" | "100a" | "101" | "101a" => (8, 6),
        "120" | "120a" => (8, 7),
        "100f" | "101f" | "103" | "103a" | "103f" | "120f" | "121" | "121a" | "121f" => (8, 8),
        "88" | "110" | "110a" | "110f" => (9, 0),
        _ => return None,
    })
}

/// The fields are: the opcode, or `*`; the required modifiers (a dot joins two that must be adjacent, and
/// `!` marks one that must be absent); the PTX version; the compute capability.
type Introduction = (&'static str, &'static str, Version, (u32, u32));

/// Instructions newer than PTX 6.3 or sm_50. For sm_100 and later, only each instruction's first appearance
/// is listed, not every later form.
#[rustfmt::skip]
const INTRODUCTIONS: &[Introduction] = &[
    ("abs", "f16", (6, 5), (5, 3)),
    ("abs", "f16x2", (6, 5), (5, 3)),
    ("add", "bf16", (7, 8), (9, 0)),
    ("add", "bf16x2", (7, 8), (9, 0)),
    ("add", "f16", (4, 2), (5, 3)),
    ("add", "f16x2", (4, 2), (5, 3)),
    ("add", "f32.f16", (8, 6), (10, 0)),
    ("add", "f32.bf16", (8, 6), (10, 0)),
    ("alloca", "", (7, 3), (5, 2)),
    ("applypriority", "", (7, 4), (8, 0)),
    ("atom", "v2", (8, 1), (9, 0)),
    ("atom", "v4", (8, 1), (9, 0)),
    ("atom", "v8", (8, 1), (9, 0)),
    ("atom", "cta", (5, 0), (6, 0)),
    ("atom", "gpu", (5, 0), (6, 0)),
    ("atom", "sys", (5, 0), (6, 0)),
    ("atom", "f64", (5, 0), (6, 0)),
    ("atom", "f16x2", (6, 2), (6, 0)),
    ("atom", "f16", (6, 3), (7, 0)),
    ("atom", "bf16", (7, 8), (9, 0)),
    ("atom", "bf16x2", (7, 8), (9, 0)),
    ("atom", "b16", (6, 3), (7, 0)),
    ("bar", "cta", (7, 8), (3, 0)),
    ("barrier", "cluster", (7, 8), (9, 0)),
    ("barrier", "cluster acquire", (8, 0), (9, 0)),
    ("barrier", "cluster relaxed", (8, 0), (9, 0)),
    ("barrier", "cluster release", (8, 0), (9, 0)),
    ("barrier", "cta", (7, 8), (3, 0)),
    ("bmsk", "", (7, 6), (7, 0)),
    ("clusterlaunchcontrol", "", (8, 6), (10, 0)),
    ("cp", "async", (7, 0), (8, 0)),
    ("cp", "async bulk", (8, 0), (9, 0)),
    ("cp", "bulk shared::cta.global", (8, 6), (9, 0)),
    ("createpolicy", "", (7, 4), (8, 0)),
    ("cvt", "f16x2 f32", (7, 0), (8, 0)),
    ("cvt", "satfinite f16", (8, 1), (7, 0)),
    ("cvt", "satfinite f16x2 f32", (8, 1), (8, 0)),
    ("cvt", "satfinite bf16", (8, 1), (8, 0)),
    ("cvt", "satfinite bf16x2", (8, 1), (8, 0)),
    ("cvt", "f32.bf16", (7, 1), (8, 0)),
    ("cvt", "ftz f32.bf16", (7, 8), (9, 0)),
    ("cvt", "bf16 !f32", (7, 8), (9, 0)),
    ("cvt", "tf32 !rna", (7, 8), (9, 0)),
    ("cvt", "tf32 satfinite", (8, 1), (8, 0)),
    ("cvt", "tf32 satfinite !rna", (8, 6), (10, 0)),
    ("cvt", "pack", (6, 5), (7, 2)),
    ("cvt", "pack s2", (6, 5), (7, 5)),
    ("cvt", "pack u2", (6, 5), (7, 5)),
    ("cvt", "pack s4", (6, 5), (7, 5)),
    ("cvt", "pack u4", (6, 5), (7, 5)),
    ("cvt", "e4m3x2", (8, 1), (8, 9)),
    ("cvt", "e5m2x2", (8, 1), (8, 9)),
    ("cvta", "param", (7, 7), (7, 0)),
    ("discard", "", (7, 4), (8, 0)),
    ("dp2a", "", (5, 0), (6, 1)),
    ("dp4a", "", (5, 0), (6, 1)),
    ("elect", "", (8, 0), (9, 0)),
    ("ex2", "bf16", (7, 8), (9, 0)),
    ("ex2", "bf16x2", (7, 8), (9, 0)),
    ("ex2", "f16", (7, 0), (7, 5)),
    ("ex2", "f16x2", (7, 0), (7, 5)),
    ("fence", "proxy async", (8, 0), (9, 0)),
    ("fence", "mbarrier_init", (8, 0), (9, 0)),
    ("fence", "tensormap::generic", (8, 3), (9, 0)),
    ("fence", "sync_restrict::shared::cta", (8, 6), (9, 0)),
    ("fence", "sync_restrict::shared::cluster", (8, 6), (9, 0)),
    ("fence", "", (6, 0), (7, 0)),
    ("fma", "f16", (4, 2), (5, 3)),
    ("fma", "f16x2", (4, 2), (5, 3)),
    ("fma", "f32.f16", (8, 6), (10, 0)),
    ("fma", "f32.bf16", (8, 6), (10, 0)),
    ("getctarank", "", (7, 8), (9, 0)),
    ("griddepcontrol", "", (7, 8), (9, 0)),
    ("isspacep", "param", (7, 7), (7, 0)),
    ("ldmatrix", "", (6, 5), (7, 5)),
    ("lop3", "and", (8, 2), (7, 0)),
    ("lop3", "or", (8, 2), (7, 0)),
    ("mapa", "", (7, 8), (9, 0)),
    ("match", "", (6, 0), (7, 0)),
    ("max", "f16", (7, 0), (8, 0)),
    ("max", "f16x2", (7, 0), (8, 0)),
    ("max", "relu", (8, 0), (9, 0)),
    ("mbarrier", "", (7, 0), (8, 0)),
    ("mbarrier", "parity", (7, 1), (8, 0)),
    ("mbarrier", "try_wait", (7, 8), (9, 0)),
    ("mbarrier", "expect_tx", (8, 0), (9, 0)),
    ("mbarrier", "complete_tx", (8, 0), (9, 0)),
    ("mbarrier", "shared::cluster", (8, 0), (9, 0)),
    ("mbarrier", "acquire", (8, 0), (8, 0)),
    ("mbarrier", "release", (8, 0), (8, 0)),
    ("mbarrier", "relaxed", (8, 6), (9, 0)),
    ("min", "f16", (7, 0), (8, 0)),
    ("min", "f16x2", (7, 0), (8, 0)),
    ("min", "relu", (8, 0), (9, 0)),
    ("mma", "m8n8k4", (6, 4), (7, 0)),
    ("mma", "m8n8k16", (6, 5), (7, 5)),
    ("mma", "m8n8k32", (6, 5), (7, 5)),
    ("mma", "m16n8k8", (6, 5), (7, 5)),
    ("mma", "f64", (7, 0), (8, 0)),
    ("mma", "f64 !m8n8k4", (7, 8), (9, 0)),
    ("mma", "m16n8k16", (7, 0), (8, 0)),
    ("mma", "m16n8k32", (7, 0), (8, 0)),
    ("mma", "sp", (7, 1), (8, 0)),
    ("mma", "e4m3", (8, 4), (8, 9)),
    ("mma", "e5m2", (8, 4), (8, 9)),
    ("mma", "e4m3 m16n8k16", (8, 7), (8, 9)),
    ("mma", "e5m2 m16n8k16", (8, 7), (8, 9)),
    ("mma", "e4m3 f16", (8, 7), (8, 9)),
    ("mma", "e5m2 f16", (8, 7), (8, 9)),
    ("movmatrix", "", (7, 8), (7, 5)),
    ("mul", "bf16", (7, 8), (9, 0)),
    ("mul", "bf16x2", (7, 8), (9, 0)),
    ("mul", "f16", (4, 2), (5, 3)),
    ("mul", "f16x2", (4, 2), (5, 3)),
    ("multimem", "", (8, 1), (9, 0)),
    ("nanosleep", "", (6, 3), (7, 0)),
    ("neg", "f16", (4, 2), (5, 3)),
    ("neg", "f16x2", (4, 2), (5, 3)),
    ("prefetch", "tensormap", (8, 0), (9, 0)),
    ("red", "async", (8, 1), (9, 0)),
    ("red", "v2", (8, 1), (9, 0)),
    ("red", "v4", (8, 1), (9, 0)),
    ("red", "v8", (8, 1), (9, 0)),
    ("red", "cta", (5, 0), (6, 0)),
    ("red", "gpu", (5, 0), (6, 0)),
    ("red", "sys", (5, 0), (6, 0)),
    ("red", "f64", (5, 0), (6, 0)),
    ("red", "f16x2", (6, 2), (6, 0)),
    ("red", "f16", (6, 3), (7, 0)),
    ("red", "bf16", (7, 8), (9, 0)),
    ("red", "bf16x2", (7, 8), (9, 0)),
    ("redux", "", (7, 0), (8, 0)),
    ("redux", "f32", (8, 6), (10, 0)),
    ("set", "bf16", (7, 8), (9, 0)),
    ("set", "bf16x2", (7, 8), (9, 0)),
    ("set", "f16", (4, 2), (5, 3)),
    ("set", "f16x2", (4, 2), (5, 3)),
    ("set", "u16.f16", (6, 5), (5, 3)),
    ("set", "s16.f16", (6, 5), (5, 3)),
    ("set", "u32.f16", (6, 5), (5, 3)),
    ("set", "s32.f16", (6, 5), (5, 3)),
    ("set", "u32.f16x2", (6, 5), (5, 3)),
    ("set", "s32.f16x2", (6, 5), (5, 3)),
    ("setmaxnreg", "", (8, 0), (9, 0)),
    ("setp", "bf16", (7, 8), (9, 0)),
    ("setp", "bf16x2", (7, 8), (9, 0)),
    ("setp", "f16", (4, 2), (5, 3)),
    ("setp", "f16x2", (4, 2), (5, 3)),
    ("st", "async", (8, 1), (9, 0)),
    ("st", "bulk", (8, 6), (10, 0)),
    ("stackrestore", "", (7, 3), (5, 2)),
    ("stacksave", "", (7, 3), (5, 2)),
    ("stmatrix", "", (7, 8), (9, 0)),
    ("sub", "bf16", (7, 8), (9, 0)),
    ("sub", "bf16x2", (7, 8), (9, 0)),
    ("sub", "f16", (4, 2), (5, 3)),
    ("sub", "f16x2", (4, 2), (5, 3)),
    ("sub", "f32.f16", (8, 6), (10, 0)),
    ("sub", "f32.bf16", (8, 6), (10, 0)),
    ("szext", "", (7, 6), (7, 0)),
    ("tanh", "", (7, 0), (7, 5)),
    ("tanh", "bf16", (7, 8), (9, 0)),
    ("tanh", "bf16x2", (7, 8), (9, 0)),
    ("tcgen05", "", (8, 6), (10, 0)),
    ("tensormap", "", (8, 3), (9, 0)),
    ("wgmma", "", (8, 0), (9, 0)),
    ("wgmma", "sp", (8, 2), (9, 0)),
    ("wgmma", "s8 u8", (8, 4), (9, 0)),
    ("wmma", "", (6, 0), (7, 0)),
    ("wmma", "s8", (6, 3), (7, 2)),
    ("wmma", "u8", (6, 3), (7, 2)),
    ("wmma", "m8n8k32", (6, 3), (7, 5)),
    ("wmma", "m8n8k128", (6, 3), (7, 5)),
    ("wmma", "f64", (7, 0), (8, 0)),
    ("wmma", "m16n16k8", (7, 0), (8, 0)),
    ("*", "NaN", (7, 0), (8, 0)),
    ("*", "b128", (8, 3), (7, 0)),
    ("*", "b128 sys", (8, 4), (7, 0)),
    ("*", "f32x2", (8, 6), (10, 0)),
    ("*", "oob", (8, 1), (9, 0)),
    ("*", "param::entry", (8, 3), (3, 0)),
    ("*", "param::func", (8, 3), (3, 0)),
    ("*", "bf16", (7, 0), (8, 0)),
    ("*", "bf16x2", (7, 0), (8, 0)),
    ("*", "relu", (7, 0), (8, 0)),
    ("*", "tf32", (7, 0), (8, 0)),
    ("*", "xorsign", (7, 2), (8, 6)),
    ("*", "L1::evict_first", (7, 4), (7, 0)),
    ("*", "L1::evict_last", (7, 4), (7, 0)),
    ("*", "L1::evict_normal", (7, 4), (7, 0)),
    ("*", "L1::evict_unchanged", (7, 4), (7, 0)),
    ("*", "L1::no_allocate", (7, 4), (7, 0)),
    ("*", "L2::64B", (7, 4), (7, 5)),
    ("*", "L2::128B", (7, 4), (7, 5)),
    ("*", "L2::256B", (7, 4), (8, 0)),
    ("*", "L2::cache_hint", (7, 4), (8, 0)),
    ("*", "L2::evict_last", (7, 4), (8, 0)),
    ("*", "L2::evict_normal", (7, 4), (8, 0)),
    ("*", "shared::cta", (7, 8), (3, 0)),
    ("*", "shared::cluster", (7, 8), (9, 0)),
    ("*", "acq_rel", (6, 0), (7, 0)),
    ("*", "acquire", (6, 0), (7, 0)),
    ("*", "relaxed", (6, 0), (7, 0)),
    ("*", "release", (6, 0), (7, 0)),
    ("*", "weak", (6, 0), (7, 0)),
    ("*", "cluster", (7, 8), (9, 0)),
    ("*", "mmio", (8, 2), (7, 0)),
    ("*", "s16x2", (8, 0), (9, 0)),
    ("*", "u16x2", (8, 0), (9, 0)),
];

/// The oldest PTX version and the oldest architecture that have an instruction. If PTX 6.3 has the
/// instruction on sm_50, returns the version and architecture of the first PTX.
pub fn introduction(opcode: &str, modifiers: &[&str]) -> (Version, Arch) {
    let has = |wanted: &str| match wanted.split_once('.') {
        Some((first, second)) => modifiers.windows(2).any(|pair| pair == [first, second]),
        None => modifiers.contains(&wanted.trim_start_matches('!')) != wanted.starts_with('!'),
    };
    // This runs for every instruction of a module, and most rows fail at their first letters.
    let may_have =
        |needed: &str| needed.is_empty() || modifiers.iter().any(|each| needed.starts_with(each));
    let applies = |(name, needed, ..): &&Introduction| {
        (*name == opcode || *name == "*") && may_have(needed) && needed.split_whitespace().all(has)
    };
    let latest = |(version, arch): (Version, Arch), &(.., since, (major, minor)): &Introduction| {
        (version.max(since), arch.max(Arch::new(major, minor)))
    };
    INTRODUCTIONS.iter().filter(applies).fold(((1, 0), Arch::new(1, 0)), latest)
}

/// The oldest version of PTX and compute capability that have a special register or a kernel's directive.
pub(crate) fn introduction_of_name(name: &str) -> (Version, (u32, u32)) {
    match name {
        "%aggr_smem_size" => ((8, 1), (9, 0)),
        "%current_graph_exec" => ((8, 0), (5, 0)),
        _ if name.starts_with("%reserved_smem_offset") => ((7, 6), (8, 0)),
        _ if name.contains("cluster") => ((7, 8), (9, 0)),
        _ => ((1, 0), (1, 0)),
    }
}

/// The oldest version of PTX that has an instruction for `arch`.
pub(crate) fn version_on(arch: Arch, opcode: &str, modifiers: &[&str]) -> Version {
    let (version, _) = introduction(opcode, modifiers);
    // These came to sm_90 earlier than to sm_89.
    let is_early = arch.capability() >= (9, 0)
        && modifiers.iter().any(|name| matches!(*name, "e4m3x2" | "e5m2x2"));
    if is_early { (7, 8) } else { version }
}

impl Listing<'_> {
    /// The oldest version of PTX that has `instruction`, with the operands that it has here.
    pub fn version_for(&self, instruction: &ListedInstruction<'_>) -> Version {
        let arch = self.outline().map_or(Arch::new(9, 0), |module| module.arch);
        let version = version_on(arch, instruction.opcode, &instruction.modifiers);
        // A register there may be the predicate that skips the source.
        let is_register = |operand: &&str| !operand.starts_with(|c: char| c.is_ascii_digit());
        let may_skip = instruction.opcode == "cp"
            && self.operands(instruction).get(3).is_some_and(is_register);
        if may_skip { version.max((7, 5)) } else { version }
    }
}
