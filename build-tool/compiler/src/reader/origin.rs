//! Finds, from the name that Zig prints for a type, the file that defines it.
//!
//! That name starts with the file's path below the root of its module, which differs from one
//! kernel file's build to the next. What follows the path does not.

use std::sync::{Arc, LazyLock};

use camino::Utf8Path;

use super::printed::{declared, segments, views_by_name, without_numbers};
use crate::interface::TypePath;
use crate::reserved::STD;
use crate::rust_names::{module_path, snake_case, type_name};
use crate::settings::Settings;
use crate::source::{Scan, Scope, SourceFile};
use crate::stage::Stage;

pub(super) struct Origins<'a>(Vec<Namespace<'a>>);

/// A file.
struct Namespace<'a> {
    /// What Zig puts before the names of its types.
    prefix: String,
    /// The Rust module for its types.
    module: Vec<String>,
    scan: &'a Scan,
}

/// Where a type is written, and where it goes in Rust.
#[derive(Clone)]
pub(super) struct Origin<'a> {
    pub(super) module: Vec<String>,
    pub(super) zig_name: String,
    pub(super) source: Option<Scope<'a>>,
}

impl<'a> Origins<'a> {
    pub(super) fn new(stage: &Stage<'a>) -> Self {
        let namespace = |file: &'a Arc<SourceFile>| Namespace {
            prefix: stage.namespace(&file.path),
            module: rust_module(&file.path, stage.settings),
            scan: &file.scan,
        };
        Self(stage.sources.files.values().map(namespace).collect())
    }

    /// The origin of a struct or an enum with these `members`, which is used at `place`.
    pub(super) fn find(&self, printed: &str, members: &[&str], place: &Origin<'a>) -> Origin<'a> {
        let owner = self.named(&without_numbers(printed, false));
        if segments(printed)
            .last()
            .is_none_or(|last| last.ends_with(')') || without_numbers(last, false) == *last)
        {
            return owner;
        }
        // The type is anonymous, and Zig has named it after the enclosing declaration.
        if place.module == owner.module
            && place.zig_name.starts_with(&format!("{}.", owner.zig_name))
        {
            return place.clone();
        }
        let holders = owner.source.map(|source| source.holders_of(members)).unwrap_or_default();
        match holders[..] {
            [] => owner,
            [field] => owner.member(field),
            _ => place.clone(),
        }
    }

    fn named(&self, printed: &str) -> Origin<'a> {
        let found = best(&self.0, printed).or_else(|| best(library(), printed));
        let Some((namespace, rest)) = found else {
            return Origin {
                module: vec![STD.to_owned()],
                zig_name: self.plain(printed),
                source: None,
            };
        };
        let file = Some(namespace.scan.outline.file(&namespace.scan.doc));
        let source =
            segments(rest).into_iter().fold(file, |scope, name| scope?.find(declared(name)));
        // A file is itself a struct.
        let name =
            if rest.is_empty() { printed.rsplit('.').next().unwrap_or(printed) } else { rest };
        Origin { module: namespace.module.clone(), zig_name: self.plain(name), source }
    }

    /// `printed` without what varies between builds: the files' paths, and the compiler's numbers.
    pub(super) fn plain(&self, printed: &str) -> String {
        let mut prefixes: Vec<_> = self.0.iter().map(|namespace| &*namespace.prefix).collect();
        prefixes.sort_by_key(|prefix| std::cmp::Reverse(prefix.len()));
        let is_word = |c: char| c.is_alphanumeric() || c == '_';

        let (mut plain, mut rest, mut in_name) = (String::new(), printed, false);
        while let Some(next) = rest.chars().next() {
            let file = prefixes.iter().find(|prefix| {
                rest.strip_prefix(**prefix).is_some_and(|after| !after.starts_with(is_word))
            });
            if let Some(prefix) = file.filter(|_| !in_name) {
                let stem = prefix.rfind('.').map_or(0, |dot| dot + 1);
                rest = rest[prefix.len()..].strip_prefix('.').unwrap_or(&rest[stem..]);
                in_name = true;
                continue;
            }
            plain.push(next);
            (rest, in_name) = (&rest[next.len_utf8()..], is_word(next) || next == '.');
        }
        views_by_name(&without_numbers(&plain, true))
    }

    /// The origin of what is declared as `name` in `file`, such as a kernel.
    pub(super) fn declaration(&self, file: &Scan, name: &str) -> Origin<'a> {
        let namespace = self.0.iter().find(|namespace| std::ptr::eq(namespace.scan, file));
        Origin {
            module: namespace.map(|namespace| namespace.module.clone()).unwrap_or_default(),
            zig_name: name.to_owned(),
            source: namespace.and_then(|namespace| namespace.scan.outline.file("").find(name)),
        }
    }
}

