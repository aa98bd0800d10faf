//! How a library's build script tells its dependents' build scripts where the library is.
//!
//! For a package that has `links`, Cargo passes its `cargo::metadata` to those scripts as
//! `DEP_<links>_<key>` environment variables.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use zigkernel_compiler::diagnostic::{Diagnostic, Result};
use zigkernel_compiler::files::write_if_changed;

use super::catalog::{Catalog, Catalogs};
use super::crate_name::crate_name;
use crate::config::{Config, Library};

const KEY: &str = "ZIGKERNEL_LIBRARY";

#[derive(Serialize, Deserialize)]
struct Announcement {
    manifest: String,
    catalog: Catalog,
    /// The announcement files that this library's own build script received.
    libraries: Vec<String>,
}

fn received_files() -> Vec<String> {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let mut files = Vec::from_iter(
        variables
            .filter(|(name, _)| name.starts_with("DEP_") && name.ends_with(KEY))
            .map(|(_, file)| file),
    );
    files.sort();
    files
}

/// Writes `file`, and gives the start of the directive that names it.
pub(crate) fn announce(config: &Config, catalog: Catalog, file: &Utf8Path) -> Result<String> {
    let announcement = Announcement {
        manifest: config.root.join("Cargo.toml").into_string(),
        catalog,
        libraries: received_files(),
    };
    write_if_changed(
        file,
        serde_json::to_string(&announcement).map_err(Diagnostic::bug)?.as_bytes(),
    )?;
    Ok(format!("metadata={KEY}="))
}

/// Adds the announced libraries to `config`.
pub(crate) fn receive(config: &mut Config) -> Result<Catalogs> {
    let mut catalogs = Catalogs::new();
    link(config, received_files(), &mut catalogs)?;
    Ok(catalogs)
}

fn link(dependent: &mut Config, files: Vec<String>, catalogs: &mut Catalogs) -> Result<()> {
    for file in files.into_iter().map(Utf8PathBuf::from) {
        let text =
            fs::read_to_string(&file).map_err(|error| Diagnostic::io("read", &file, error))?;
        let Announcement { manifest, catalog, libraries } =
            serde_json::from_str(&text).map_err(|error| Diagnostic::io("read", &file, error))?;
        let mut config = Config::read(manifest.as_str().into())?;
        link(&mut config, libraries, catalogs)?;
        catalogs.insert(config.name.clone(), catalog);
        dependent.libraries.push(Library { crate_name: crate_name(dependent, &config), config });
    }
    Ok(())
}
