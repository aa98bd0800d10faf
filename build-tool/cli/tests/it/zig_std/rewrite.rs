//! Makes a file of Zig's library into one that a user could have written.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

/// The indent and the name. A test with no name only refers to others.
static TEST: LazyLock<Regex> = LazyLock::new(|| regex(r#"^( *)test (?:"(.*)" |(\S+) )?\{$"#));

pub(super) fn test_count(source: &str) -> usize {
    source.lines().filter(|line| TEST.is_match(line)).count()
}

/// Keeps the tests whose names are `wanted`, without their steps for `f80` and `f128`. Lines keep
/// their numbers.
pub(super) fn as_users_file(source: &str, mut wanted: impl FnMut(&str) -> bool) -> String {
    static STD: LazyLock<Regex> = LazyLock::new(|| regex(r#"@import\("(\.\./)*std\.zig"\)"#));
    // The list of all that compiler_rt exports, which would bring in every other file.
    static EXPORTS: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"_ = @import\("compiler_rt/.*"\);"#));

    let source = STD.replace_all(source, r#"@import("std")"#);
    let source = EXPORTS.replace_all(&source, "_ = {};");
    // A file that exports would be built as a kernel file too.
    let ignore = "(struct { inline fn ignore(_: anytype, _: anytype) void {} }).ignore(";
    let source = source.replace("@export(", ignore).replace("export fn ", "fn ");
    let lines = source.lines().enumerate().map(|(number, line)| match TEST.captures(line) {
        Some(header) if !wanted(name_in(&header)) => {
            // Zig does not analyse a function that nothing calls.
            format!("{}fn unwanted{number}() !void {{", &header[1])
        }
        _ => without_wide_floats(line),
    });
    Vec::from_iter(lines).join("\n")
}

fn name_in<'a>(header: &Captures<'a>) -> &'a str {
    header.get(2).or(header.get(3)).map_or("_", |name| name.as_str())
}

fn without_wide_floats(line: &str) -> String {
    const WIDE: &str = r"\b(f80|f128|c_longdouble)\b";
    static IN_LIST: LazyLock<Regex> =
        LazyLock::new(|| regex(&format!(r"(f16|f32|f64)(, {WIDE})+")));
    static STEP: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^ *((comptime )?try .*(f80|f128|c_longdouble).*;)$"));

    let line = if line.contains("for (") { IN_LIST.replace(line, "$1") } else { line.into() };
    STEP.replace(&line, "if (false) $1").into_owned()
}

/// What it imports or embeds.
pub(super) fn named_files(source: &str) -> Vec<&str> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"@(?:import|embedFile)\("([^"]+\.\w+)"\)"#));
    NAME.captures_iter(source).map(|found| found.get(1).unwrap().as_str()).collect()
}
