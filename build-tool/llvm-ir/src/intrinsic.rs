//! The functions that LLVM itself defines, whose symbols start with `llvm.`.

use crate::name::Symbol;

/// An intrinsic, whatever the types of its operands: `llvm.memcpy.p0.p3.i64` is `memcpy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Intrinsic<'a> {
    /// Such as `sin` or `vector.reduce.add`.
    pub name: &'a str,
}

impl Intrinsic<'_> {
    /// The first part of its name, which is the target's own for an intrinsic of one target.
    pub fn namespace(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }
}

impl Symbol {
    /// The intrinsic that this symbol names, if it is one.
    pub fn intrinsic(&self) -> Option<Intrinsic<'_>> {
        let mut name = self.0.as_str()?.strip_prefix("llvm.")?;
        while let Some((rest, last)) = name.rsplit_once('.')
            && is_type(last)
        {
            name = rest;
        }
        Some(Intrinsic { name })
    }
}

/// Whether a part of a symbol spells a scalar or a vector, as `f32`, `p3` and `v4i8` do.
fn is_type(part: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let lane = part.strip_prefix('v').map_or(part, |rest| rest.trim_start_matches(is_digit));
    let kind = lane.trim_end_matches(is_digit);
    kind != lane && matches!(kind, "i" | "f" | "bf" | "ppcf" | "p")
}

#[test]
fn the_types_at_the_end_are_not_part_of_the_name() {
    for (symbol, expected) in [
        ("llvm.sin.f32", Some("sin")),
        ("llvm.log2.v4f16", Some("log2")),
        ("llvm.smax", Some("smax")),
        ("llvm.memcpy.p0.p3.i64", Some("memcpy")),
        ("llvm.memcpy.inline.p0.p0.i64", Some("memcpy.inline")),
        ("llvm.nvvm.sin.approx.f", Some("nvvm.sin.approx.f")),
        ("llvm_sin", None),
        ("my.llvm.sin.f32", None),
    ] {
        assert_eq!(Symbol::new(symbol).intrinsic().map(|found| found.name), expected);
    }
}