impl Origin<'_> {
    pub(super) fn path(&self) -> TypePath {
        TypePath::new(&self.module, &type_name(&self.zig_name))
    }

    /// The origin of a field or a parameter, after which an anonymous type is named.
    pub(super) fn member(&self, name: &str) -> Self {
        Self {
            module: self.module.clone(),
            zig_name: format!("{}.{name}", self.zig_name),
            source: self.source.and_then(|source| source.find(name)),
        }
    }

    pub(super) fn doc(&self) -> String {
        self.source.map(|source| source.doc.to_owned()).unwrap_or_default()
    }
}

/// A library's file has the path that it has in that package's own bindings, after the package's name.
fn rust_module(file: &Utf8Path, settings: &Settings) -> Vec<String> {
    let package = settings.folders.library_of(file).map(snake_case);
    package.into_iter().chain(module_in_package(file, settings.of_file(file))).collect()
}

/// A file is in the kernels folder, or in or below a named module's, or is called by its own name.
fn module_in_package(file: &Utf8Path, Settings { kernels, modules, .. }: &Settings) -> Vec<String> {
    if let Ok(below) = file.strip_prefix(kernels) {
        return module_path(below);
    }
    let holders = modules.iter().filter_map(|(name, root)| {
        let below = file.strip_prefix(root.parent()?).ok()?;
        let inner = if file == root { Vec::new() } else { module_path(below) };
        Some([module_path(name.as_str().into()), inner].concat())
    });
    holders
        .min_by_key(Vec::len)
        .unwrap_or_else(|| module_path(file.file_name().unwrap_or_default().into()))
}

/// The file that `printed` starts with, and the rest of it. The same start can be a file and a
/// folder, or a file of `std`, so the file must also declare the name that follows.
fn best<'n, 'a, 'p>(
    namespaces: &'n [Namespace<'a>],
    printed: &'p str,
) -> Option<(&'n Namespace<'a>, &'p str)> {
    let candidates = namespaces.iter().filter_map(|namespace| {
        let rest = printed.strip_prefix(&namespace.prefix)?;
        let rest = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
        let declares =
            |first: &&str| namespace.scan.outline.file("").find(declared(first)).is_some();
        segments(rest).first().is_none_or(declares).then_some((namespace, rest))
    });
    candidates.min_by_key(|(_, rest)| rest.len())
}

fn library() -> &'static [Namespace<'static>] {
    static SCANS: LazyLock<Vec<Scan>> = LazyLock::new(|| {
        zigkernel_device::FILES.iter().map(|(_, text)| Scan::of(text.as_bytes())).collect()
    });
    static NAMESPACES: LazyLock<Vec<Namespace<'static>>> = LazyLock::new(|| {
        let module = vec![zigkernel_device::MODULE.to_owned()];
        let files = zigkernel_device::FILES.iter().zip(&*SCANS);
        files
            .map(|((name, _), scan)| Namespace {
                prefix: namespace_of(name),
                module: module.clone(),
                scan,
            })
            .collect()
    });
    &NAMESPACES
}

fn namespace_of(file: &str) -> String {
    Utf8Path::new(file).with_extension("").as_str().replace('/', ".")
}
