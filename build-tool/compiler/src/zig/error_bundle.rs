//! Decodes `std.zig.ErrorBundle`, and maps its locations from the staged copy to the user's files.

use camino::Utf8Path;

use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::stage::Stage;

struct Bundle<'a> {
    /// Records, which refer to each other by index.
    words: Vec<usize>,
    /// NUL-terminated strings, which records refer to by offset.
    strings: &'a [u8],
    stage: &'a Stage<'a>,
}

/// `None` if the bytes are not a bundle.
pub(super) fn decode(body: &[u8], stage: &Stage<'_>) -> Option<Vec<Diagnostic>> {
    let (count, rest) = body.split_first_chunk()?;
    let (words, strings) =
        rest.get(4..)?.split_at_checked(u32::from_le_bytes(*count) as usize * 4)?;
    let words = words.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word) as usize).collect();
    let bundle = Bundle { words, strings, stage };
    let Some([count, start, compile_log]) = bundle.record(0) else { return Some(Vec::new()) };

    let mut errors = bundle.messages(start, count, Severity::Error)?;
    if compile_log != 0
        && let Some(last) = errors.pop()
    {
        errors.push(last.note(format!("the compile log has:\n{}", bundle.string(compile_log)?)));
    }
    Some(errors)
}

impl Bundle<'_> {
    fn record<const N: usize>(&self, index: usize) -> Option<[usize; N]> {
        self.words.get(index..)?.first_chunk().copied()
    }

    fn string(&self, offset: usize) -> Option<String> {
        Some(
            std::ffi::CStr::from_bytes_until_nul(self.strings.get(offset..)?)
                .ok()?
                .to_string_lossy()
                .into_owned(),
        )
    }

    fn messages(&self, start: usize, count: usize, severity: Severity) -> Option<Vec<Diagnostic>> {
        self.words
            .get(start..start + count)?
            .iter()
            .map(|&index| self.message(index, severity))
            .collect()
    }

    fn message(&self, index: usize, severity: Severity) -> Option<Diagnostic> {
        let [text, _repeats, place, notes] = self.record(index)?;
        let mut diagnostic = Diagnostic::new(severity, self.stage.unstaged(&self.string(text)?));
        diagnostic.children = self.messages(index + 4, notes, Severity::Note)?;
        diagnostic.children.retain(|note| {
            !note.location.as_ref().is_some_and(|location| self.is_generated(location))
        });
        if place == 0 {
            return Some(diagnostic);
        }

        let [.., references] = self.record::<8>(place)?;
        for reference in 0..references {
            // A reference without a location stands for the references that Zig omitted.
            if let [name, from @ (1..)] = self.record(place + 8 + 2 * reference)? {
                diagnostic.references.push((self.string(name)?, self.location(from)?));
            }
        }
        // The references through our root file are the same for every kernel.
        let ours =
            diagnostic.references.iter().position(|(_, location)| self.is_generated(location));
        diagnostic.references.truncate(ours.unwrap_or(usize::MAX));
        // Zig puts the error for a missing import in the missing file, and the import in a note.
        let location = self.location(place)?;
        if !location.path.exists()
            && let Some(import) = diagnostic.children.first().and_then(|note| note.location.clone())
        {
            diagnostic.children[0] =
                Diagnostic::new(Severity::Note, format!("there is no file {}", location.path));
            return Some(diagnostic.at(*import));
        }
        Some(diagnostic.at(location))
    }

    fn location(&self, index: usize) -> Option<Location> {
        let [path, line, column, start, main, end, text] = self.record(index)?;
        let path = self.string(path)?;
        let path = Utf8Path::new(&path);
        let (path, text, line_start) = match self.stage.original(path) {
            Some(file) => {
                let own = Location::at(&file.path, &file.bytes, line + 1, 1);
                (own.path, own.text, own.line_start)
            }
            None => {
                (self.stage.original_path(path), self.string(text)?, main.saturating_sub(column))
            }
        };
        let span =
            column.saturating_sub(main.saturating_sub(start))..column + end.saturating_sub(main);
        Some(Location { path, line: line + 1, column: column + 1, text, span, line_start })
    }

    fn is_generated(&self, location: &Location) -> bool {
        location.path.starts_with(&self.stage.folder)
    }
}
