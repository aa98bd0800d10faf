//! Where an instruction came from.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) instruction: String,
    pub(crate) ptx_line: u32,
    /// The source file, line and column, if the PTX has line information.
    pub(crate) source: Option<(Arc<str>, u32, u32)>,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line, column)) = &self.source {
            write!(f, "{file}:{line}:{column}, ")?;
        }
        write!(f, "`{}` on line {} of the PTX", self.instruction, self.ptx_line)
    }
}
