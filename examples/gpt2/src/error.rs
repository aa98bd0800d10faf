//! What can go wrong.

/// Why a model does not load or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The device or a launch has failed.
    #[error(transparent)]
    Device(#[from] zigkernel::Error),
    /// The weights or their sizes are not those of a GPT-2.
    #[error("this is not a GPT-2: {0}")]
    Model(String),
    /// The model cannot take these tokens.
    #[error("{0}")]
    Tokens(String),
}

impl From<zigkernel::cudarc::driver::DriverError> for Error {
    fn from(error: zigkernel::cudarc::driver::DriverError) -> Self {
        Self::Device(error.into())
    }
}
