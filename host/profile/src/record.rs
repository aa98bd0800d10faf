//! The temporary text format in which a program passes its profile to `cargo zigkernel profile`.
//!
//! After a heading, each `kernel` line is followed by the PTX, and by a `counts` line for each line of source.
//! Counters go by name, so the two sides need not have the same release.

use std::fmt::Write;

use crate::counts::Counts;
use crate::profile::{KernelProfile, Place, Profile, Shape};

/// The environment variable that names the folder where the emulator writes a record for each process.
pub const FOLDER_VARIABLE: &str = "ZIGKERNEL_PROFILE";

/// The file extension of a record.
pub const EXTENSION: &str = "profile";

const HEADING: &str = "zigkernel profile, format 1\n";

/// The text is not a record that this release can read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the program's profile is in a format that this release cannot read")]
#[non_exhaustive]
pub struct Unreadable;

/// Serialises a profile, without the sources and the ptxas figures.
pub fn write(profile: &Profile) -> String {
    let mut text = HEADING.to_owned();
    for KernelProfile { name, ptx, device, launches, shape, lines, .. } in &profile.kernels {
        let Shape { blocks, threads, shared_bytes, dynamic_shared_bytes } = shape;
        _ = writeln!(
            text,
            "kernel {name} {device} {launches} {blocks} {threads} {shared_bytes} {dynamic_shared_bytes} {}\n{ptx}",
            ptx.len()
        );
        for (Place { file, line }, counts) in lines {
            let pairs = counts.named().into_iter().filter(|&(_, value)| value > 0);
            let pairs = Vec::from_iter(pairs.map(|(name, value)| format!("{name}={value}")));
            _ = writeln!(text, "counts {} {line} {}", pairs.join(","), file.replace('\n', " "));
        }
    }
    text
}

/// Reads what [`write()`] wrote.
pub fn read(text: &str) -> Result<Vec<KernelProfile>, Unreadable> {
    kernels(text).ok_or(Unreadable)
}

fn kernels(text: &str) -> Option<Vec<KernelProfile>> {
    let (mut rest, mut kernels) = (text.strip_prefix(HEADING)?, Vec::new());
    while let Some((line, after)) = rest.split_once('\n') {
        rest = after;
        match line.split_once(' ')? {
            ("kernel", words) => kernels.push(kernel(words, &mut rest)?),
            ("counts", words) => {
                let (place, counts) = counts(words)?;
                kernels.last_mut()?.lines.insert(place, counts);
            }
            _ => return None,
        }
    }
    Some(kernels)
}

/// Parses a `kernel` line, and consumes the kernel's PTX from the start of `rest`.
fn kernel(words: &str, rest: &mut &str) -> Option<KernelProfile> {
    let [name, device, launches, blocks, threads, shared, dynamic, len] =
        Vec::from_iter(words.split(' '))[..]
    else {
        return None;
    };
    let (ptx, after) = rest.split_at_checked(len.parse().ok()?)?;
    *rest = after.strip_prefix('\n')?;
    let shape = Shape {
        blocks: blocks.parse().ok()?,
        threads: threads.parse().ok()?,
        shared_bytes: shared.parse().ok()?,
        dynamic_shared_bytes: dynamic.parse().ok()?,
    };
    let empty = KernelProfile::new(name.to_owned(), ptx.into(), device.parse().ok()?);
    Some(KernelProfile { launches: launches.parse().ok()?, shape, ..empty })
}

fn counts(words: &str) -> Option<(Place, Counts)> {
    let [pairs, line, file] = Vec::from_iter(words.splitn(3, ' '))[..] else { return None };
    let mut counts = Counts::default();
    for (name, value) in pairs.split(',').filter_map(|pair| pair.split_once('=')) {
        if let Some(counter) = counts.find_mut(name) {
            *counter = value.parse().ok()?;
        }
    }
    Some((Place { file: file.to_owned(), line: line.parse().ok()? }, counts))
}
