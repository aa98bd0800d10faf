//! Generates docs/device-reference.md from the library's source. `UPDATE_DOCS=1` writes it.

use std::fmt::Write;

use zigkernel_device::FILES;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/device-reference.md");
const HEADER: &str = "| Name | From | Meaning |\n|---|---|---|\n";

fn file(name: &str) -> &'static str {
    FILES.iter().find(|file| file.0 == name).unwrap_or_else(|| panic!("no {name}")).1
}

struct Declaration {
    name: &'static str,
    /// The rest of its first line.
    rest: &'static str,
    doc: String,
    /// The public types that it is inside, each with a dot after it. `None` at the top level.
    within: Option<String>,
    /// That of its own comment, or else of the type that it is in.
    oldest: String,
    /// For a field or an enum's tag, what follows its name: `: u32 = 1`.
    field: Option<String>,
}

/// The type and the default of the field or tag on the first of `lines`, as they follow its name.
fn type_and_default(rest: &str, lines: &[&str]) -> String {
    let Some(start) = rest.strip_suffix(" {") else {
        return rest.trim_end_matches(',').to_owned();
    };
    // The type is declared in place, so the default follows its closing brace.
    let closing = format!("{}}}", " ".repeat(indentation_of(lines[0])));
    let end = lines.iter().find_map(|line| line.strip_prefix(&closing)).unwrap();
    format!("{start}{}", end.trim_end_matches(','))
}

/// A read-only type and its writable form share their members, which are listed under the writable one.
fn as_writable(signature: &str) -> String {
    match signature.split_once("if (is_writable) ") {
        Some((start, choice)) => format!("{start}{}", choice.split_once(" else ").unwrap().0),
        None => signature.to_owned(),
    }
}

fn indentation_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether `line`, which follows a doc comment, declares a field or an enum's tag.
fn is_field(line: &str) -> bool {
    line.split_once(' ')
        .map_or(line.ends_with(','), |(first, rest)| first.ends_with(':') || rest.starts_with("= "))
}

/// The public declarations, and the fields and tags with a doc comment. Other fields are internal.
fn declarations(source: &'static str) -> Vec<Declaration> {
    let (mut found, mut doc) = (Vec::<Declaration>::new(), Vec::new());
    // The indentation and the position of each declaration that later ones may be inside.
    let mut around = Vec::<(usize, usize)>::new();
    let lines = Vec::from_iter(source.lines());
    for (number, line) in lines.iter().enumerate() {
        if let Some(text) = line.trim().strip_prefix("/// ") {
            doc.push(text);
            continue;
        }
        let doc = std::mem::take(&mut doc).join(" ");
        let keywords = ["pub inline fn ", "pub fn ", "pub const "];
        let public = keywords.iter().find_map(|keyword| line.trim().strip_prefix(keyword));
        if public.is_none() && (doc.is_empty() || !is_field(line.trim())) {
            continue;
        }
        let text = public.unwrap_or(line.trim());
        let (name, rest) = text.split_at(text.find(['(', ' ', ':', ',']).unwrap());
        let field = public.is_none().then(|| type_and_default(rest, &lines[number..]));
        let indentation = indentation_of(line);
        around.retain(|&(outer, _)| outer < indentation);
        let within = (indentation > 0)
            .then(|| around.iter().map(|&(_, outer)| format!("{}.", found[outer].name)).collect());
        let inherited = around.last().map_or("sm_75", |&(_, outer)| &found[outer].oldest);
        let (doc, oldest) = doc.split_once(" Needs ").unwrap_or((&doc, inherited));
        let (doc, oldest) = (doc.to_owned(), oldest.trim_end_matches('.').to_owned());
        around.push((indentation, found.len()));
        found.push(Declaration { name, rest, doc, within, oldest, field });
    }
    found
}

