//! Builds all the kernel files of a package, from the cache where it can.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::bindings::{module_path, rust_signatures};
use crate::cache::{Cache, Key};
use crate::compile::{Compiler, Image};
use crate::config::{Config, native};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::files::{normalize, relative};
use crate::interface::{Interface, Types};
use crate::session::{Event, Session};
use crate::source::{Reader, SourceFile, Sources, kernel_files};
use crate::stage::options_module;
use crate::{identity, jobs, limits};

const HOW_TO_DECLARE: &str = "declare one as `export fn name(…) callconv(.kernel) void`";

/// What came of a build.
pub struct Built<T> {
    /// What it made.
    pub result: Result<T>,
    /// What looks like a mistake, even if it failed.
    pub warnings: Vec<Diagnostic>,
    /// Every file that it read or looked for, even if it failed.
    pub inputs: Vec<Input>,
}

impl<T> Built<T> {
    pub(crate) fn new(result: Result<T>, reader: &Reader) -> Self {
        Self { result, warnings: reader.warnings(), inputs: reader.inputs() }
    }
}

/// A file as a build found it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// Where it looked.
    pub path: Utf8PathBuf,
    /// `Key::of` the bytes, if it could read any.
    pub content: Option<Key>,
}

/// A compiled kernel file.
#[derive(Clone, Debug)]
pub struct KernelModule {
    /// The Zig file.
    pub path: Utf8PathBuf,
    /// The name of its package; empty for a lone file.
    pub package: String,
    /// Its PTX, oldest architecture first.
    pub images: Vec<Image>,
    /// Whether Zig had to run, rather than the cache having it.
    pub was_compiled: bool,

    /// Its path within the package.
    pub(crate) name: String,
    pub(crate) rust_path: Vec<String>,
    pub(crate) interface: Interface,
    interface_key: Key,
}

impl KernelModule {
    /// The number of kernels in it.
    pub fn kernel_count(&self) -> usize {
        self.interface.kernels.len()
    }

    /// Each kernel's symbol, its Zig signature and that of its launcher.
    pub fn signatures(&self) -> Vec<[String; 3]> {
        let kernels = self.interface.kernels.iter().zip(rust_signatures(self));
        kernels
            .map(|(kernel, rust)| [kernel.symbol.clone(), kernel.zig_signature(), rust])
            .collect()
    }

    /// Stands for this file with this interface. A program takes new PTX only under the same one.
    pub fn id(&self) -> String {
        Key::of((&self.package, &self.name, self.interface_key)).to_string()
    }

    /// The name of the file from which the bindings include the ID, which changes with the tool.
    pub(crate) fn id_file(&self) -> String {
        format!("{}.id", self.rust_path.join("."))
    }

    /// The name of the file from which the bindings include `image`.
    pub(crate) fn image_file(&self, image: &Image) -> String {
        format!("{}.{}.ptx", self.rust_path.join("."), image.arch)
    }
}

/// What the cache holds for one kernel file.
#[derive(Serialize, Deserialize)]
struct Entry {
    /// Embedded files with computed paths. They cannot be part of the key, since only compiling
    /// reveals them; the entry counts only while they are unchanged.
    discovered: Vec<(String, Key)>,
    interface: Interface,
    interface_key: Key,
    images: Vec<Image>,
}

/// Builds every kernel file in the package's kernels folder.
pub fn build_package(session: &Session<'_>, config: &Config) -> Built<Vec<KernelModule>> {
    let reader = Reader::default();
    Built::new(build_package_with(session, config, &reader), &reader)
}

pub(crate) fn build_package_with(
    session: &Session<'_>,
    config: &Config,
    reader: &Reader,
) -> Result<Vec<KernelModule>> {
    let modules = build_files(session, config, reader, &kernel_files(&config.kernels, reader)?)?;
    if modules.is_empty() {
        let error = Diagnostic::error(format!("no file in {} declares a kernel", config.kernels));
        return Err(error.help(HOW_TO_DECLARE).into());
    }
    check_names(&modules)?;
    shared_types(&modules).map(|_| modules)
}

/// Builds one file, given by an absolute path in the kernels folder.
pub fn build_file(session: &Session<'_>, config: &Config, path: &Utf8Path) -> Built<KernelModule> {
    let reader = Reader::default();
    let build = || {
        if path.extension() != Some("zig") {
            return Err(Diagnostic::error(format!("{path} is not a .zig file")).into());
        }
        let file = reader
            .read(path)?
            .ok_or_else(|| Diagnostic::error(format!("there is no file {path}")))?;
        let module = build_files(session, config, &reader, &[file])?.pop();
        Ok(module.ok_or_else(|| {
            Diagnostic::error(format!("{path} declares no kernel")).help(HOW_TO_DECLARE)
        })?)
    };
    Built::new(build(), &reader)
}

