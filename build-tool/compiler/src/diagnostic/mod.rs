//! Errors as users see them: a place, a cause and a fix, in the format of Zig's own.

mod location;

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};
use camino::Utf8Path;
pub use location::Location;

/// The result of a step of the build.
pub type Result<T> = std::result::Result<T, Error>;

/// Everything that stopped a build.
#[derive(Clone, Debug)]
pub struct Error(pub Vec<Diagnostic>);

/// One message, with its location, notes and help.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether this is an error, a warning, a note or help.
    pub severity: Severity,
    /// The cause.
    pub message: String,
    /// The place.
    pub location: Option<Box<Location>>,
    /// Notes, and the fix.
    pub children: Vec<Diagnostic>,
    /// The reference trace: the declarations through which Zig reached the location, innermost
    /// first.
    pub references: Vec<(String, Location)>,
}

/// The kinds of [`Diagnostic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It stops the build.
    Error,
    /// It is probably a mistake.
    Warning,
    /// More about another message.
    Note,
    /// What to do about another message.
    Help,
}

impl Severity {
    /// The word that introduces a message.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
            Self::Help => "help",
        }
    }
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self {
            severity,
            message: message.into(),
            location: None,
            children: Vec::new(),
            references: Vec::new(),
        }
    }

    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// An operation on a file that failed, as in "cannot read".
    pub fn io(verb: &str, path: &Utf8Path, error: impl fmt::Display) -> Self {
        Self::error(format!("cannot {verb} {path}: {error}"))
    }

    /// An internal error, which no input should be able to cause.
    pub fn bug(message: impl fmt::Display) -> Self {
        Self::error(message.to_string())
            .help("this is a bug in zigkernel; please report it with the kernel")
    }

    pub fn at(self, location: Location) -> Self {
        Self { location: Some(Box::new(location)), ..self }
    }

    /// Adds a note.
    pub fn note(mut self, message: impl Into<String>) -> Self {
        self.children.push(Self::new(Severity::Note, message));
        self
    }

    /// Adds the fix.
    pub fn help(mut self, message: impl Into<String>) -> Self {
        self.children.push(Self::new(Severity::Help, message));
        self
    }

    /// The text for a terminal, with the paths that are under `base` made relative to it.
    pub fn render(&self, base: Option<&Utf8Path>, color: bool) -> String {
        let style = |style: Style| if color { style } else { Style::new() };
        let (bold, green) = (style(Style::new().bold()), style(AnsiColor::Green.on_default()));
        let accent = match self.severity {
            Severity::Error => AnsiColor::Red,
            Severity::Warning => AnsiColor::Yellow,
            Severity::Note | Severity::Help => AnsiColor::Cyan,
        };
        let accent = style(accent.on_default().bold());

        let mut out = String::new();
        if let Some(location) = &self.location {
            _ = write!(out, "{bold}{}:{bold:#} ", location.label(base));
        }
        let message = self.message.trim_end().replace('\n', "\n    ");
        _ = writeln!(out, "{accent}{}:{accent:#} {message}", self.severity.name());
        if let Some(location) = &self.location {
            let text = location.text.replace(char::is_control, " ");
            _ = writeln!(out, "{text}\n{green}{}{green:#}", location.underline());
        }
        out.extend(self.children.iter().map(|child| child.render(base, color)));
        if !self.references.is_empty() {
            out.push_str("referenced by:\n");
        }
        out.extend(
            self.references
                .iter()
                .map(|(name, location)| format!("    {name}: {}\n", location.label(base))),
        );
        out
    }
}

impl Error {
    /// Names `file` in each message that gives no place.
    pub fn about(self, file: &Utf8Path) -> Self {
        let name = |error: Diagnostic| match error.location.is_some()
            || error.message.contains(file.as_str())
        {
            true => error,
            false => Diagnostic {
                message: format!("while compiling {file}: {}", error.message),
                ..error
            },
        };
        Self(self.0.into_iter().map(name).collect())
    }

    /// Collects all the values, or else all the errors, so that one error does not hide the next.
    pub fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let (mut values, mut diagnostics) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(value) => values.push(value),
                // Every file that imports a broken one reports it.
                Err(Self(found)) => found.into_iter().for_each(|new| {
                    let same = |old: &Diagnostic| {
                        (&old.message, &old.location) == (&new.message, &new.location)
                    };
                    if !diagnostics.iter().any(same) {
                        diagnostics.push(new);
                    }
                }),
            }
        }
        if diagnostics.is_empty() { Ok(values) } else { Err(Self(diagnostics)) }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|diagnostic| f.write_str(&diagnostic.render(None, false)))
    }
}

impl std::error::Error for Error {}

/// "did you mean …?" if a candidate is close to `wrong`, and otherwise the list of them.
pub fn suggest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<_> = candidates.into_iter().collect();
    let distance = |candidate: &str| strsim::damerau_levenshtein(&wrong.to_lowercase(), candidate);
    match candidates.iter().min_by_key(|candidate| distance(candidate)) {
        Some(best) if distance(best) <= best.len().div_ceil(3) => format!("did you mean `{best}`?"),
        _ => format!("use one of `{}`", candidates.join("`, `")),
    }
}
