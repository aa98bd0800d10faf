//! Leaves only ASCII in the PTX, since ptxas refuses all else even in a comment.
//!
//! `acceptance` has refused such characters anywhere but in a comment or a string.
//!
//! ```text
//! add.s32 %r1, %r0, 1; // größer
//!     ↓
//! add.s32 %r1, %r0, 1; // gr??er
//! ```

use zigkernel_ptx::{Edits, Listing};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(ptx: &Listing<'_>, edits: &mut Edits, _: &Context<'_>) -> Result {
    for (start, character) in ptx.text().match_indices(|c: char| !c.is_ascii()) {
        edits.replace(start..start + character.len(), "?");
    }
    Ok(())
}