/// The file that `source` imports as `name`.
fn imported(source: &'static str, name: &str) -> Option<&'static str> {
    let (_, rest) = source.split_once(&format!("const {name} = @import(\""))?;
    Some(file(rest.split('"').next()?))
}

impl Declaration {
    fn declares(&self, name: &str) -> bool {
        self.name == name && self.field.is_none()
    }

    /// For `const a = file.b;`, that file and `b` in it.
    fn target(&self, source: &'static str) -> Option<(&'static str, Self)> {
        let path = self.rest.strip_prefix(" = ")?.strip_suffix(';')?;
        let (first, last) = (path.split('.').next()?, path.rsplit('.').next()?);
        let file = imported(source, first).or((first == last).then_some(source))?;
        Some((file, declarations(file).into_iter().find(|other| other.declares(last))?))
    }

    fn signature(&self, source: &'static str) -> String {
        if let Some(field) = &self.field {
            return field.clone();
        }
        let between = |start: &str, end: &str| self.rest.split_once(start)?.1.strip_suffix(end);
        let cast = between(" = conversion(", ");").or(between(" = reinterpretation(", ");"));
        match self.rest.strip_suffix(" {") {
            Some(signature) if signature.starts_with('(') => signature.replace("comptime ", ""),
            _ if let Some(types) = between(", fn ", ");") => types.to_owned(),
            _ if let Some(types) = cast => {
                let types = Vec::from_iter(types.split(", "));
                format!("({}) {}", types[0], types[1])
            }
            _ => {
                self.target(source).map_or_else(String::new, |(file, other)| other.signature(file))
            }
        }
    }

    fn row(&self, source: &'static str) -> String {
        let target = self.target(source).map(|(_, other)| other).filter(|_| self.doc.is_empty());
        let Self { doc, oldest, .. } = target.as_ref().unwrap_or(self);
        let name = format!("{}{}", self.within.as_deref().unwrap_or_default(), self.name);
        assert!(!doc.is_empty(), "`{name}` has no doc comment");
        let signature = as_writable(&self.signature(source));
        format!("| `{name}{signature}` | {oldest} | {} |\n", doc.replace('|', "\\|"))
    }

    /// Its own row and, if it re-exports a type from another file, the rows of that type's members.
    fn rows(&self, source: &'static str) -> String {
        let members = self.target(source).map(|(file, _)| members(self.name, file));
        self.row(source) + &members.unwrap_or_default()
    }
}

/// The rows for what is declared inside a type, or inside the private function that follows it and makes it.
fn members(ty: &str, source: &'static str) -> String {
    let from_type = declarations(source).into_iter().skip_while(|each| !each.declares(ty)).skip(1);
    let inside = from_type.take_while(|each| each.within.is_some());
    inside
        .filter(|each| !each.name.starts_with("zigkernel_"))
        .map(|each| each.row(source))
        .collect()
}

fn introduction(source: &str) -> String {
    source
        .lines()
        .map_while(|line| line.strip_prefix("//!"))
        .map(|line| format!("{}\n", line.trim()))
        .collect()
}

fn manual() -> String {
    let root = file(zigkernel_device::ROOT);
    let mut text = "# Every name in `zcuda_kernel`\n\n\
        <!-- Generated from the source: UPDATE_DOCS=1 cargo test -p zigkernel-tests --test it manual -->\n\n\
        [The device library](device-library.md) says how to use and test these. \"From\" is the oldest\n\
        architecture that has the name, of those that are tested. A field is listed with its type and any\n\
        default, as in `TileOptions.shares: u32 = 1`. Fields that are not listed are internal.\n"
        .to_owned();
    let mut sections = root.split("\n// ");
    let namespaces = declarations(sections.next().unwrap());
    for section in sections {
        let names = declarations(section);
        let home = names[0].target(root).unwrap().0;
        _ = write!(
            text,
            "\n## {}\n\n{}\n{HEADER}",
            section.lines().next().unwrap(),
            introduction(home)
        );
        text.extend(names.iter().map(|name| name.rows(root)));
    }
    for namespace in namespaces.iter().filter(|namespace| namespace.name != "panic") {
        let source = imported(root, namespace.name).unwrap();
        _ = write!(text, "\n## `{}`\n\n{}\n{HEADER}", namespace.name, introduction(source));
        text.extend(declarations(source).iter().map(|name| name.rows(source)));
    }
    text
}

#[test]
fn the_reference_is_what_the_source_says() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PATH, manual()).unwrap();
    }
    assert!(std::fs::read_to_string(PATH).unwrap() == manual(), "run this test with UPDATE_DOCS=1");
}
