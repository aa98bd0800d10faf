//! Makes sure that the passes on PTX can tell the user's PTX, which they must leave, from LLVM's.
//!
//! They go by the comments that LLVM writes around inline PTX. It writes none around the assembly of a
//! file, and PTX that was pasted from a compiler's output has such comments of its own.
//!
//! ```text
//! call void asm "// end inline asm\0Aneg.f32 a, b;", ""()
//!     ↓
//! call void asm "// end inline PTX\0Aneg.f32 a, b;", ""()
//! ```

use zigkernel_llvm_ir::{Callee, Instruction, Module};
use zigkernel_ptx::{INLINE_END, INLINE_START};

use crate::passes::context::Context;
use crate::passes::error::Result;

const HARMLESS: &[u8; INLINE_END.len()] = b"// end inline PTX";

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for call in module.instructions_mut().filter_map(Instruction::as_call_mut) {
        if let Callee::Assembly { template, .. } = &mut call.callee {
            reword_ends(template);
        }
    }
    if !module.assembly.is_empty() {
        module.assembly.iter_mut().for_each(|line| reword_ends(line));
        module.assembly.insert(0, INLINE_START.into());
        module.assembly.push(INLINE_END.into());
    }
    Ok(())
}

fn reword_ends(ptx: &mut [u8]) {
    for start in 0..ptx.len() {
        if ptx[start..].starts_with(INLINE_END.as_bytes()) {
            ptx[start..][..HARMLESS.len()].copy_from_slice(HARMLESS);
        }
    }
}
