//! Reads `excluded.txt`, in which each `# reason` is followed by the paths and tests that it is about.

use camino::Utf8Path;

struct Entry {
    reason: &'static str,
    /// A file or a folder.
    path: &'static Utf8Path,
    /// Without one, it is every test there.
    test: Option<&'static str>,
}

pub(super) struct Exclusions(Vec<Entry>);

impl Exclusions {
    pub(super) fn read() -> Self {
        let (mut entries, mut reason) = (Vec::new(), "");
        for line in include_str!("excluded.txt").lines().filter(|line| !line.is_empty()) {
            if let Some(heading) = line.strip_prefix("# ") {
                reason = heading;
                continue;
            }
            let (path, test) =
                line.split_once(": ").map_or((line, None), |(path, test)| (path, Some(test)));
            entries.push(Entry { reason, path: path.into(), test });
        }
        Self(entries)
    }

    pub(super) fn of_file(&self, file: &Utf8Path) -> Option<&'static str> {
        let mut entries = self.0.iter().filter(|entry| entry.test.is_none());
        entries.find(|entry| file.starts_with(entry.path)).map(|entry| entry.reason)
    }

    pub(super) fn of_test(&self, file: &Utf8Path, name: &str) -> Option<&'static str> {
        let names_wide_float = ["f80", "f128"].iter().any(|ty| name.contains(ty));
        let mut entries = self.0.iter().filter(|entry| entry.test == Some(name));
        let listed = entries.find(|entry| file.starts_with(entry.path)).map(|entry| entry.reason);
        listed.or(names_wide_float.then_some(self.0[0].reason))
    }
}
