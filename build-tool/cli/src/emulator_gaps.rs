//! Says, without a launch, what the emulator could not run.

use zigkernel_build::tool::{Diagnostic, Folders, KernelModule, Severity, source_of};
use zigkernel_emulator::missing_instructions;
use zigkernel_ptx::Listing;

/// One diagnostic for each unsupported instruction and line of Zig.
pub(crate) fn of(module: &KernelModule, folders: &Folders) -> Vec<Diagnostic> {
    let mut gaps = Vec::<Diagnostic>::new();
    for image in &module.images {
        let found = match missing_instructions(&image.ptx) {
            Ok(missing) => Vec::from_iter(missing.into_iter().map(|instruction| {
                let message = format!(
                    "the emulator lacks `{}`, so only a GPU can run this",
                    instruction.name
                );
                (Diagnostic::new(Severity::Note, message), instruction.line)
            })),
            Err(error) => {
                let message = format!(
                    "the emulator would not load the PTX of {}: {}",
                    module.path, error.message
                );
                vec![(Diagnostic::new(Severity::Warning, message), error.line)]
            }
        };
        if found.is_empty() {
            continue;
        }
        let listing = Listing::read(&image.ptx);
        for (gap, line) in found {
            let gap = match source_of(&listing, line, folders) {
                Some(location) => gap.at(location),
                None => gap,
            };
            if !gaps
                .iter()
                .any(|old| (&old.message, &old.location) == (&gap.message, &gap.location))
            {
                gaps.push(gap);
            }
        }
    }
    gaps
}
