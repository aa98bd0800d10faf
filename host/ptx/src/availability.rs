//! What PTX can use: the functions that a driver has, and from which version and architecture each
//! instruction exists.

use crate::{Arch, Version};

/// The functions that a module may call without defining them, since the driver links them in.
pub const DRIVER_FUNCTIONS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// The opcode, or `*`; the modifiers that it must have; the version; the compute capability.
type Introduction = (&'static str, &'static str, Version, (u32, u32));

/// What is newer than PTX 6.3 or sm_75. Of the instructions for sm_90 and later, it has only when
/// each first came, and not every later form.
#[rustfmt::skip]
const INTRODUCTIONS: &[Introduction] = &[
    ("applypriority", "", (7, 4), (8, 0)),
    ("atom", "v2", (8, 1), (9, 0)),
    ("atom", "v4", (8, 1), (9, 0)),
    ("atom", "v8", (8, 1), (9, 0)),
    ("barrier", "cluster", (7, 8), (9, 0)),
    ("bmsk", "", (7, 6), (7, 0)),
    ("cp", "async", (7, 0), (8, 0)),
    ("cp", "async bulk", (8, 0), (9, 0)),
    ("createpolicy", "", (7, 4), (8, 0)),
    ("cvt", "f16x2 f32", (7, 0), (8, 0)),
    ("cvt", "pack", (6, 5), (7, 2)),
    ("cvt", "e4m3x2", (7, 8), (8, 9)),
    ("cvt", "e5m2x2", (7, 8), (8, 9)),
    ("discard", "", (7, 4), (8, 0)),
    ("elect", "", (8, 0), (9, 0)),
    ("ex2", "f16", (7, 0), (7, 5)),
    ("ex2", "f16x2", (7, 0), (7, 5)),
    ("fence", "proxy async", (8, 0), (9, 0)),
    ("getctarank", "", (7, 8), (9, 0)),
    ("griddepcontrol", "", (7, 8), (9, 0)),
    ("ldmatrix", "", (6, 5), (7, 5)),
    ("mapa", "", (7, 8), (9, 0)),
    ("max", "f16", (7, 0), (8, 0)),
    ("max", "f16x2", (7, 0), (8, 0)),
    ("mbarrier", "", (7, 0), (8, 0)),
    ("mbarrier", "parity", (7, 1), (8, 0)),
    ("mbarrier", "try_wait", (7, 8), (9, 0)),
    ("mbarrier", "expect_tx", (8, 0), (9, 0)),
    ("min", "f16", (7, 0), (8, 0)),
    ("min", "f16x2", (7, 0), (8, 0)),
    ("mma", "m8n8k4", (6, 4), (7, 0)),
    ("mma", "m8n8k16", (6, 5), (7, 5)),
    ("mma", "m8n8k32", (6, 5), (7, 5)),
    ("mma", "m16n8k8", (6, 5), (7, 5)),
    ("mma", "f64", (7, 0), (8, 0)),
    ("mma", "m16n8k16", (7, 0), (8, 0)),
    ("mma", "m16n8k32", (7, 0), (8, 0)),
    ("mma", "sp", (7, 1), (8, 0)),
    ("mma", "e4m3", (8, 4), (8, 9)),
    ("mma", "e5m2", (8, 4), (8, 9)),
    ("movmatrix", "", (7, 8), (7, 5)),
    ("multimem", "", (8, 1), (9, 0)),
    ("red", "v2", (8, 1), (9, 0)),
    ("red", "v4", (8, 1), (9, 0)),
    ("red", "v8", (8, 1), (9, 0)),
    ("redux", "", (7, 0), (8, 0)),
    ("setmaxnreg", "", (8, 0), (9, 0)),
    ("stmatrix", "", (7, 8), (9, 0)),
    ("szext", "", (7, 6), (7, 0)),
    ("tanh", "", (7, 0), (7, 5)),
    ("tcgen05", "", (8, 6), (10, 0)),
    ("wgmma", "", (8, 0), (9, 0)),
    ("*", "NaN", (7, 0), (8, 0)),
    ("*", "b128", (8, 3), (7, 0)),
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
];

/// The oldest version of PTX and the oldest architecture that have an instruction. For one that
/// PTX 6.3 has on sm_75, they are those of the first PTX.
pub fn introduction(opcode: &str, modifiers: &[&str]) -> (Version, Arch) {
    let applies = |(name, needed, ..): &&Introduction| {
        (*name == opcode || *name == "*")
            && needed.split_whitespace().all(|one| modifiers.contains(&one))
    };
    let latest = |(version, arch): (Version, Arch), &(.., since, (major, minor)): &Introduction| {
        (version.max(since), arch.max(Arch::new(major, minor)))
    };
    INTRODUCTIONS.iter().filter(applies).fold(((1, 0), Arch::new(1, 0)), latest)
}
