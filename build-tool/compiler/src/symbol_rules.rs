//! The names under which something can be exported.

use crate::diagnostic::Diagnostic;

/// `what` is "kernel", "function" or "global".
pub(crate) fn check_symbol(what: &str, symbol: &str) -> Result<(), Diagnostic> {
    let is_identifier = symbol.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !symbol.starts_with(|c: char| c.is_ascii_digit())
        && !matches!(symbol, "" | "_" | "WARP_SZ");
    let stem = symbol.trim_end_matches(|c: char| c.is_ascii_digit());
    if stem != symbol
        && ["_param_", "func_retval", "__local_depot"].iter().any(|own| stem.ends_with(own))
    {
        return Err(Diagnostic::error(format!(
            "LLVM gives names such as `{symbol}` to things of its own"
        ))
        .help(format!("rename the {what}")));
    }
    if is_identifier {
        return Ok(());
    }
    Err(Diagnostic::error(format!("PTX does not allow a {what} to be called `{symbol}`"))
        .help("use ASCII letters, digits and `_`, start with a letter, and avoid `WARP_SZ`"))
}
