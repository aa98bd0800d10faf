//! Warns of the kernels whose stack the driver cannot size.

use serde::{Deserialize, Serialize};
use zigkernel_compiler::diagnostic::{Diagnostic, Severity};
use zigkernel_compiler::interface::Interface;
use zigkernel_compiler::{Folders, Image, location_in};
use zigkernel_ptx::Listing;

/// The directive with which a kernel's author confirms that the stack limit is handled.
const ACKNOWLEDGED: &str = "@recursive";

/// A kernel that reaches a function which may call itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recursion {
    pub(crate) kernel: String,
    /// The call's file within the package, its line and its column.
    call: Option<(String, u32, u32)>,
}

impl Recursion {
    /// Finds each kernel that may be recursive on any architecture.
    pub(crate) fn find(images: &[Image]) -> Vec<Self> {
        let mut found = Vec::<Self>::new();
        // Most files have nothing but kernels.
        for image in images.iter().filter(|image| image.ptx.contains(".func")) {
            let listing = Listing::read(&image.ptx);
            for recursion in listing.recursions() {
                if found.iter().all(|earlier| earlier.kernel != recursion.kernel) {
                    let call = listing
                        .source_of(recursion.line)
                        .map(|(file, at)| (file, at.line, at.column));
                    found.push(Self { kernel: recursion.kernel.to_owned(), call });
                }
            }
        }
        found
    }

    pub(crate) fn warning(
        &self,
        interface: &Interface,
        file: &str,
        folders: &Folders,
    ) -> Option<Diagnostic> {
        let kernel = interface.kernels.iter().find(|kernel| kernel.symbol == self.kernel)?;
        if kernel.doc.lines().any(|line| line.trim() == ACKNOWLEDGED) {
            return None;
        }
        let place = self.call.as_ref().and_then(|(file, line, column)| {
            location_in(&folders.path_of(file), *line as usize, *column as usize)
        });
        let within = if place.is_some() { String::new() } else { format!(" in {file}") };
        let message = format!(
            "the kernel `{}`{within} may be recursive, so it faults if it needs more \
                stack than the limit, which is 1 KiB by default",
            self.kernel
        );
        let warning = Diagnostic::new(Severity::Warning, message).help(format!(
            "use a loop, or call `ctx.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, bytes)` and write `/// {ACKNOWLEDGED}` on the kernel"
        ));
        Some(match place {
            Some(place) => warning.at(place),
            None => warning,
        })
    }
}
