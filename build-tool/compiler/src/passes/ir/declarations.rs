//! Rejects declarations that a GPU does not support, and that LLVM would miscompile or abort on.
//!
//! A shared error union that is `undefined` only appears to have an initial value, which this pass
//! removes.

use zigkernel_llvm_ir::{Function, Global, Linkage, Module, Nodes, Operand, Type, Value};

use crate::locate::Origin;
use crate::nvptx::{LOCAL, SHARED};
use crate::passes::context::Context;
use crate::passes::error::{Problem, Result, refuse};
use crate::symbol_rules::check_symbol;
use crate::zig_name::ZigName;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for global in module.globals.iter_mut().filter(|global| global.space == SHARED) {
        if is_undefined_error_union(global, &module.nodes) {
            global.initializer = Some(Value::Undef);
        }
    }
    let globals = module.globals.iter().filter_map(impossible_variable);
    refuse(globals.chain(module.functions.iter().filter_map(impossible_export)))
}

/// Zig writes an undefined error union with an error code of 0. Only the debug information
/// distinguishes it from a struct with a 0.
fn is_undefined_error_union(global: &Global, nodes: &Nodes) -> bool {
    let Some(Value::Struct { fields, .. }) = &global.initializer else { return false };
    let mut defined = fields.iter().filter(|field| field.value != Value::Undef);
    let type_name =
        || nodes.string(nodes.link(nodes.link(global.attachments.debug?, "var")?, "type")?, "name");
    defined.next() == Some(&Operand::integer(&Type::Integer(16), 0))
        && defined.next().is_none()
        && type_name().is_some_and(|name| name.contains('!'))
}

fn impossible_variable(global: &Global) -> Option<Problem> {
    const MAKE_LOCAL: &str = "make it a local variable of the kernel, and pass a pointer to it";
    let (cause, fix) = if global.space == SHARED && global.has_value() {
        (
            "is in shared memory, which cannot have an initial value",
            "declare it as `undefined`, and have the block's threads initialise it before \
                a barrier",
        )
    } else if global.qualifiers.has("thread_local") {
        ("is `threadlocal`, and a GPU has no such variables", MAKE_LOCAL)
    } else if global.space == LOCAL {
        ("is in local memory, which exists only within a function", MAKE_LOCAL)
    } else {
        return None;
    };
    let symbol = global.symbol.0.to_text();
    let name = ZigName::of(&global.symbol).map_or(&*symbol, |path| path.name);
    Some(Problem::new(Origin::Declaration(symbol.to_string()), format!("`{name}` {cause}"), fix))
}

fn impossible_export(function: &Function) -> Option<Problem> {
    let is_private = matches!(function.linkage, Some(Linkage::Internal | Linkage::Private));
    if is_private || !function.is_definition() {
        return None;
    }
    let symbol = function.symbol.0.to_text().into_owned();
    let error = check_symbol("function", &symbol).err()?;
    Some(Problem { error, origin: Origin::Declaration(symbol) })
}
