//! Checks that the imports within a crate have no cycles.
//!
//! No two files or subfolders of one folder may import each other, even indirectly. The folder's
//! own `mod.rs` counts as one of them, and its re-exports count as imports. Tests are ignored.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Item, ItemFn, ItemMod, ItemUse, Meta, MetaList, Token, UseTree};

/// The path of a module or an item from the crate's root.
type ItemPath = Vec<String>;

/// Which modules import from which.
type Graph = BTreeMap<ItemPath, BTreeSet<ItemPath>>;

/// `root` is the crate's `lib.rs` or `main.rs`.
pub(crate) fn check(root: &Path) -> Result<()> {
    let mut mentions = Graph::new();
    read_module(root, ItemPath::new(), &mut mentions)?;
    let imports = between_siblings(&mentions);
    let Some(circle) = find_circle(&imports) else { return Ok(()) };
    let names: Vec<_> =
        circle.iter().map(|module| format!("crate::{}", module.join("::"))).collect();
    bail!(
        "the imports of {} form a cycle: {}\nmove what they share into a module of its own",
        root.display(),
        names.join(" → ")
    )
}

fn read_module(file: &Path, module: ItemPath, mentions: &mut Graph) -> Result<()> {
    let reading = || format!("cannot read {}", file.display());
    let syntax = syn::parse_file(&std::fs::read_to_string(file).with_context(reading)?);
    let syntax = syntax.with_context(reading)?;
    let children = syntax.items.iter().filter_map(|item| match item {
        Item::Mod(child) if child.content.is_none() && !is_test(&child.attrs) => {
            Some(child.ident.to_string())
        }
        _ => None,
    });
    let mut collector =
        Collector { module: module.clone(), children: children.collect(), found: BTreeSet::new() };
    collector.visit_file(&syntax);

    for child in &collector.children {
        let flat = file.with_file_name(format!("{child}.rs"));
        let file = if flat.exists() { flat } else { file.with_file_name(child).join("mod.rs") };
        read_module(&file, [&module[..], std::slice::from_ref(child)].concat(), mentions)?;
    }
    mentions.insert(module.clone(), collector.found);
    Ok(())
}

/// Collects the paths in one file that refer to items of the same crate.
struct Collector {
    /// The module being visited: the file's own, or an inline module in the file.
    module: ItemPath,
    children: Vec<String>,
    found: BTreeSet<ItemPath>,
}

impl Collector {
    fn add(&mut self, written: &[String]) {
        let ups = written.iter().take_while(|name| *name == "super").count();
        let (start, rest) = match written {
            [first, rest @ ..] if first == "crate" => (&[][..], rest),
            [first, rest @ ..] if first == "self" => (&self.module[..], rest),
            [first, _, ..] if self.children.contains(first) => (&self.module[..], written),
            _ if ups > 0 => {
                (&self.module[..self.module.len().saturating_sub(ups)], &written[ups..])
            }
            _ => return,
        };
        self.found.insert([start, rest].concat());
    }

    fn add_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            UseTree::Name(name) => self.add(&with(&name.ident)),
            UseTree::Rename(rename) => self.add(&with(&rename.ident)),
            UseTree::Glob(_) => self.add(&[prefix, &["*".to_owned()]].concat()),
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_tree(prefix, tree);
                }
            }
        }
    }
}

impl Visit<'_> for Collector {
    fn visit_item_use(&mut self, item: &ItemUse) {
        if !is_test(&item.attrs) {
            self.add_tree(&[], &item.tree);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add(&Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string())));
        visit::visit_path(self, path);
    }

    /// `pub(super)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_item_fn(&mut self, item: &ItemFn) {
        if !is_test(&item.attrs) {
            visit::visit_item_fn(self, item);
        }
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        if !is_test(&item.attrs) {
            self.module.push(item.ident.to_string());
            visit::visit_item_mod(self, item);
            self.module.pop();
        }
    }
}

fn is_test(attributes: &[Attribute]) -> bool {
    let is_condition = |list: &MetaList| list.path.is_ident("cfg") && holds_only_in_tests(list);
    attributes.iter().any(|attribute| {
        attribute.path().is_ident("test") || attribute.meta.require_list().is_ok_and(is_condition)
    })
}

/// Whether a `cfg` condition requires `test`, directly or within `all`.
fn holds_only_in_tests(conditions: &MetaList) -> bool {
    let parsed = conditions.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    parsed.iter().flatten().any(|condition| match condition {
        Meta::List(inner) => inner.path.is_ident("all") && holds_only_in_tests(inner),
        other => other.path().is_ident("test"),
    })
}

/// Turns each mention into an edge between two siblings, in the innermost folder that contains both
/// ends.
fn between_siblings(mentions: &Graph) -> Graph {
    let mut arrows = Graph::new();
    for (from, items) in mentions {
        for item in items {
            let mut holders = (0..=item.len()).rev().map(|len| &item[..len]);
            let to = holders.find(|path| mentions.contains_key(*path)).unwrap_or_default();
            let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
            let sibling = |path: &[String]| {
                let name = path.get(shared).map_or("self", String::as_str);
                [&path[..shared], &[name.to_owned()]].concat()
            };
            if from != to {
                arrows.entry(sibling(from)).or_default().insert(sibling(to));
            }
        }
    }
    arrows
}

/// Returns a cycle, if there is one, with its first module repeated at the end.
fn find_circle(arrows: &Graph) -> Option<Vec<&ItemPath>> {
    // Prune leaves until every remaining module imports a remaining one. Any walk then finds a
    // cycle.
    let mut left = BTreeSet::from_iter(arrows.keys());
    let next = |module, left: &BTreeSet<_>| arrows[module].iter().find(|to| left.contains(to));
    while let Some(&leaf) = left.iter().find(|module| next(**module, &left).is_none()) {
        left.remove(leaf);
    }
    let mut walk = vec![*left.first()?];
    loop {
        let module = next(walk[walk.len() - 1], &left)?;
        let start = walk.iter().position(|seen| *seen == module);
        walk.push(module);
        if let Some(start) = start {
            return Some(walk.split_off(start));
        }
    }
}

#[test]
fn a_circle_is_found_however_it_is_written() -> Result<()> {
    for (leaf, circle) in [
        ("pub(super) fn f() {} #[test] fn t() { crate::a::g() }", None),
        ("#[cfg(all(test, unix))] mod tests { use super::*; }", None),
        ("fn f() {} mod inner { use super::f; }", None),
        ("use crate::{a::{self}};", Some("crate::a → crate::b → crate::a")),
        ("fn f() { super::super::a::g() }", Some("crate::a → crate::b → crate::a")),
        ("use super::Again;", Some("crate::b::leaf → crate::b::self → crate::b::leaf")),
    ] {
        let shell = xshell::Shell::new()?;
        let folder = tempfile::tempdir()?;
        shell.change_dir(folder.path());
        shell.write_file("lib.rs", "mod a; mod b;")?;
        shell.write_file("a.rs", "use crate::b::Again;")?;
        shell.write_file("b/mod.rs", "mod leaf; pub use leaf::Again;")?;
        shell.write_file("b/leaf.rs", leaf)?;
        let said = check(&folder.path().join("lib.rs")).err().map(|error| error.to_string());
        let found = said.as_deref().and_then(|said| said.split_once("cycle: ")?.1.lines().next());
        assert_eq!(found, circle, "{leaf}");
    }
    Ok(())
}
