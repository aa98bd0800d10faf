//! Asks the compiler for the types of each kernel and global.
//!
//! Debug metadata cannot be trusted with them: it shows an array passed by value as a pointer, a
//! packed struct as an integer, and constness only inside a type's name. So `probe.zig` reflects on
//! each export at compile time and leaves a report in the IR.

use std::collections::HashMap;

use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Result};
use crate::interface::Value;
use crate::ir;

pub(crate) const MODULE: &str = "zigkernel_probe";
pub(crate) const SOURCE: &str = include_str!("probe.zig");

const PREFIX: &str = "zigkernel.probe.";
const KEPT: &str = "zigkernel.kept.";

/// An index into a report's `types`.
pub(crate) type TypeIndex = usize;

#[derive(Deserialize)]
pub(crate) struct Report {
    /// The name under which it is exported.
    pub(crate) symbol: String,
    /// The one that it has in the IR, which differs if it is exported under several.
    #[serde(skip)]
    pub(crate) defined_as: String,
    pub(crate) item: Item,
    pub(crate) types: Vec<ZigType>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Item {
    Kernel { returns_value: bool, params: Vec<TypeIndex> },
    Global { ty: TypeIndex, align: u64, is_const: bool, is_extern: bool },
}

#[derive(Debug, Deserialize)]
pub(crate) struct ZigType {
    /// As Zig prints it.
    pub(crate) name: String,
    pub(crate) size: u64,
    pub(crate) align: u64,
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
        element: TypeIndex,
    },
    Vector {
        len: u64,
        element: TypeIndex,
    },
    Optional {
        child: TypeIndex,
    },
    Pointer(Pointer),
    /// A packed one has a `backing` integer. Fields that hold no data are left out.
    Struct {
        is_tuple: bool,
        backing: Option<TypeIndex>,
        fields: Vec<ZigField>,
    },
    Enum {
        tag: TypeIndex,
        is_open: bool,
        tags: Vec<(String, u128)>,
    },
    /// Any other tag of `std.lang.Type`.
    Other {
        category: String,
    },
}

#[derive(Debug, Deserialize)]
pub(crate) struct Pointer {
    pub(crate) size: PointerSize,
    pub(crate) is_const: bool,
    pub(crate) allows_zero: bool,
    pub(crate) sentinel: bool,
    pub(crate) align: u64,
    pub(crate) address_space: String,
    pub(crate) child: TypeIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PointerSize {
    One,
    Many,
    Slice,
    C,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ZigField {
    pub(crate) name: String,
    pub(crate) ty: TypeIndex,
    /// In bytes, or in a packed struct in bits.
    pub(crate) offset: u64,
    pub(crate) default: Value,
}

/// Takes the reports out of `module`, so that they never reach the PTX.
pub(crate) fn take_reports(module: &mut ir::Module) -> Result<Vec<Report>> {
    let kept = module.globals.extract_if(.., |global| global.name().starts_with(KEPT));
    let kept: HashMap<_, _> = kept
        .filter_map(|global| Some((global.name(), global.references().pop()?.to_owned())))
        .collect();
    let reports = module.globals.extract_if(.., |global| global.name().starts_with(PREFIX));
    let read = |global: ir::Global| {
        let report: Report = serde_json::from_str(&global.string_value().unwrap_or_default())
            .map_err(|error| {
                Diagnostic::bug(format_args!("cannot read `{}`: {error}", global.name()))
            })?;
        let defined_as = kept.get(&format!("{KEPT}{}", report.symbol)).unwrap_or(&report.symbol);
        Ok(Report { defined_as: defined_as.trim_matches('"').to_owned(), ..report })
    };
    reports.map(read).collect()
}
