//! Fingerprints the sources of each crate that has a say in what a build makes, for the cache's keys.
//!
//! The version alone would not do: two checkouts of one version can compile differently, and a
//! package must never be handed the output of another tool than the one that it has locked.

use std::path::Path;
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3;

/// For a build script: gives its crate a hash of its `src` folder, as `env!("ZIGKERNEL_FINGERPRINT")`.
pub fn of_sources() -> io::Result<()> {
    let mut hasher = Xxh3::new();
    add(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=ZIGKERNEL_FINGERPRINT={:032x}", hasher.digest128());
    Ok(())
}

fn add(path: &Path, hasher: &mut Xxh3) -> io::Result<()> {
    if path.is_dir() {
        let mut entries =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().try_for_each(|entry| add(entry, hasher))?;
    } else if path.extension().is_some_and(|extension| extension == "rs" || extension == "zig") {
        hasher.update(&fs::read(path)?);
    }
    Ok(())
}
