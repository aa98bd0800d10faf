//! Asks the compiler for each kernel's parameter types.
//!
//! Debug metadata cannot be trusted with them: it shows an array passed by value as a pointer, and
//! constness only inside a type's name. So `probe.zig` reflects on each exported kernel at compile
//! time and leaves a report in the IR.

use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Result};
use crate::ir;

pub(crate) const MODULE: &str = "zigkernel_probe";
pub(crate) const SOURCE: &str = include_str!("probe.zig");

const PREFIX: &str = "zigkernel.probe.";

#[derive(Deserialize)]
pub(crate) struct Report {
    /// The name under which the kernel is exported.
    #[serde(skip)]
    pub(crate) symbol: String,
    pub(crate) returns_value: bool,
    pub(crate) params: Vec<ZigType>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ZigType {
    /// As Zig prints it.
    pub(crate) name: String,
    pub(crate) size: u64,
    pub(crate) kind: Kind,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Bool,
    Int {
        signed: bool,
        bits: u32,
        pointer_sized: bool,
    },
    Float {
        bits: u32,
    },
    Array {
        len: u64,
        sentinel: bool,
        element: Box<ZigType>,
    },
    Optional {
        child: Box<ZigType>,
    },
    Pointer {
        size: PointerSize,
        is_const: bool,
        allows_zero: bool,
        address_space: String,
        child: Box<ZigType>,
    },
    /// Any other tag of `std.lang.Type`.
    Other {
        category: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PointerSize {
    One,
    Many,
    Slice,
    C,
}

/// Takes the reports out of `module`, so that they never reach the PTX.
pub(crate) fn take_reports(module: &mut ir::Module) -> Result<Vec<Report>> {
    let reports = module.globals.extract_if(.., |global| global.name().starts_with(PREFIX));
    let read = |global: ir::Global| {
        let symbol = global.name()[PREFIX.len()..].to_owned();
        let text = global.string_value().unwrap_or_default();
        let report =
            serde_json::from_str(text.strip_suffix(&symbol).unwrap_or(&text)).map_err(|error| {
                Diagnostic::bug(format_args!("cannot read the signature of `{symbol}`: {error}"))
            })?;
        Ok(Report { symbol, ..report })
    };
    reports.map(read).collect()
}
