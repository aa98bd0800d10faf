//! What a name in an `@import` stands for. Each package has its own names.

use camino::{Utf8Path, Utf8PathBuf};

use crate::diagnostic::Diagnostic;
use crate::reserved::{self, OPTIONS_MODULE};
use crate::settings::{Offer, Settings};

pub(crate) enum Import {
    /// A module. Its `name` is unique in the build, since a library's module is prefixed with the
    /// package's name.
    Module { name: String, root: Utf8PathBuf },
    /// `build_options`, under such a name.
    Options { name: String },
    /// `std` and the like.
    BuiltIn,
    /// A path, or an unknown name.
    Other,
}

impl Import {
    pub(crate) fn of(
        file: &Utf8Path,
        reference: &str,
        settings: &Settings,
    ) -> Result<Self, Diagnostic> {
        let (library, own) = (settings.folders.library_of(file), settings.of_file(file));
        let name = library.map_or(reference.to_owned(), |package| format!("{package}/{reference}"));
        if let Some(root) = own.modules.get(reference) {
            return Ok(Self::Module { name, root: root.clone() });
        }
        if reserved::MODULES.contains(&reference) {
            return Ok(if reference == OPTIONS_MODULE {
                Self::Options { name }
            } else {
                Self::BuiltIn
            });
        }
        let in_full = |offer: &Offer| format!("{}/{}", offer.package, offer.name);
        let mut offers = own
            .offered
            .iter()
            .filter(|offer| offer.name == reference || in_full(offer) == reference);
        match (offers.next(), offers.next()) {
            (None, _) => Ok(Self::Other),
            (Some(offer), None) => {
                Ok(Self::Module { name: in_full(offer), root: offer.root.clone() })
            }
            (Some(first), Some(second)) => {
                let error = Diagnostic::error(format!(
                    "both `{}` and `{}` offer a module `{reference}`",
                    first.package, second.package
                ));
                Err(error.help(format!("import `{}` or `{}`", in_full(first), in_full(second))))
            }
        }
    }
}
