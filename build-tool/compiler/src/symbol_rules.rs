//! The names under which something can be exported.

use crate::diagnostic::Diagnostic;

/// The words of PTX that have no dot before them. `A7` is in no manual, but ptxas refuses it too.
const KEYWORDS: [&str; 5] = ["_", "A7", "WARP_SZ", "function_name", "inlined_at"];

/// LLVM's generated names are one of these stems followed by a number.
const LLVMS_STEMS: [&str; 3] = ["_param_", "func_retval", "__local_depot"];

/// `what` is "kernel", "function" or "global".
pub(crate) fn check_symbol(what: &str, symbol: &str) -> Result<(), Diagnostic> {
    let is_identifier = symbol.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && symbol.starts_with(|c: char| !c.is_ascii_digit());
    if !is_identifier {
        return Err(Diagnostic::error(format!(
            "PTX does not allow a {what} to be called `{symbol}`"
        ))
        .help("use ASCII letters, digits and `_`, and start with a letter"));
    }
    let stem = symbol.trim_end_matches(|c: char| c.is_ascii_digit());
    let cause = if KEYWORDS.contains(&symbol) {
        format!("PTX does not allow a {what} to be called `{symbol}`, which is a reserved word")
    } else if stem != symbol && LLVMS_STEMS.iter().any(|own| stem.ends_with(own)) {
        format!("LLVM reserves names such as `{symbol}` for the symbols that it generates")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(cause).help(format!("rename the {what}")))
}
