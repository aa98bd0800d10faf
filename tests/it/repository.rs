//! The repository's own files, for the tests that go through all of them.

use camino::{Utf8Path, Utf8PathBuf};
use zigkernel_build::tool::{Config, parse_arch};

pub(crate) fn path(within: &str) -> Utf8PathBuf {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(within)
}

fn matching(pattern: &str) -> Vec<Utf8PathBuf> {
    let paths = glob::glob(pattern).unwrap();
    paths.map(|path| path.unwrap().try_into().unwrap()).collect()
}

/// Each file that has a kernel and compiles, with its settings, but for one architecture.
pub(crate) fn kernel_files() -> Vec<(Config, Utf8PathBuf)> {
    let root = glob::Pattern::escape(path("").as_str());
    let manifests = ["benchmark", "benchmark/hopper", "tests", "examples/*"]
        .into_iter()
        .flat_map(|package| matching(&format!("{root}/{package}/Cargo.toml")));
    let mut configs = Vec::from_iter(manifests.map(|manifest| Config::read(&manifest).unwrap()));
    let mut cases = Config::standalone(&path("zig-kernels/cases/works")).unwrap();
    cases.kernels = cases.root.clone();
    configs.push(cases);

    let mut files = Vec::new();
    for mut config in configs {
        config.forced.arch = Some(vec![parse_arch("sm_90a").unwrap()]);
        let folder = glob::Pattern::escape(config.kernels.as_str());
        for file in matching(&format!("{folder}/**/*.zig")) {
            let source = std::fs::read_to_string(&file).unwrap();
            let has_kernel = source.contains("export fn ") || source.contains("\ncomptime {");
            // Only Cargo knows where a dependency's module is.
            if has_kernel && !source.contains("@import(\"algorithms\")") {
                files.push((config.clone(), file));
            }
        }
    }
    assert!(files.len() > 60, "{} files", files.len());
    files
}
