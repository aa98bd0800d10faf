//! Adds to a `Cargo.toml`, and preserves its existing formatting.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{DependencyKind, Package};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};
use zigkernel_build::tool::{Diagnostic, Result, write_atomically};

use super::origin::Origin;

const BOM: &str = "\u{feff}";

pub(super) struct Manifest {
    path: Utf8PathBuf,
    original: String,
    document: DocumentMut,
    is_changed: bool,
}

impl Manifest {
    pub(super) fn open(path: &Utf8Path) -> Result<Self> {
        let original =
            fs::read_to_string(path).map_err(|error| Diagnostic::io("read", path, error))?;
        let document = original
            .trim_start_matches(BOM)
            .parse()
            .map_err(|error| Diagnostic::io("read", path, error))?;
        Ok(Self { path: path.to_owned(), original, document, is_changed: false })
    }

    pub(super) fn check_build_script_is_on(&self) -> Result<()> {
        let build = self.document.get("package").and_then(|package| package.get("build"));
        if build.and_then(Item::as_bool) == Some(false) {
            let message = format!(
                "`build = false` in {} turns off the build script, which compiles the kernels",
                self.path
            );
            return Err(Diagnostic::error(message)
                .help("remove that line, and run `init` again")
                .into());
        }
        Ok(())
    }

    /// Adds the missing dependencies. Returns whether tests will have the emulator.
    pub(super) fn add_dependencies(&mut self, package: &Package, origin: &Origin) -> Result<bool> {
        let named = |name: &'static str| {
            package.dependencies.iter().filter(move |dependency| dependency.name == name)
        };
        let mut has_emulator = named("zigkernel")
            .any(|dependency| dependency.features.iter().any(|feature| feature == "emulator"));
        if named("zigkernel").next().is_none() {
            let plain = origin.dependency("host/runtime");
            let mut with_emulator = plain.clone();
            with_emulator.insert("features", Array::from_iter(["emulator"]).into());
            // For a library, its users decide whether to enable the emulator.
            if package.targets.iter().any(|target| target.is_bin()) {
                self.insert(&["dependencies"], "zigkernel", value(with_emulator))?;
            } else {
                self.insert(&["dependencies"], "zigkernel", value(plain))?;
                self.insert(&["dev-dependencies"], "zigkernel", value(with_emulator))?;
            }
            has_emulator = true;
        }
        if !named("zigkernel-build").any(|dependency| dependency.kind == DependencyKind::Build) {
            self.insert(
                &["build-dependencies"],
                "zigkernel-build",
                value(origin.dependency("build-tool/build")),
            )?;
        }
        Ok(has_emulator)
    }

    /// Unoptimised, the emulator is tens of times slower. The other settings shorten its build.
    pub(super) fn optimize_emulator(&mut self, origin: &Origin) -> Result<()> {
        let spec = self.emulator_spec();
        let emulator = &["profile", "dev", "package", &spec];

        // These reach other crates too, so they are not mixed into profiles that the user wrote.
        if !self.document.contains_key("profile") {
            // Cargo has no `lto` for one package, but it only acts on optimised crates.
            self.insert(&["profile", "dev"], "lto", value("off"))?;
            // Cargo expects path dependencies to be edited, and builds only those incrementally.
            if matches!(origin, Origin::Checkout(_)) {
                self.insert(&["profile", "dev", "package", "*"], "incremental", value(false))?;
            }
        }
        self.insert(emulator, "opt-level", value(3))?;
        ["debug", "debug-assertions", "overflow-checks", "incremental"]
            .into_iter()
            .try_for_each(|key| self.insert(emulator, key, value(false)))
    }

    /// The emulator's key in the dev profile. The user's may include a version, and Cargo refuses
    /// a second key for the same package.
    fn emulator_spec(&self) -> String {
        const NAME: &str = "zigkernel-emulator";
        let packages = ["profile", "dev", "package"]
            .into_iter()
            .try_fold(self.document.as_item(), |item, key| item.get(key));
        let mut specs =
            packages.and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
        specs.find(|(spec, _)| spec.contains(NAME)).map_or(NAME, |(spec, _)| spec).to_owned()
    }

    /// Adds `key` to the table at `path`, unless it has one.
    fn insert(&mut self, path: &[&str], key: &str, item: Item) -> Result<()> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for name in path {
            let mut new = Table::new();
            new.set_implicit(true);
            let inner = table.entry(name).or_insert(Item::Table(new)).as_table_like_mut();
            table = inner.ok_or_else(|| {
                Diagnostic::error(format!("`{name}` in {} is not a table", self.path))
            })?;
        }
        if !table.contains_key(key) {
            table.insert(key, item);
            self.is_changed = true;
        }
        Ok(())
    }

    /// Saves the manifest, and returns its path if anything was added.
    pub(super) fn save(self) -> Result<Option<Utf8PathBuf>> {
        if !self.is_changed {
            return Ok(None);
        }
        let mut text = self.document.to_string();
        if self.original.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if self.original.starts_with(BOM) {
            text.insert_str(0, BOM);
        }
        // Follow a symlink, and keep the file's permissions.
        let real = self
            .path
            .canonicalize_utf8()
            .map_err(|error| Diagnostic::io("find", &self.path, error))?;
        let permissions = real.metadata().map(|metadata| metadata.permissions());
        write_atomically(&real, text.as_bytes())?;
        permissions
            .and_then(|permissions| fs::set_permissions(&real, permissions))
            .map_err(|error| Diagnostic::io("write", &real, error))?;
        Ok(Some(self.path))
    }
}
