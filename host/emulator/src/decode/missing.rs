//! Finds a module's instructions that the emulator does not implement, without a launch.

use zigkernel_ptx::ParseError;

use super::error::LoadError;
use super::load::build;

/// An instruction that the emulator does not implement. It faults if a thread reaches it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MissingInstruction {
    /// Its opcode and modifiers, such as `tex.2d.v4.f32.f32`, or the special register or the
    /// function that it names.
    pub name: String,
    /// Its line in the PTX, from 1.
    pub line: u32,
}

/// Returns a module's unimplemented instructions, in order. Fails if the module would not load at
/// all.
pub fn missing_instructions(ptx: &str) -> Result<Vec<MissingInstruction>, ParseError> {
    let module = zigkernel_ptx::parse(ptx)?;
    let program = build(&module, module.arch, &mut |_| Some(0)).map_err(|error| match error {
        LoadError::Invalid { line, message } => ParseError { line, message },
        other => ParseError { line: 1, message: other.to_string() },
    })?;
    let missing = program.missing.into_iter();
    Ok(missing.map(|each| MissingInstruction { name: each.name, line: each.ptx_line }).collect())
}
