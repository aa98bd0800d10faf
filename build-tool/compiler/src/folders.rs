//! Names for files that are the same on every machine, wherever Cargo has put a dependency.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use crate::files::{normalize, relative};

/// Where a package and its Zig libraries are.
///
/// A file of the library `geometry` counts as if it were in the package's folder `@geometry`.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    pub root: Utf8PathBuf,
    /// Each library's folder, by package name.
    pub libraries: BTreeMap<String, Utf8PathBuf>,
}

impl Folders {
    pub fn without_libraries(root: &Utf8Path) -> Self {
        Self { root: root.to_owned(), libraries: BTreeMap::new() }
    }

    /// The library that holds a file. One package can be inside another's folder, and then the
    /// inner one wins.
    pub fn library_of(&self, path: &Utf8Path) -> Option<&str> {
        let libraries = self.libraries.iter().map(|(name, folder)| (Some(&**name), folder));
        let holders =
            libraries.chain([(None, &self.root)]).filter(|(_, folder)| path.starts_with(folder));
        holders.max_by_key(|(_, folder)| folder.as_str().len())?.0
    }

    /// The file's virtual path, with each library placed in the package's folder.
    pub(crate) fn placed(&self, path: &Utf8Path) -> Utf8PathBuf {
        match self.library_of(path) {
            Some(name) => normalize(
                &self.root.join(format!("@{name}")).join(relative(path, &self.libraries[name])),
            ),
            None => path.to_owned(),
        }
    }

    /// As in `kernels/blas.zig` or `@geometry/zig/shapes.zig`.
    pub fn name_of(&self, path: &Utf8Path) -> String {
        relative(&self.placed(path), &self.root)
    }

    /// The real path of the file that has this name or virtual path.
    pub fn path_of(&self, name: impl AsRef<Utf8Path>) -> Utf8PathBuf {
        let placed = normalize(&self.root.join(name));
        let in_library = self.libraries.iter().find_map(|(name, folder)| {
            Some(folder.join(placed.strip_prefix(self.root.join(format!("@{name}"))).ok()?))
        });
        in_library.unwrap_or(placed)
    }
}
