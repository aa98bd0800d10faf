//! A workaround for bitcode that LLVM cannot read: Zig also writes its IR as text, which we can
//! repair. The text also reveals which line is at fault.

use zigkernel_llvm_ir::{Metadata, Module};

use super::{lane_types, pointer_spaces};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::environment::Environment;
use crate::llvm::{Disassembler, LlvmError, WAY_ROUND};
use crate::locate::Locator;
use crate::stage::Stage;

type Repair = fn(&mut Module);

const REPAIRS: [(&str, Repair); 2] =
    [("pointer_spaces", pointer_spaces::mend), ("lane_types", lane_types::mend)];

/// Returns the IR as LLVM prints it. `first` is LLVM's error for the bitcode.
pub(super) fn read(
    text: &str,
    first: &LlvmError,
    environment: &dyn Environment,
    stage: &Stage<'_>,
) -> Result<String> {
    let mut module = Module::parse(&with_plain_branch_hints(text))
        .map_err(|error| unreadable(first, stage).note(format!("as text: {error}")))?;
    for (_, mend) in REPAIRS.iter().filter(|(name, _)| !stage.settings.skips(name)) {
        mend(&mut module);
    }
    // Zig's text leaves out an empty list, which LLVM insists on.
    for node in module.nodes.of_kind("DISubroutineType") {
        if module.nodes.field(node, "types").is_none() {
            module.nodes.set_field(node, "types", Metadata::Word("null".to_owned()));
        }
    }

    let mended = module.to_string();
    Ok(Disassembler::start(environment)?.read(mended.as_bytes())?.map_err(|error| {
        let locator = Locator { module: &module, stage };
        let (said, diagnostic) = (error.to_string(), unreadable(&error, stage));
        match (named_intrinsic(&said, &locator), quoted_instruction(&said, &mended, &locator)) {
            (Some(place), _) => diagnostic
                .at(place)
                .help("check the signature of each intrinsic that is declared as an `extern fn`"),
            (None, place) => locator.place(diagnostic.help(WAY_ROUND), place.into()),
        }
    })?)
}

/// Zig writes an extra comma before a branch's weights, and an inline node where a node's number
/// belongs.
fn with_plain_branch_hints(text: &str) -> String {
    let plain = |line: &str| {
        // A bracket ends the cases of a `switch`.
        let is_branch = ["br ", "]"].iter().any(|start| line.trim_start().starts_with(start));
        if !is_branch {
            return line.to_owned();
        }
        line.replace(", , !prof", ", !prof")
            .replace(", !unpredictable !{}", "")
            .replace("]!unpredictable !{}", "]")
    };
    text.split_inclusive('\n').map(plain).collect()
}

fn unreadable(error: &LlvmError, stage: &Stage<'_>) -> Diagnostic {
    Diagnostic::error(format!("LLVM cannot read what Zig made of {}", stage.sources.main.path))
        .note(error.to_string())
}

/// Zig does not check what an `extern fn` says of an intrinsic.
fn named_intrinsic(said: &str, locator: &Locator<'_>) -> Option<Location> {
    const START: &[u8] = b"fn @\"";
    let mut symbols = locator.module.functions.iter().map(|function| &function.symbol);
    let named =
        symbols.find(|each| each.intrinsic().is_some() && said.contains(&*each.0.to_text()))?;
    let written = [START, named.0.to_text().as_bytes(), b"\""].concat();
    let declared = locator.stage.sources.files.values().find_map(|file| {
        let start = file.bytes.windows(written.len()).position(|each| each == written)?;
        Some(file.location(start + "fn ".len()..start + written.len()))
    });
    declared.or_else(|| locator.use_of(|symbol| symbol == named))
}

/// LLVM's parser gives a line of `ir`, as `<stdin>:7:3`.
fn quoted_instruction(said: &str, ir: &str, locator: &Locator<'_>) -> Option<Location> {
    let number = said.split_once("<stdin>:")?.1.split(':').next()?.parse::<usize>().ok()?;
    let line = ir.lines().nth(number.checked_sub(1)?)?.trim();
    locator.instruction(|instruction| instruction.to_string().trim() == line)
}
