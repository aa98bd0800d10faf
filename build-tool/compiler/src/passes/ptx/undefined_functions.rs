//! Refuses a call of a function that neither the file nor the driver defines.
//!
//! It comes before the check of the syntax, since a misspelt intrinsic's name is not even PTX.

use zigkernel_llvm_ir::Symbol;
use zigkernel_ptx::{DRIVER_FUNCTIONS, Edits, Listing};

use crate::locate::Origin;
use crate::passes::context::Context;
use crate::passes::error::{Problem, Result, refuse};

pub(crate) fn run(ptx: &Listing<'_>, _: &mut Edits, _: &Context<'_>) -> Result {
    refuse(ptx.external_functions().filter(|name| !DRIVER_FUNCTIONS.contains(name)).map(problem))
}

fn problem(name: &str) -> Problem {
    let origin = Origin::Use(name.to_owned());
    if Symbol::new(name).intrinsic().is_some() {
        let cause = format!("LLVM has no intrinsic `{name}`");
        Problem::new(origin, cause, "check its spelling against LLVM's NVPTX guide")
    } else if is_wide_float_routine(name) {
        Problem::new(origin, "a GPU has no arithmetic on `f80` or `f128`", "use `f64`")
    } else {
        let cause = format!("this calls `{name}`, which nothing defines");
        let fix = "no C library is linked in; write the function in Zig, or check its spelling";
        Problem::new(origin, cause, fix)
    }
}

/// Whether it has the form of `sinf128`, `__sinx` or `__multf3`. In compiler-rt's names, the last one
/// or two pairs of letters are types: `tf` is `f128`, and `xf` is `f80`.
fn is_wide_float_routine(name: &str) -> bool {
    let Some(rest) = name.strip_prefix("__") else { return name.ends_with("f128") };
    let letters = rest.trim_end_matches(|c: char| c.is_ascii_digit()).as_bytes();
    letters.ends_with(b"x") || letters.rchunks(2).take(2).any(|ty| matches!(ty, b"tf" | b"xf"))
}
