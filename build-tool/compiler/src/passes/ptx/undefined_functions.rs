//! Refuses a call of a function that neither the file nor the driver defines.
//!
//! It comes before the check of the syntax, since a misspelt intrinsic's name is not even PTX.

use zigkernel_llvm_ir::Symbol;
use zigkernel_ptx::{DRIVER_FUNCTIONS, Edits, Listing};

use crate::locate::Origin;
use crate::passes::context::Context;
use crate::passes::error::{Problem, Result, refuse};

pub(crate) fn run(ptx: &Listing<'_>, _: &mut Edits, _: &Context<'_>) -> Result {
    let undefined = ptx.external_functions().filter(|name| !DRIVER_FUNCTIONS.contains(name));
    refuse(undefined.map(|name| problem(name, ptx)))
}

fn problem(name: &str, ptx: &Listing<'_>) -> Problem {
    let origin = Origin::Use(name.to_owned());
    if Symbol::new(name).intrinsic().is_some() {
        let cause = format!("LLVM has no intrinsic `{name}`");
        Problem::new(origin, cause, "check its spelling against LLVM's NVPTX guide")
    } else if let Some(taken) = renamed_driver_function(name, ptx) {
        let cause = format!("this needs the driver's `{taken}`, but an export has taken that name");
        Problem::new(origin, cause, format!("rename the export `{taken}`"))
    } else if is_wide_float_routine(name) {
        Problem::new(origin, "a GPU has no arithmetic on `f80` or `f128`", "use `f64`")
    } else {
        let cause = format!("this calls `{name}`, which nothing defines");
        let fix = "no C library is linked in; write the function in Zig, or check its spelling";
        Problem::new(origin, cause, fix)
    }
}

/// Zig adds a number to the name of an `extern` function if the file exports that name.
fn renamed_driver_function<'a>(name: &str, ptx: &Listing<'a>) -> Option<&'a str> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    ptx.outline().ok()?.names().find(|&export| export == stem && DRIVER_FUNCTIONS.contains(&export))
}

/// Whether it is one of the routines that Zig or LLVM calls for `f80` or `f128`.
fn is_wide_float_routine(name: &str) -> bool {
    const MATH: &str =
        "ceil cos exp exp2 fabs floor fma fmax fmin fmod log log10 log2 round sin sqrt tan trunc";
    const ARITHMETIC: &str = "add sub mul div neg cmp eq ne lt le gt ge unord";
    const CONVERSIONS: &str = "extend trunc fix fixuns float floatun";
    /// In compiler-rt's names, `tf` is `f128` and `xf` is `f80`.
    const WIDE: [&str; 2] = ["tf", "xf"];
    const OTHERS: &str = "hf sf df tf xf si di ti ei";

    let mut names = Vec::new();
    for function in MATH.split(' ') {
        names.extend([format!("{function}f128"), format!("{function}l"), format!("__{function}x")]);
    }
    for wide in WIDE {
        names.extend(ARITHMETIC.split(' ').map(|operation| format!("__{operation}{wide}")));
        for conversion in CONVERSIONS.split(' ') {
            for other in OTHERS.split(' ') {
                names.push(format!("__{conversion}{wide}{other}"));
                names.push(format!("__{conversion}{other}{wide}"));
            }
        }
    }
    // A trailing digit counts the operands and the result.
    names.iter().any(|known| known == name.strip_suffix(['2', '3']).unwrap_or(name))
}
