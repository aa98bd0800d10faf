//! Makes Zig's errors clearer. Errors in the device library, and in `std` code that needs an
//! operating system, are reported at the user's call.

use camino::Utf8Path;

use crate::diagnostic::{Diagnostic, Location};
use crate::stage::Stage;

/// The files and folders of `std` that reach the system.
const SYSTEM: [&str; 10] =
    ["Io", "Thread", "c", "debug", "fs", "heap", "log", "os", "posix", "process"];

/// Errors that come from how a file was saved or from an older Zig, by a part of their text.
const FIXES: [(&str, &str); 3] = [
    ("comment contains invalid byte: '\\t'", "Zig allows no tab in a comment; use spaces"),
    ("CallingConvention' has no member named 'Kernel'", "write `callconv(.kernel)`, in lower case"),
    ("CallingConvention' has no member named 'PtxKernel'", "write `callconv(.kernel)`"),
];

const MOST_REFERENCES: usize = 8;

pub(super) fn clarify(mut error: Diagnostic, stage: &Stage<'_>) -> Diagnostic {
    let is_users = |location: &Location| stage.sources.files.contains_key(&location.path);
    if let Some((_, fix)) = FIXES.iter().find(|(cause, _)| error.message.contains(cause)) {
        return Diagnostic { children: Vec::new(), references: Vec::new(), ..error }.help(*fix);
    }
    if let Some(call) = refused_call(&error, stage) {
        return Diagnostic::error(error.message).at(call);
    }
    let call = error.references.iter().position(|(_, location)| is_users(location));
    let (Some(location), Some(call)) =
        (error.location.as_deref().filter(|location| !is_users(location)), call)
    else {
        error.references.truncate(MOST_REFERENCES);
        return error;
    };
    let inside =
        [location].into_iter().chain(error.references[..call].iter().map(|(_, location)| location));
    let areas: Vec<_> = inside.filter_map(|location| area_of_std(&location.path)).collect();
    // A mistake in a format string is also reported from `Io`.
    if !areas.first().is_some_and(|area| SYSTEM.contains(area))
        || location.path.ends_with("Io/Writer.zig")
    {
        // The user's own line must not be among those that are left out.
        error.references.drain(..(call + 1).saturating_sub(MOST_REFERENCES));
        error.references.truncate(MOST_REFERENCES);
        return error;
    }
    let fix = match areas.last() {
        Some(&("debug" | "log")) => "print with `debug.printf` of `zcuda_kernel`",
        Some(&"heap") => "allocate on the host, or use `std.heap.FixedBufferAllocator`",
        _ => "do this on the host, and pass the kernel the result",
    };
    Diagnostic::error("this needs an operating system, and a kernel has none")
        .at(error.references.swap_remove(call).1)
        .help(fix)
}

/// The user's line, if the error is the device library's own `@compileError`.
fn refused_call(error: &Diagnostic, stage: &Stage<'_>) -> Option<Location> {
    let (_, root) = stage.modules.iter().find(|(name, _)| name == zigkernel_device::MODULE)?;
    let library = Utf8Path::new(root).parent()?;
    error
        .location
        .as_ref()
        .filter(|place| place.path.starts_with(library) && place.text.contains("@compileError"))?;
    let notes = error.children.iter().filter_map(|note| note.location.as_deref());
    let mut callers = notes.chain(error.references.iter().map(|(_, place)| place));
    callers.find(|place| stage.sources.files.contains_key(&place.path)).cloned()
}

fn area_of_std(path: &Utf8Path) -> Option<&str> {
    let area = path.iter().rev().take_while(|&part| part != "std").last()?;
    path.iter().any(|part| part == "std").then(|| area.trim_end_matches(".zig"))
}
