//! The tests of Zig's own `std` and compiler_rt, from the installed Zig, under `test --device`.
//!
//! CI runs a sample. `ZIG_STD=all` runs every file, and any other value those whose paths start with it.

mod exclusions;
mod rewrite;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use exclusions::Exclusions;
use zigkernel_build::tool::normalize;

use crate::support::{Project, zig};

const SAMPLE: [&str; 6] = [
    "compiler_rt/int.zig",
    "compiler_rt/truncf.zig",
    "std/hash/wyhash.zig",
    "std/math/cbrt.zig",
    "std/math/gcd.zig",
    "std/simd.zig",
];

/// The tests of `memcpy` try every length and alignment on one thread.
const STEPS: &str = "10000000000";

#[test]
#[ignore = "slow: compiles parts of `std`"]
fn they_pass_or_are_listed_with_a_reason() {
    let library = zig().with_file_name("lib");
    let choice = std::env::var("ZIG_STD").ok();
    let is_chosen = |file: &&Utf8PathBuf| match choice.as_deref() {
        None => SAMPLE.contains(&file.as_str()),
        Some("all") => true,
        Some(starts) => starts.split(' ').any(|start| file.as_str().starts_with(start)),
    };
    let (exclusions, files) = (Exclusions::read(), zig_files(&library));
    let chosen = BTreeSet::from_iter(files.iter().filter(is_chosen).map(Utf8PathBuf::as_path));

    let project = Project::package("zig-std");
    project.append("Cargo.toml", "float = 'ieee'\narch = ['sm_80']\n");
    let mut excluded = BTreeMap::<_, usize>::new();
    let (mut pending, mut copied) = (Vec::new(), BTreeSet::new());
    for &file in &chosen {
        match exclusions.of_file(file) {
            Some(reason) => {
                *excluded.entry(reason).or_default() += rewrite::test_count(&read(&library, file))
            }
            None => pending.push(file.to_owned()),
        }
    }
    while let Some(file) = pending.pop() {
        if !copied.insert(file.clone()) {
            continue;
        }
        if file.extension() != Some("zig") {
            project.write(&format!("kernels/{file}"), fs::read(library.join(&file)).unwrap());
            continue;
        }
        let runs_tests = chosen.contains(&*file) && exclusions.of_file(&file).is_none();
        let source = rewrite::as_users_file(&read(&library, &file), |name| {
            let reason = exclusions.of_test(&file, name).filter(|_| runs_tests);
            reason.inspect(|reason| *excluded.entry(reason).or_default() += 1);
            runs_tests && reason.is_none()
        });
        let named = rewrite::named_files(&source)
            .into_iter()
            .map(|name| normalize(&library.join(&file).with_file_name(name)));
        pending.extend(
            named
                .filter(|path| path.is_file())
                .map(|path| path.strip_prefix(&library).unwrap().to_owned()),
        );
        project.write(&format!("kernels/{file}"), source);
    }

    let output =
        (project.tool("test --device").env("ZIGKERNEL_EMULATOR_STEPS", STEPS).output()).unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    let count = |ending| said.lines().filter(|line| line.ends_with(ending)).count();
    println!(
        "{said}\n{} passed, {} skip themselves, excluded: {excluded:#?}",
        count("OK"),
        count("SKIP")
    );
    assert!(output.status.success() && count("OK") > 0);
}

fn zig_files(library: &Utf8Path) -> Vec<Utf8PathBuf> {
    let entries = ["std", "compiler_rt"]
        .into_iter()
        .flat_map(|folder| walkdir::WalkDir::new(library.join(folder)));
    let paths = entries.map(|entry| Utf8PathBuf::try_from(entry.unwrap().into_path()).unwrap());
    let files = paths.filter(|path| path.extension() == Some("zig"));
    files.map(|path| path.strip_prefix(library).unwrap().to_owned()).collect()
}

fn read(library: &Utf8Path, file: &Utf8Path) -> String {
    fs::read_to_string(library.join(file)).unwrap()
}
