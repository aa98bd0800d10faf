//! Gives a Zig file names, strings and comments that look like LLVM's or PTX's own syntax.

use std::collections::{BTreeSet, HashMap};

use regex_lite::{Captures, Regex};

/// Keywords of LLVM and PTX, single letters, parts of each other, and the names of our routines.
#[rustfmt::skip]
pub(super) const NAMES: &[&str] = &[
    "a", "aa", "a_a", "c", "x", "r", "rd", "p", "f", "0", "7", "to", "keys", "sum_keys", "keys.1",
    "define", "declare", "call", "ret", "br", "label", "ptr", "float", "global", "constant",
    "external", "thread_local", "noalias", "readonly", "atomicrmw", "seq_cst", "fence", "fadd",
    "frem", "fast", "blockaddress", "indirectbr", "ptx_kernel", "addrspace(2)", "addrspace(3)",
    "!dbg !7", "#1", "%2", "@k", "; x", "a, b", "{", "}", "new.1", "new.2",
    "ld", "st.b8", ".entry", ".target", ".version", ".extern .func", "redux.sync", "atom.local.cas",
    "k_param_0", "func_retval0", "// begin inline asm", "/*",
    "sin", "pow", "tanh", "panic", "memcpy", "llvm.sin.f32", "llvm.memcpy.p0.p0.i64",
    "zigkernel.sin.f32", "zigkernel.probe.k", "zigkernel.initial.coef", "math.pow.pow",
];

/// It fits in a comment or a string, of Zig and of PTX.
pub(super) const TEXT: &str = "; redux.sync.add.s32 a, b, c; } .target sm_1 .extern .func f(); \
    thread_local addrspace(2) noalias @keys !7 call float @llvm.sin.f32(float 1.0) add.f32 a, b, c; \
    atom.local.cas.b32 a, [b], c, d; begin inline asm {";

/// A comment, a string, the name of an operand of assembly, a character, or a word with its sigil.
const TOKEN: &str = r#"//.*|\\\\.*|(?:@panic\(|asm (?:volatile )?\(\s*|@)?"(?:\\.|[^"\\])*"|\[\w+\] "[^"]*"|'(?:\\.|[^'\\])*'|@?\w+"#;

/// `shift` chooses which name each identifier gets. Those that other code can see stay.
pub(super) fn rename(source: &str, shift: usize) -> String {
    let token = Regex::new(TOKEN).unwrap();
    let private = private_names(source);
    let taken: BTreeSet<_> = token.find_iter(source).map(|found| found.as_str()).collect();
    let is_free = |name: &String| private.contains(&**name) || !taken.contains(&**name);
    let once = NAMES.iter().cycle().skip(shift).take(NAMES.len());
    let endless =
        (0..).flat_map(|round| once.clone().map(move |name| name.to_string() + &"'".repeat(round)));
    let names: HashMap<_, _> = private.iter().copied().zip(endless.filter(is_free)).collect();

    let replace = |found: &Captures<'_>| match &found[0] {
        word if let Some(name) = names.get(word) => format!("@\"{name}\""),
        kept if kept.starts_with("/// @launch_bounds") || kept == "/// @cooperative" => {
            kept.to_owned()
        }
        doc if doc.starts_with("///") || doc.starts_with("//!") => format!("{} {TEXT}", &doc[..3]),
        comment if comment.starts_with("//") => format!("// {TEXT}"),
        assembly if assembly.starts_with("asm ") => {
            assembly.replacen('"', &format!("\"/* {TEXT} */ "), 1)
        }
        other => other.to_owned(),
    };
    with_hostile_panics(&token.replace_all(source, replace))
}

/// Each message keeps its length.
pub(super) fn with_hostile_panics(source: &str) -> String {
    let panic = Regex::new(r#"@panic\("((?:\\.|[^"\\])*)""#).unwrap();
    let replace = |found: &Captures<'_>| format!("@panic(\"{:1$.1$}\"", TEXT, found[1].len());
    panic.replace_all(source, replace).into_owned()
}

/// The variables, constants, functions, parameters and captures that only the file itself names.
fn private_names(source: &str) -> BTreeSet<&str> {
    let all = |pattern| -> BTreeSet<&str> {
        let pattern = Regex::new(pattern).unwrap();
        pattern.captures_iter(source).map(|found| found.get(1).unwrap().as_str()).collect()
    };
    let declared = &all(r"\b(?:const|var|fn) (\w+)(?::| =|\()") | &all(r"[(,] ?(\w+): ");
    let declared = &declared | &all(r"\) \|\*?(\w+)\|");
    let visible = all(r"\b(?:pub (?:inline )?\w+|export \w+|extern (?:const|fn)) (\w+)");
    let members = all(r"(?:^|[^.])\.(\w+(?:\.\w+)*)");
    let members = members.iter().flat_map(|path| path.split('.'));
    &(&declared - &visible) - &members.chain(["_", "addrspace", "align"]).collect()
}

#[test]
fn only_what_others_can_see_keeps_its_name() {
    let renamed = rename("export fn k(n: u32) void { const m = n; } // note", 0);
    assert_eq!(
        renamed,
        format!(r#"export fn k(@"aa": u32) void {{ const @"a" = @"aa"; }} // {TEXT}"#)
    );
}
