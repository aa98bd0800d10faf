//! The PTX version and the architecture from which an instruction exists.
//!
//! A driver refuses a module that uses one too early, so a test on the emulator must too. The table
//! has what the emulator implements and what is newer than PTX 6.3 or sm_75.

use zigkernel_ptx::{Arch, Instruction};

/// The opcode, or `*`; a modifier that it must have, or nothing; the version; the capability.
type Introduction = (&'static str, &'static str, (u32, u32), (u32, u32));

const INTRODUCTIONS: [Introduction; 20] = [
    ("bmsk", "", (7, 6), (7, 0)),
    ("cp", "async", (7, 0), (8, 0)),
    ("cvt", "f16x2", (7, 0), (8, 0)),
    ("ex2", "f16", (7, 0), (7, 5)),
    ("ldmatrix", "", (6, 5), (7, 5)),
    ("max", "f16", (7, 0), (8, 0)),
    ("min", "f16", (7, 0), (8, 0)),
    ("mma", "", (6, 5), (7, 5)),
    ("mma", "f64", (7, 0), (8, 0)),
    ("mma", "m16n8k16", (7, 0), (8, 0)),
    ("mma", "m16n8k32", (7, 0), (8, 0)),
    ("redux", "", (7, 0), (8, 0)),
    ("stmatrix", "", (7, 8), (9, 0)),
    ("szext", "", (7, 6), (7, 0)),
    ("tanh", "", (7, 0), (7, 5)),
    ("*", "NaN", (7, 0), (8, 0)),
    ("*", "bf16", (7, 0), (8, 0)),
    ("*", "bf16x2", (7, 0), (8, 0)),
    ("*", "relu", (7, 0), (8, 0)),
    ("*", "tf32", (7, 0), (8, 0)),
];

/// What `instruction` needs that its module does not declare.
pub(crate) fn unmet_need(
    instruction: &Instruction<'_>,
    version: (u32, u32),
    arch: Arch,
) -> Option<String> {
    INTRODUCTIONS.iter().find_map(|&(opcode, modifier, since, (major, minor))| {
        let applies = ["*", instruction.opcode].contains(&opcode)
            && (modifier.is_empty() || instruction.modifiers.contains(&modifier));
        let is_met = version >= since && arch.capability() >= (major, minor);
        (applies && !is_met).then(|| {
            format!(
                "it needs .version {}.{} and .target sm_{major}{minor}, or later",
                since.0, since.1
            )
        })
    })
}
