//! PTX as LLVM lays it out, a statement to a line. This also reads what is not valid.

use camino::Utf8Path;

use crate::diagnostic::Location;
use crate::files::normalize;

/// Each line that is an instruction, by its number from 1, as its opcode and its modifiers.
pub(super) fn instructions(ptx: &str) -> impl Iterator<Item = (usize, &str, Vec<&str>)> {
    let statements = ptx
        .lines()
        .zip(1..)
        .flat_map(|(line, number)| line.split([';', '{', '}']).map(move |text| (number, text)));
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
    let files: String = ptx.lines().filter(|text| text.trim_start().starts_with(".file")).collect();
    let header = format!(".version 1.0 .target sm_50 {files}");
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
