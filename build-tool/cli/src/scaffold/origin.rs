//! Where a new package gets the zigkernel crates: from where this tool came.

use camino::{Utf8Path, Utf8PathBuf};
use clap::ArgMatches;
use toml_edit::{DocumentMut, InlineTable};
use zigkernel_build::tool::{Diagnostic, Result};

use crate::workspace::absolute;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Checkout(Utf8PathBuf),
    /// At the tool's own revision, the package and the tool share their cache entries.
    Git {
        url: String,
        revision: Option<String>,
    },
    Registry,
}

impl Origin {
    pub(super) fn choose(matches: &ArgMatches) -> Result<Self> {
        let help = "pass `--source` with the path of a zigkernel checkout, or its git URL";
        let checkout = match matches.get_one::<String>("source") {
            Some(url) if url.contains("://") => return Ok(Self::git(url)),
            Some(path) => absolute(path.as_str().into())?,
            None => match installed_from().as_deref().and_then(Self::of_source_id) {
                Some(origin) => return Ok(origin),
                None => Utf8Path::new(env!("CARGO_MANIFEST_DIR"))
                    .ancestors()
                    .nth(2)
                    .unwrap_or("".into())
                    .to_owned(),
            },
        };
        if !checkout.join("host/runtime/Cargo.toml").is_file() {
            return Err(Diagnostic::error(format!("the zigkernel crates are not in {checkout}"))
                .help(help)
                .into());
        }
        Ok(Self::Checkout(checkout))
    }

    /// `None` for a path, where the folder in which we were compiled says the same.
    fn of_source_id(id: &str) -> Option<Self> {
        match id.split_once('+')? {
            ("git", url) => Some(Self::git(url)),
            ("registry" | "sparse", _) => Some(Self::Registry),
            _ => None,
        }
    }

    /// `URL`, or `URL?branch=…#REVISION` as Cargo writes it.
    fn git(text: &str) -> Self {
        let revision = text.split_once('#').map(|(_, revision)| revision.to_owned());
        Self::Git { url: text.split(['?', '#']).next().unwrap_or(text).to_owned(), revision }
    }

    /// The dependency on the crate that is in `folder` of the repository.
    pub(super) fn dependency(&self, folder: &str) -> InlineTable {
        match self {
            Self::Checkout(root) => InlineTable::from_iter([("path", root.join(folder).as_str())]),
            Self::Git { url, revision } => [("git", url)]
                .into_iter()
                .chain(revision.iter().map(|revision| ("rev", revision)))
                .collect(),
            Self::Registry => InlineTable::from_iter([("version", env!("CARGO_PKG_VERSION"))]),
        }
    }
}

/// `cargo install` lists what it has put in `bin` as `"name version (source)" = [programs]`.
fn installed_from() -> Option<String> {
    let program = std::env::current_exe().ok()?.canonicalize().ok()?;
    let list: DocumentMut =
        std::fs::read_to_string(program.parent()?.with_file_name(".crates.toml"))
            .ok()?
            .parse()
            .ok()?;
    let prefix = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " (");
    list.get("v1")?
        .as_table()?
        .iter()
        .find_map(|(key, _)| Some(key.strip_prefix(prefix)?.strip_suffix(')')?.to_owned()))
}
