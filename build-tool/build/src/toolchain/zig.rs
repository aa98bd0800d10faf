//! Which Zig compiles the kernels.

use camino::{Utf8Path, Utf8PathBuf};

use super::pins::{ZIG, ZIG_SERIES, ZIG_VERSION};
use super::programs::{PYTHONS, chosen_by, command, executable, on_path};
use crate::cache::Stamp;
use crate::session::{Installs, Session, Zig};
use zigkernel_compiler::Key;
use zigkernel_compiler::diagnostic::{Diagnostic, Result};
use zigkernel_compiler::files::variable;
use zigkernel_compiler::source::unescape;

pub(crate) const VARIABLE: &str = "ZIGKERNEL_ZIG";

impl Session<'_> {
    /// Finds Zig, or installs it, the first time that it is needed.
    pub fn zig(&self) -> Result<&Zig> {
        self.found_zig.get_or_init(|| Zig::find_or_install(self)).as_ref().map_err(Clone::clone)
    }
}

impl Zig {
    /// Installs the pinned Zig, unless that has been done.
    pub fn install(session: &Session<'_>) -> Result<Self> {
        Ok(Self::own(ZIG.install(session)?))
    }

    fn installed(session: &Session<'_>) -> Option<Self> {
        Some(Self::own(ZIG.program_in(&session.cache))).filter(|zig| zig.path.is_file())
    }

    fn own(path: Utf8PathBuf) -> Self {
        Self { path, version: ZIG_VERSION.to_owned(), is_own: true }
    }

    fn find_or_install(session: &Session<'_>) -> Result<Self> {
        if let Some(path) = chosen_by(VARIABLE) {
            return Ok(Self::examine(session, &path?).map_err(|problem| {
                Diagnostic::error(format!("{VARIABLE} cannot be used: {problem}")).help(format!(
                    "point it at Zig {ZIG_SERIES}, or unset it to use the pinned Zig"
                ))
            })?);
        }
        if let Some(zig) = Self::installed(session) {
            return Ok(zig);
        }

        let mut tried = vec![
            format!("{VARIABLE}: not set"),
            format!("{}: not installed", ZIG.program_in(&session.cache)),
        ];
        let places: [(&str, &dyn Fn() -> Vec<Utf8PathBuf>); 2] = [
            ("`zig` on PATH", &|| on_path("zig").collect()),
            ("Python's `ziglang`", &|| in_python(session)),
        ];
        for (place, candidates) in places {
            let mut problems = Vec::new();
            for path in candidates() {
                match Self::examine(session, &path) {
                    Ok(zig) => return Ok(zig),
                    Err(problem) => problems.push(problem),
                }
            }
            problems.dedup();
            tried.push(format!(
                "{place}: {}",
                if problems.is_empty() { "not found".to_owned() } else { problems.join("; ") }
            ));
        }

        let help = match session.installs {
            Installs::Allowed => return Self::install(session),
            Installs::NotAsked if variable("DOCS_RS").is_some() => {
                "docs.rs has no Zig; run `cargo zigkernel vendor` before publishing"
            }
            Installs::NotAsked => {
                "run `cargo zigkernel setup`, or set ZIGKERNEL_INSTALL=1 to let the build download it"
            }
            Installs::Offline => {
                "nothing is downloaded while offline; run `cargo zigkernel setup` when online"
            }
        };
        let error = Diagnostic::error(format!("kernels need Zig {ZIG_SERIES}, and none was found"));
        Err(error.note(format!("tried, in order:\n{}", tried.join("\n"))).help(help).into())
    }

    /// Where its standard library is.
    pub(super) fn std_folder(&self, session: &Session<'_>) -> Option<Utf8PathBuf> {
        if self.is_own {
            return Some(self.path.with_file_name("lib").join("std"));
        }
        let output = session.run(command(&self.path, &["env"])).ok()?;
        let text = String::from_utf8(output.stdout).ok()?;
        let quoted = text.lines().find_map(|line| line.trim().strip_prefix(".std_dir = \""))?;
        Utf8Path::new(&unescape(quoted.strip_suffix("\",")?)).canonicalize_utf8().ok()
    }

    fn examine(session: &Session<'_>, path: &Utf8Path) -> std::result::Result<Self, String> {
        let version =
            version(session, path).ok_or_else(|| format!("`{path} version` gave no version"))?;
        // Development builds of 0.17.0 are older than the release.
        let patch = version.strip_prefix(ZIG_SERIES).and_then(|rest| rest.strip_prefix('.'));
        if patch.is_none_or(|patch| patch.starts_with("0-")) {
            return Err(format!("{path} is Zig {version}, and only {ZIG_SERIES} is supported"));
        }
        Ok(Self { path: path.to_owned(), version, is_own: false })
    }
}

/// Cached for each executable, so that a build with nothing to do does not start Zig.
fn version(session: &Session<'_>, path: &Utf8Path) -> Option<String> {
    let key = Key::of(("zig version", path.canonicalize().ok()?, Stamp::of(path)?));
    session.cache.get(key).or_else(|| {
        let output = session.run(command(path, &["version"])).ok()?;
        let version = String::from_utf8(output.stdout).ok()?.trim().to_owned();
        let is_version =
            output.status.success() && version.starts_with(|c: char| c.is_ascii_digit());
        is_version.then_some(version).inspect(|version| session.cache.put(key, version))
    })
}

fn in_python(session: &Session<'_>) -> Vec<Utf8PathBuf> {
    // Importing the package would run Zig.
    const WHERE: &str = "import importlib.util; print(importlib.util.find_spec('ziglang').origin)";
    let found = PYTHONS.iter().find_map(|python| {
        let output = session.run(command(python, &["-X", "utf8", "-c", WHERE])).ok()?;
        let init = Utf8PathBuf::from(String::from_utf8(output.stdout).ok()?.trim_end());
        output.status.success().then(|| init.with_file_name(executable("zig")))
    });
    found.into_iter().collect()
}
