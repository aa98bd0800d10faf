//! Why a module does not load, and why an instruction is not decoded.

use zigkernel_ptx::{ParseError, Version};

#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    #[error("line {line}: {message}")]
    Invalid { line: u32, message: String },
    #[error(".version {}.{} is newer than a driver for CUDA {}.{} can read", .ptx.0, .ptx.1, .driver.0, .driver.1)]
    TooNew { ptx: Version, driver: (u32, u32) },
    #[error("there is no room for the module's variables")]
    OutOfMemory,
}

impl LoadError {
    pub(super) fn invalid(line: u32, message: impl Into<String>) -> Self {
        Self::Invalid { line, message: message.into() }
    }
}

impl From<ParseError> for LoadError {
    fn from(ParseError { line, message }: ParseError) -> Self {
        Self::Invalid { line, message }
    }
}

pub(super) enum DecodeError {
    /// It is valid, but the emulator does not know it. This faults only if it is executed.
    Unsupported,
    /// The same, for a special register or a function of the driver that it names.
    Lacks(String),
    /// It names this function, which nothing defines.
    Undefined(String),
}

pub(super) type Decoded<T = ()> = Result<T, DecodeError>;
