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
    /// Valid PTX that the emulator does not implement. It faults only if it is executed.
    Unsupported,
    /// Like `Unsupported`, but what is missing is this special register or driver function.
    Lacks(String),
    /// The instruction refers to this function, which the module does not define.
    Undefined(String),
}

pub(super) type Decoded<T = ()> = Result<T, DecodeError>;
