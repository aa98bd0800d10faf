//! Reads the settings from `Cargo.toml`, with the line of every mistake.
//!
//! `cargo metadata` would do the parsing, but in a build script it can fail or wait for a lock.

use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Config, OptionValue, Overrides, Target, parse_arch_list};
use crate::diagnostic::{Diagnostic, Error, Location, Result, suggest};
use crate::files::normalize;
use crate::stage::RESERVED_MODULES;

type Value<'a> = Spanned<DeValue<'a>>;

const FILE_KEYS: [&str; 5] = ["arch", "optimize", "float", "modules", "options"];
const PACKAGE_KEYS: [&str; 2] = ["kernels", "files"];

pub(super) fn apply(path: &Utf8Path, text: &str, config: &mut Config) -> Result<()> {
    let mut reader = Reader { path, text, root: config.root.clone(), errors: Vec::new() };
    match DeTable::parse(text) {
        Ok(document) => {
            let package = document.get_ref().get("package");
            let name =
                package.and_then(|package| package.get_ref().get("name")?.get_ref().as_str());
            config.name = name.unwrap_or_default().to_owned();
            let ours = ["metadata", "zigkernel"]
                .iter()
                .fold(package, |table, key| table?.get_ref().get(*key));
            match ours {
                Some(ours) => reader.package(ours, config),
                None => reader.misplaced(document.get_ref()),
            }
        }
        Err(error) => {
            reader.report(error.span().unwrap_or_default(), Diagnostic::error(error.message()))
        }
    }
    reader.errors.sort_by_key(|error| error.location.as_ref().map(|location| location.line));
    if reader.errors.is_empty() { Ok(()) } else { Err(Error(reader.errors)) }
}

