//! Where a new package gets the zigkernel crates: from the same source as this tool.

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
        /// `rev`, `branch` or `tag`, with its value.
        reference: Option<(String, String)>,
    },
    Registry,
}

impl Origin {
    pub(super) fn choose(matches: &ArgMatches) -> Result<Self> {
        let help = "pass `--source` with the path of a zigkernel checkout, or its git URL";
        let checkout = match matches.get_one::<String>("source") {
            Some(source) => match as_url(source) {
                Some(url) => return Self::git(&url),
                None => absolute(source.as_str().into())?,
            },
            None => match (
                installed_from().as_deref().and_then(Self::of_source_id),
                env!("CARGO_MANIFEST_DIR").strip_suffix("cli"),
            ) {
                (Some(origin), _) => return Ok(origin),
                (None, Some(build_tool)) => absolute(&Utf8Path::new(build_tool).join(".."))?,
                // This tool was compiled from a packaged crate, whose folder name ends in the
                // version.
                (None, None) => return Ok(Self::Registry),
            },
        };
        if !checkout.join("host/runtime/Cargo.toml").is_file() {
            return Err(Diagnostic::error(format!("the zigkernel crates are not in {checkout}"))
                .help(help)
                .into());
        }
        Ok(Self::Checkout(checkout))
    }

    /// `None` for a path source, since the folder in which we were compiled gives that path.
    fn of_source_id(id: &str) -> Option<Self> {
        match id.split_once('+')? {
            ("git", url) => Self::git(url).ok(),
            ("registry" | "sparse", _) => Some(Self::Registry),
            _ => None,
        }
    }

    /// `URL`, with `?branch=…`, `?tag=…` or `?rev=…`, and `#REVISION`, as Cargo writes it.
    fn git(text: &str) -> Result<Self> {
        let (rest, revision) = text.split_once('#').unwrap_or((text, ""));
        let (url, query) = rest.split_once('?').unwrap_or((rest, ""));
        let reference = match query.split_once('=') {
            _ if !revision.is_empty() => Some(("rev", revision)),
            _ if query.is_empty() => None,
            Some((key @ ("branch" | "tag" | "rev"), name))
                if !name.is_empty() && !name.contains('&') =>
            {
                Some((key, name))
            }
            _ => {
                return Err(Diagnostic::error(format!(
                    "`?{query}` in `--source` names no revision"
                ))
                .help("use one of `?branch=NAME`, `?tag=NAME` and `?rev=COMMIT`")
                .into());
            }
        };
        let reference = reference.map(|(key, name)| (key.to_owned(), name.to_owned()));
        Ok(Self::Git { url: url.to_owned(), reference })
    }

    /// The dependency on the crate that is in `folder` of the repository.
    pub(super) fn dependency(&self, folder: &str) -> InlineTable {
        match self {
            Self::Checkout(root) => InlineTable::from_iter([("path", root.join(folder).as_str())]),
            Self::Git { url, reference } => [("git", url)]
                .into_iter()
                .chain(reference.iter().map(|(key, name)| (key.as_str(), name)))
                .collect(),
            Self::Registry => InlineTable::from_iter([("version", env!("CARGO_PKG_VERSION"))]),
        }
    }
}

/// `None` for a path. Cargo takes git's `user@host:path` only as an `ssh://` URL.
fn as_url(source: &str) -> Option<String> {
    if source.contains("://") {
        return Some(source.to_owned());
    }
    let (host, path) = source.split_once(':')?;
    (host.contains('@') && !host.contains('/'))
        .then(|| format!("ssh://{host}/{}", path.trim_start_matches('/')))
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