/// Leaves out the files that turn out to have no kernels.
fn build_files(
    session: &Session<'_>,
    config: &Config,
    reader: &Reader,
    files: &[Arc<SourceFile>],
) -> Result<Vec<KernelModule>> {
    let limit = Cache::limit()?;
    if !files.is_empty() {
        session.zig()?;
    }
    session.tell(Event::Planned(files.len()));
    let results = jobs::map(session, files, |file| {
        let settings = &config.settings(&file.path);
        let result = native::resolve(&settings.arch).and_then(|archs| {
            build(&Compiler { session, config, settings, archs: &archs, reader }, file)
        });
        session.tell(Event::Finished(&file.path));
        result
    });
    if results
        .iter()
        .any(|result| matches!(result, Err(_) | Ok(Some(KernelModule { was_compiled: true, .. }))))
    {
        session.cache.trim(limit);
    }
    Ok(Error::gather(results)?
        .into_iter()
        .flatten()
        .filter(|module| module.kernel_count() > 0)
        .collect())
}

fn build(compiler: &Compiler<'_>, file: &Arc<SourceFile>) -> Result<Option<KernelModule>> {
    let Compiler { session, config, settings, reader, .. } = *compiler;
    let mut sources = Sources::gather(file, settings, reader)?;
    if !sources.may_export_kernels(&config.kernels) {
        return Ok(None);
    }
    limits::check_kernel_count(
        &file.path,
        file.scan.exported_functions().filter(|function| function.says_kernel()).count(),
    )?;
    let key = key(&session.zig()?.version, compiler, &sources);
    let is_unchanged = |(path, key): &(String, Key)| matches!(reader.read(&normalize(&config.root.join(path))), Ok(Some(file)) if file.key == *key);

    let cached =
        session.cache.get(key).filter(|entry: &Entry| entry.discovered.iter().all(is_unchanged));
    let was_compiled = cached.is_none();
    let entry = match cached {
        Some(entry) => entry,
        None => {
            session.check_cancelled()?;
            session.tell(Event::Compiling(&file.path));
            let known = sources.files.clone();
            let (interface, images) =
                compiler.compile(&mut sources).map_err(|error| error.about(&file.path))?;
            let discovered = sources.files.values().filter(|file| !known.contains_key(&file.path));
            let discovered =
                discovered.map(|file| (relative(&file.path, &config.root), file.key)).collect();
            let interface_key = identity::of_interface(&interface, &images);
            let entry = Entry { discovered, interface, interface_key, images };
            session.cache.put(key, &entry);
            entry
        }
    };
    Ok(Some(KernelModule {
        path: file.path.clone(),
        package: config.name.clone(),
        images: entry.images,
        was_compiled,

        name: relative(&file.path, &config.root),
        rust_path: module_path(file.path.strip_prefix(&config.kernels).unwrap_or(&file.path)),
        interface: entry.interface,
        interface_key: entry.interface_key,
    }))
}

/// Covers all that can change the output, and no absolute path, so a moved package still hits.
fn key(zig_version: &str, compiler: &Compiler<'_>, sources: &Sources) -> Key {
    let Compiler { config, settings, archs, .. } = *compiler;
    let name = |path: &Utf8Path| relative(path, &config.root);
    let files: Vec<_> = sources.files.values().map(|file| (name(&file.path), file.key)).collect();
    let modules: Vec<_> =
        sources.modules.iter().map(|(module, root)| (module, name(root))).collect();
    let options = sources.uses_options.then(|| options_module(&settings.options));
    let layout = (
        name(&config.kernels),
        name(&sources.main.path),
        relative(&sources.main.path, &sources.top),
    );
    Key::of((
        Key::of_tool(),
        zig_version,
        archs,
        settings.optimize,
        settings.float,
        layout,
        files,
        modules,
        options,
    ))
}

fn check_names(modules: &[KernelModule]) -> Result<()> {
    let mut seen = HashMap::new();
    let collisions = modules.iter().filter_map(|module| {
        let first = seen.insert(&module.rust_path, &module.path)?;
        let message = format!(
            "{first} and {} would both be the module `{}`",
            module.path,
            module.rust_path.join("::")
        );
        Some(Err(Diagnostic::error(message).help("rename one of them").into()))
    });
    Error::gather::<()>(collisions).map(drop)
}

/// The types of all the modules. One that several of them use must be the same in each.
pub(crate) fn shared_types(modules: &[KernelModule]) -> Result<Types> {
    let mut seen = BTreeMap::new();
    let uses = modules
        .iter()
        .flat_map(|module| module.interface.types.0.iter().map(move |used| (used, &module.path)));
    Error::gather(uses.map(|((path, definition), file)| {
        let (first, first_file) = *seen.entry(path).or_insert((definition, file));
        if first == definition {
            return Ok(());
        }
        let message = format!(
            "`{}` would be two types in Rust: `{}` of {} bytes for {first_file}, and `{}` of {} bytes for {file}",
            path.as_str(), first.zig_name, first.size, definition.zig_name, definition.size
        );
        let help = "if it is one Zig type, give both files the same `options`; otherwise rename one";
        Err(Diagnostic::error(message).help(help).into())
    }))?;
    Ok(Types(
        seen.into_iter()
            .map(|(path, (definition, _))| (path.clone(), definition.clone()))
            .collect(),
    ))
}