struct Reader<'a> {
    path: &'a Utf8Path,
    text: &'a str,
    root: Utf8PathBuf,
    errors: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn package(&mut self, value: &Value<'_>, config: &mut Config) {
        if let Some(kernels) = value.get_ref().get("kernels") {
            config.kernels = self.kernels_folder(kernels).unwrap_or(config.kernels.clone());
        }
        config.package = self.overrides(value, &PACKAGE_KEYS);
        for (name, overrides) in
            value.get_ref().get("files").and_then(|files| self.table(files)).into_iter().flatten()
        {
            let file = normalize(&config.kernels.join(&**name.get_ref()));
            if !file.is_file() {
                let error = Diagnostic::error(format!("there is no file {file}"));
                self.report(
                    name.span(),
                    error.help("name a kernel file by its path within the kernels folder"),
                );
            }
            config.files.insert(file, self.overrides(overrides, &[]));
        }
    }

    /// Settings under a heading that is nearly ours would have no effect, and get no word from Cargo.
    fn misplaced(&mut self, document: &DeTable<'_>) {
        for outer in ["package", "workspace"] {
            let metadata = document
                .get(outer)
                .and_then(|table| table.get_ref().get("metadata")?.get_ref().as_table());
            for name in metadata.into_iter().flatten().map(|(name, _)| name) {
                if strsim::damerau_levenshtein(&name.get_ref().to_lowercase(), "zigkernel") <= 2 {
                    let error = Diagnostic::error(format!(
                        "nothing reads `{outer}.metadata.{}`",
                        name.get_ref()
                    ));
                    self.report(
                        name.span(),
                        error.help("did you mean `[package.metadata.zigkernel]`?"),
                    );
                }
            }
        }
    }

    fn kernels_folder(&mut self, value: &Value<'_>) -> Option<Utf8PathBuf> {
        let folder = self.path_in_package(value)?;
        if self.root.starts_with(&folder) {
            let error = Diagnostic::error(
                "the kernels folder holds the package, so every build would change it",
            );
            self.report(value.span(), error.help("move the kernels to a folder of their own"));
        }
        Some(folder)
    }

    fn overrides(&mut self, value: &Value<'_>, other_keys: &[&str]) -> Overrides {
        let mut overrides = Overrides::default();
        for (key, value) in self.table(value).into_iter().flatten() {
            match &**key.get_ref() {
                "arch" => overrides.arch = self.arch(value),
                "optimize" => overrides.optimize = self.parsed(value, str::parse),
                "float" => overrides.float = self.parsed(value, str::parse),
                "modules" => {
                    for (name, path) in self.table(value).into_iter().flatten() {
                        let module = self.module(name.get_ref(), name.span(), path);
                        overrides
                            .modules
                            .extend(module.map(|path| (name.get_ref().to_string(), path)));
                    }
                }
                "options" => {
                    for (name, value) in self.table(value).into_iter().flatten() {
                        overrides.options.extend(
                            self.option(value).map(|value| (name.get_ref().to_string(), value)),
                        );
                    }
                }
                known if other_keys.contains(&known) => {}
                unknown => {
                    let help = suggest(unknown, FILE_KEYS.iter().chain(other_keys).copied());
                    self.report(
                        key.span(),
                        Diagnostic::error(format!("unknown key `{unknown}`")).help(help),
                    );
                }
            }
        }
        overrides
    }

    fn arch(&mut self, value: &Value<'_>) -> Option<Vec<Target>> {
        let names = value.get_ref().as_array().map_or(std::slice::from_ref(value), |names| names);
        if names.is_empty() {
            self.report(
                value.span(),
                Diagnostic::error("`arch` is empty").help("name at least one, as in [\"sm_75\"]"),
            );
        }
        let parsed = names.iter().map(|name| match name.get_ref() {
            DeValue::Integer(_) | DeValue::Float(_) => {
                self.checked(name.span(), parse_arch_list(&self.text[name.span()]))
            }
            _ => self.parsed(name, parse_arch_list),
        });
        Some(parsed.collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>()?.concat())
    }

    fn module(
        &mut self,
        name: &str,
        name_span: Range<usize>,
        value: &Value<'_>,
    ) -> Option<Utf8PathBuf> {
        let is_plain =
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        if !is_plain || RESERVED_MODULES.contains(&name) {
            let help = format!(
                "use letters, digits, `_` and `-`, and none of `{}`",
                RESERVED_MODULES.join("`, `")
            );
            self.report(
                name_span,
                Diagnostic::error(format!("a module cannot be called `{name}`")).help(help),
            );
        }
        let path = self.path_in_package(value)?;
        if !path.is_file() {
            let error = Diagnostic::error(format!("there is no file {path}"));
            self.report(
                value.span(),
                error.help("give the module's root file, relative to Cargo.toml"),
            );
        }
        Some(path)
    }

    fn option(&mut self, value: &Value<'_>) -> Option<OptionValue> {
        let option = match value.get_ref() {
            DeValue::Boolean(value) => Some(OptionValue::Bool(*value)),
            DeValue::Integer(value) => {
                i128::from_str_radix(value.as_str(), value.radix()).ok().map(OptionValue::Integer)
            }
            DeValue::Float(value) => {
                value.as_str().parse().ok().filter(|x: &f64| x.is_finite()).map(OptionValue::Float)
            }
            DeValue::String(text) => Some(OptionValue::Text(text.to_string())),
            DeValue::Array(items) => {
                Some(OptionValue::List(items.iter().filter_map(|item| self.option(item)).collect()))
            }
            DeValue::Datetime(_) | DeValue::Table(_) => None,
        };
        self.expect(value, option, "a boolean, a finite number, a string or a list")
    }

    fn path_in_package(&mut self, value: &Value<'_>) -> Option<Utf8PathBuf> {
        let text = self.expect(value, value.get_ref().as_str(), "a path in quotes")?;
        Some(normalize(&self.root.join(text)))
    }

    fn table<'v, 'i>(&mut self, value: &'v Value<'i>) -> Option<&'v DeTable<'i>> {
        self.expect(value, value.get_ref().as_table(), "a table")
    }

    fn parsed<T>(
        &mut self,
        value: &Value<'_>,
        parse: fn(&str) -> std::result::Result<T, Diagnostic>,
    ) -> Option<T> {
        let text = self.expect(value, value.get_ref().as_str(), "a string")?;
        self.checked(value.span(), parse(text))
    }

    fn expect<T>(&mut self, value: &Value<'_>, found: Option<T>, expected: &str) -> Option<T> {
        let error = || {
            Diagnostic::error(format!(
                "expected {expected}, found this {}",
                value.get_ref().type_str()
            ))
        };
        self.checked(value.span(), found.ok_or_else(error))
    }

    fn checked<T>(
        &mut self,
        span: Range<usize>,
        result: std::result::Result<T, Diagnostic>,
    ) -> Option<T> {
        result.map_err(|error| self.report(span, error)).ok()
    }

    fn report(&mut self, span: Range<usize>, error: Diagnostic) {
        self.errors.push(error.at(Location::new(self.path, self.text.as_bytes(), span)));
    }
}
