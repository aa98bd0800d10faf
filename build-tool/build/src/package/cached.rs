//! Compiles one kernel file, unless the cache has it.

use std::sync::Arc;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use zigkernel_compiler::diagnostic::Result;
use zigkernel_compiler::files::relative;
use zigkernel_compiler::interface::Interface;
use zigkernel_compiler::rust_names::module_path;
use zigkernel_compiler::settings::{Offer, Settings};
use zigkernel_compiler::source::{Reader, SourceFile, Sources};
use zigkernel_compiler::stage::options_module;
use zigkernel_compiler::{Compiler, Image, Key, limits};
use zigkernel_ptx::Arch;

use crate::cache::tool_key;
use crate::config::{Config, native};
use crate::identity;
use crate::module::KernelModule;
use crate::recursion::Recursion;
use crate::session::{Event, Session};

/// What the cache holds for one kernel file.
#[derive(Serialize, Deserialize)]
struct Entry {
    /// Embedded files with computed paths. They cannot be part of the key, since only compiling
    /// reveals them; the entry counts only while they are unchanged.
    discovered: Vec<(String, Key)>,
    interface: Interface,
    interface_key: Key,
    images: Vec<Image>,
    recursions: Vec<Recursion>,
}

/// `None` for a helper file, which has no kernels.
pub(crate) fn build(
    session: &Session<'_>,
    config: &Config,
    settings: &Settings,
    reader: &Reader,
    file: &Arc<SourceFile>,
) -> Result<Option<KernelModule>> {
    let mut archs = native::resolve(&config.targets(&file.path))?;
    if settings.is_offer {
        archs.truncate(1);
    }
    let mut sources = Sources::gather(file, settings, reader)?;
    if !sources.may_export_kernels() && settings.device_tests.is_none() && !settings.is_offer {
        return Ok(None);
    }
    limits::check_kernel_count(&file.path, file.scan.plain_kernel_count())?;
    let key = key(&session.zig()?.version, settings, &archs, &sources);
    let is_unchanged = |(path, key): &(String, Key)| matches!(reader.read(&settings.folders.path_of(path)), Ok(Some(file)) if file.key == *key);

    let cached =
        session.cache.get(key).filter(|entry: &Entry| entry.discovered.iter().all(is_unchanged));
    let was_compiled = cached.is_none();
    let entry = match cached {
        Some(entry) => entry,
        None => {
            session.children.check_cancelled()?;
            session.tell(Event::Compiling(&file.path));
            let known = sources.files.clone();
            let compiler = Compiler { environment: session, settings, reader };
            let (interface, images) =
                compiler.compile(&mut sources, &archs).map_err(|error| error.about(&file.path))?;
            let discovered = sources.files.values().filter(|file| !known.contains_key(&file.path));
            let discovered =
                discovered.map(|file| (settings.folders.name_of(&file.path), file.key)).collect();
            let interface_key = identity::of_interface(&interface, &images);
            let recursions = Recursion::find(&images);
            let entry = Entry { discovered, interface, interface_key, images, recursions };
            // A damaged Zig cache can make a file look empty, and that result must not stay in our
            // cache.
            if !entry.images.is_empty() || settings.is_offer {
                session.cache.put(key, &entry);
            }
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
        recursions: entry.recursions,
        imports: sources.library_imports,
        cubins: Vec::new(),
    }))
}

/// The cache key. It covers everything that can change the output, but no absolute path, so a moved
/// package still hits.
fn key(zig_version: &str, settings: &Settings, archs: &[Arch], sources: &Sources) -> Key {
    let name = |path: &Utf8Path| settings.folders.name_of(path);
    let files: Vec<_> = sources.files.values().map(|file| (name(&file.path), file.key)).collect();
    let modules: Vec<_> =
        sources.modules.iter().map(|(module, root)| (module, name(root))).collect();
    let options = Vec::from_iter(
        sources.options.iter().map(|(name, options)| (name, options_module(options))),
    );
    // These decide what each import leads to, and the Rust module of each type.
    let names_in = |package: &Settings| {
        let modules = Vec::from_iter(
            package.modules.iter().map(|(module, root)| (module.clone(), name(root))),
        );
        let is_imported = |offer: &&Offer| sources.modules.values().any(|root| *root == offer.root);
        let offered = Vec::from_iter(
            package
                .offered
                .iter()
                .filter(is_imported)
                .map(|offer| (offer.name.clone(), name(&offer.root))),
        );
        (name(&package.kernels), modules, offered)
    };
    let libraries =
        sources.library_imports.iter().filter_map(|import| settings.libraries.get(&import.library));
    let layout = (
        Vec::from_iter([settings].into_iter().chain(libraries).map(names_in)),
        name(&sources.main.path),
        relative(&sources.main.path, &sources.top),
    );
    Key::of((
        tool_key(),
        zig_version,
        archs,
        settings.optimize,
        settings.float,
        (&settings.skipped_passes, &settings.device_tests, settings.is_offer),
        layout,
        files,
        modules,
        options,
    ))
}
