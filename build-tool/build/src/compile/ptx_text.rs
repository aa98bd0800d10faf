//! PTX as LLVM lays it out, a statement to a line. This also reads what is not valid.

use std::borrow::Cow;

use camino::Utf8Path;

use crate::diagnostic::Location;
use crate::files::normalize;

/// Each line that is an instruction, by its number from 1, as its opcode and its modifiers.
pub(super) fn instructions(ptx: &str) -> impl Iterator<Item = (usize, &str, Vec<&str>)> {
    let statements = ptx.lines().zip(1..).flat_map(|(line, number)| {
        let code = line.split_once("//").map_or(line, |(code, _)| code);
        code.split([';', '{', '}']).map(move |text| (number, text))
    });
    statements.filter_map(|(number, text)| {
        let mut words =
            text.split_whitespace().skip_while(|word| word.starts_with('@') || word.ends_with(':'));
        let mut parts = words
            .next()
            .filter(|word| word.starts_with(|c: char| c.is_ascii_lowercase()))?
            .split('.');
        Some((number, parts.next()?, parts.collect()))
    })
}

/// Follows the last `.loc` before a line of the PTX. Its paths are relative to `root`.
pub(crate) fn source_of(ptx: &str, line: usize, root: &Utf8Path) -> Option<Location> {
    let this_function = ptx.lines().take(line).collect::<Vec<_>>().into_iter().rev();
    let this_function =
        this_function.take_while(|text| !text.contains(".entry ") && !text.contains(".func "));
    let mut locations = this_function.filter_map(|text| {
        let mut numbers = text
            .trim()
            .strip_prefix(".loc")?
            .split([' ', '\t', ','])
            .filter_map(|word| word.parse().ok());
        Some((numbers.next()?, numbers.next()?, numbers.next()?))
    });
    let (file, line, column): (usize, _, _) = locations.find(|&(_, line, _)| line > 0)?;
    let header =
        declarations_alone(ptx.lines().filter(|text| text.trim_start().starts_with(".file")));
    let path = normalize(
        &root.join(zigkernel_ptx::parse_outline(&header).ok()?.files.get(&(file as u32))?),
    );
    Some(Location::at(&path, &std::fs::read(&path).ok()?, line, column))
}

/// Adds a copy of the kernel `original` under another name.
pub(super) fn with_alias(ptx: &str, original: &str, alias: &str) -> Option<String> {
    let start = ptx.find(&format!(".visible .entry {original}("))?;
    let end = start + ptx[start..].find("\n}\n")? + 3;
    let copy = ptx[start..end].replacen(&format!(" {original}("), &format!(" {alias}("), 1);
    let copy = copy.replace(&format!("{original}_param_"), &format!("{alias}_param_"));
    Some([&ptx[..end], &copy, &ptx[end..]].concat())
}

/// LLVM writes `atom.local.cas` for a compare-and-swap on the stack, and PTX has none. No other thread
/// can be there, so a load and a store do.
pub(super) fn without_local_atomics(ptx: &str) -> String {
    let plain = |line: &str| {
        let (form, operands) =
            line.trim().strip_prefix("atom.")?.split_once(char::is_whitespace)?;
        let (_, ty) = form.split_once("local.cas")?;
        let operands: Vec<_> = operands.trim_end_matches(';').split(',').map(str::trim).collect();
        let [old, address, expected, new] = operands[..] else { return None };
        Some(format!(
            "\t{{ .reg {ty} %found; .reg .pred %same; ld.local{ty} %found, {address}; \
             setp.eq{ty} %same, %found, {expected}; @%same st.local{ty} {address}, {new}; \
             mov{ty} {old}, %found; }}\n"
        ))
    };
    ptx.split_inclusive('\n').map(|line| plain(line).map_or(Cow::from(line), Cow::from)).collect()
}

/// The lines that declare a variable in shared memory, in a function or outside.
pub(super) fn shared_declarations(ptx: &str) -> impl Iterator<Item = &str> {
    ptx.lines().map(str::trim).filter(|line| {
        line.trim_start_matches(".visible ").trim_start_matches(".extern ").starts_with(".shared ")
    })
}

pub(super) fn shared_names(ptx: &str) -> impl Iterator<Item = &str> {
    shared_declarations(ptx).filter_map(|line| line.rsplit(' ').next()?.split(['[', ';']).next())
}

/// A module of only these lines, which is quick to parse however large their own is.
pub(super) fn declarations_alone<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    [".version 1.0 .target sm_50 "].into_iter().chain(lines).collect()
}
