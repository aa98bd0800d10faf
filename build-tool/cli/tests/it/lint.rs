//! `lint`.

use std::fs::File;
use std::process::Command;

use crate::support::{Expect, Project, kernel, ptxas};

#[test]
fn it_shows_five_findings_a_file_or_all_of_them() {
    let project = Project::empty();
    let bad = project
        .write("bad.ptx", format!(".version 7.0\n{}fma.rn.f64 a;", "add.f32 a;\n".repeat(6)));
    project.write("good.ptx", ".version 7.0\nadd.rn.f64 a;\n\0");
    project.tool("lint good.ptx").succeeds().says(&["Passed good.ptx"]);

    let first = "bad.ptx:2: add.f32: no .rn (ptxas may fuse it, per arch)\n";
    let ran = project.tool("lint bad.ptx good.ptx bad.ptx").fails_saying(&[
        first,
        "bad.ptx:6:",
        "and 2 more findings",
    ]);
    assert_eq!(ran.stdout.lines().count(), 12);
    project
        .tool("lint --all bad.ptx")
        .fails_saying(&["bad.ptx:8: fma.rn.f64: fused multiply-add"])
        .does_not_say("more");
    for line in ["lint", "lint -"] {
        project.tool(line).stdin(File::open(&bad).unwrap()).fails_saying(&["<stdin>:2: add.f32"]);
    }

    let ran = project
        .tool("lint --message-format json bad.ptx gone.ptx")
        .fails_saying(&["cannot read gone.ptx"]);
    let objects: Vec<serde_json::Value> =
        ran.stdout.lines().map(|line| line.parse().unwrap()).collect();
    let last = serde_json::json!({ "file": "bad.ptx", "line": 8, "instruction": "fma.rn.f64", "reason": "fused multiply-add" });
    assert!(
        objects.len() == 8 && objects[6] == last && objects[7]["error"].is_string(),
        "{objects:?}"
    );
}

#[test]
fn what_is_not_ptx_never_passes() {
    let project = Project::empty();
    project.write("k.zig", kernel(1));
    let text = project.tool("ptx k.zig --float deterministic").succeeds().stdout;
    let ptx = project.write("k.ptx", &text);
    project.tool("lint k.ptx").succeeds();

    let mut assemble = Command::new(ptxas());
    assert!(
        assemble.arg(&ptx).arg("-o").arg(ptx.with_extension("cubin")).status().unwrap().success()
    );
    project.write(
        "wide.ptx",
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    project.write("cut.ptx", &text[..text.find("ret;").unwrap()]);
    project.write("empty.ptx", "");
    for (file, cause) in [
        ("k.cubin", "binary"),
        ("wide.ptx", "UTF-16"),
        ("cut.ptx", "ends before"),
        ("empty.ptx", "no `.version`"),
        ("k.zig", "line"),
    ] {
        project.tool(&format!("lint {file}")).fails_saying(&[&format!("{file} is not PTX"), cause]);
    }
}
