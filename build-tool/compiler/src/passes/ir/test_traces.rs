//! Lets a `test` block that fails say at which line. Zig keeps no trace of an error on a GPU.
//!
//! ```text
//! ret i16 %error
//!     ↓
//! call void @zigkernel_trace_return(i16 %error, ptr @text_of_this_place)
//! ret i16 %error
//! ```

use zigkernel_llvm_ir::{
    Function, Global, Linkage, Metadata, Module, NodeId, Nodes, Operand, Operation, Symbol, Type,
    Value,
};

use crate::debug_info::call_chain;
use crate::locate::location_in;
use crate::nvptx::GENERIC;
use crate::passes::context::Context;
use crate::passes::error::Result;
use crate::reserved::{FOR_TESTS, TRACE_RETURN};

/// What an error set, or its union with `void`, is in the IR.
const ERROR: Type = Type::Integer(16);

pub(crate) fn run(module: &mut Module, context: &Context<'_>) -> Result {
    let Module { functions, globals, nodes, .. } = module;
    let is_traced = |function: &&mut Function| context.has_tests && returns_error(function, nodes);
    for function in functions.iter_mut().filter(is_traced) {
        function.edit(|instruction, builder| -> Result {
            if let Operation::Return(Some(code)) = &instruction.operation
                && let Some(text) = describe(instruction.attachments.debug, nodes, context)
            {
                let symbol = FOR_TESTS.symbol(&format!("place.{}", globals.len()));
                let place = Operand { ty: Type::POINTER, value: Value::Symbol(symbol.clone()) };
                globals.push(string(symbol, &text));
                let arguments = vec![code.clone(), place];
                builder.effect(Operation::call(Type::Void, Symbol::new(TRACE_RETURN), arguments));
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Only the debug information distinguishes such a function from one that returns a `u16`.
fn returns_error(function: &Function, nodes: &Nodes) -> bool {
    let result = || {
        let list = nodes.link(nodes.link(function.attachments.debug?, "type")?, "types")?;
        let Metadata::Tuple(types) = &nodes.0.get(&list)?.value else { return None };
        let &Metadata::Node(result) = types.first()? else { return None };
        nodes.string(result, "name")
    };
    function.result == ERROR && result().is_some_and(|name| name.ends_with("!void"))
}

/// The place and its line, unless it is in a library.
fn describe(location: Option<NodeId>, nodes: &Nodes, context: &Context<'_>) -> Option<String> {
    let (node, path) = call_chain(nodes, location?)
        .find_map(|node| Some((node, context.user_files.path_of(nodes, node)?)))?;
    let (line, column) = (nodes.number(node, "line")?, nodes.number(node, "column").unwrap_or(1));
    let source = location_in(&context.folders.path_of(path), line, column)
        .map(|found| format!("{}\n{}\n", found.text, found.underline()));
    Some(format!(
        "{path}:{line}:{column}: the error is returned here\n{}",
        source.unwrap_or_default()
    ))
}

fn string(symbol: Symbol, text: &str) -> Global {
    let bytes = [text.as_bytes(), &[0]].concat();
    let plain = Global::external(symbol, GENERIC, Type::bytes(bytes.len() as u64));
    let (linkage, initializer) = (Some(Linkage::Private), Some(Value::Bytes(bytes)));
    Global { linkage, is_constant: true, initializer, ..plain }
}
