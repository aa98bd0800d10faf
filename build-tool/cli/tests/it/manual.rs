//! Compiles and runs the code in the READMEs and in docs/.
//!
//! A Zig or Rust block starts with a comment that holds a path. If the repository has that file, the
//! block must be a quotation from it. Otherwise it is added to that file of one package, which is tested.

use camino::Utf8PathBuf;
use zigkernel_build::tool::Config;

use crate::support::{Expect, Project, ptxas, repository};

struct Block {
    page: Utf8PathBuf,
    language: String,
    text: String,
}

fn pages() -> Vec<(Utf8PathBuf, String)> {
    let walk = walkdir::WalkDir::new(repository()).max_depth(3).sort_by_file_name().into_iter();
    let ours = walk.filter_entry(|entry| entry.file_name() != "target").flatten();
    let paths = ours.flat_map(|entry| Utf8PathBuf::try_from(entry.into_path()));
    let with_text = |path: Utf8PathBuf| (path.clone(), std::fs::read_to_string(path).unwrap());
    paths.filter(|path| path.extension() == Some("md")).map(with_text).collect()
}

fn blocks(languages: &[&str]) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (page, text) in pages() {
        for fenced in text.split("```").skip(1).step_by(2) {
            let (language, text) = fenced.split_once('\n').unwrap();
            assert!(
                ["cuda", "rust", "sh", "text", "toml", "zig"].contains(&language),
                "{page}: {language}"
            );
            blocks.push(Block { page: page.clone(), language: language.into(), text: text.into() });
        }
    }
    blocks.retain(|block| languages.contains(&&*block.language));
    assert!(!blocks.is_empty());
    blocks
}

#[test]
#[ignore = "slow: it builds all of the manual, also for clippy"]
fn zig_and_rust_build_and_pass_their_tests() {
    let project = Project::package("manual");
    ["build.rs", "src/main.rs"]
        .iter()
        .for_each(|path| std::fs::remove_file(project.root.join(path)).unwrap());
    let algorithms = repository().join("host/algorithms");
    let dependency = format!("[dependencies]\nzigkernel-algorithms.path = '{algorithms}'\n");
    project
        .write("Cargo.toml", project.read("Cargo.toml").replace("[dependencies]\n", &dependency));
    let mut programs = Vec::new();
    for Block { page, text, .. } in blocks(&["zig", "rust"]) {
        let first = text.trim_start().strip_prefix("// ").and_then(|text| text.split_once('\n'));
        let (path, code) =
            first.unwrap_or_else(|| panic!("{page} has a block with no path:\n{text}"));
        let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        match std::fs::read_to_string(repository().join(path)) {
            Ok(source) => assert!(words(&source).contains(&words(code)), "{page} misquotes {path}"),
            Err(_) if path == "src/main.rs" => {
                programs.push(format!("page{}", programs.len()));
                project.write(&format!("src/bin/{}.rs", programs.last().unwrap()), code);
            }
            Err(_) => {
                let is_built = path == "build.rs"
                    || path == "src/lib.rs"
                    || ["kernels/", "tests/"].iter().any(|folder| {
                        path.strip_prefix(folder).is_some_and(|name| !name.contains('/'))
                    });
                assert!(is_built, "{page} names {path}");
                project.append(path, code);
            }
        }
    }
    project.tool("check").env("ZIGKERNEL_PTXAS", ptxas()).succeeds().does_not_say("warning");
    project.cargo("clippy --all-targets -- -D warnings").succeeds();
    project
        .tool("test --check")
        .succeeds()
        .says(&["`test` blocks of kernels/count.zig", "counts_as_rust_does ... ok"]);
    programs.iter().for_each(|name| _ = project.cargo(&format!("run --bin {name}")).succeeds());

    let transcripts = Vec::from_iter(
        blocks(&["text"])
            .into_iter()
            .filter(|block| block.text.starts_with("$ cargo zigkernel profile")),
    );
    assert_eq!(transcripts.len(), 3);
    for Block { text, .. } in transcripts {
        let (command, report) =
            text.trim_start_matches("$ cargo zigkernel ").split_once('\n').unwrap();
        project.tool(command).env("ZIGKERNEL_PTXAS", ptxas()).succeeds().says(&[report]);
    }

    // The tutorial's mistake.
    project.write(
        "kernels/count.zig",
        project.read("kernels/count.zig").replace("i < values.len and", ""),
    );
    let mut texts = blocks(&["text"]).into_iter().map(|block| block.text);
    let fault = texts.find(|text| text.contains("countIn")).unwrap();
    project.tool("test --test count").fails_saying(&[fault.trim()]);
}

#[test]
fn settings_are_accepted() {
    let project = Project::empty();
    project.write("kernels/sim.zig", "");
    project.write("zig/shapes.zig", "");
    for Block { page, text, .. } in blocks(&["toml"]) {
        let manifest = project.write("Cargo.toml", text);
        Config::read(&manifest).unwrap_or_else(|error| panic!("{page}: {error}"));
    }
}

#[test]
fn cuda_compiles() {
    let project = Project::empty();
    for block in blocks(&["cuda"]) {
        project.write("k.cu", block.text);
        project.command(ptxas().with_file_name("nvcc").as_str(), "-ptx k.cu").succeeds();
    }
}

#[test]
fn links_lead_somewhere() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
    };
    for (page, text) in pages() {
        let prose = String::from_iter(text.split('`').step_by(2));
        for link in prose.split("](").skip(1).flat_map(|rest| rest.split(')').next()) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page} links to {link}");
            let headings = std::fs::read_to_string(target).unwrap_or_default();
            let mut anchors = headings.lines().filter(|line| line.starts_with('#')).map(anchor);
            assert!(
                section.is_empty() || anchors.any(|name| name == section),
                "{page} links to {link}"
            );
        }
    }
}
