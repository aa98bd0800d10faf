//! The main job, through the CLI and through plain Cargo.

use std::fs;

use crate::support::{Expect, Project, kernel, ptxas};

#[test]
fn build_run_and_test_a_new_package() {
    let project = Project::package("main-job").with_own_cache();
    project
        .tool("build")
        .succeeds()
        .says(&["Compiling kernels/k.zig", "Compiled 1 kernel from 1 file"]);
    assert_eq!(
        project.tool("run -q -- a --release").succeeds().stdout,
        "answer 42 [\"a\", \"--release\"]\n"
    );
    project.tool("test is_42 -- --exact").succeeds().says(&["1 passed"]);

    project.write("kernels/k.zig", kernel(7));
    project.tool("test").fails_saying(&["1 failed"]);
    project.write("src/main.rs", "fn main() { std::process::exit(17) }");
    project.tool("run").exits(17);
    project.write("src/main.rs", "not Rust");
    project.tool("build").fails_saying(&["could not compile"]);
}

#[test]
#[ignore = "slow: it builds the dependencies again, for clippy"]
fn clippy_accepts_a_new_package() {
    Project::package("lints").cargo("clippy -- -D warnings").succeeds();
}

#[test]
fn plain_cargo_builds_a_program_that_runs_anywhere() {
    let project = Project::package("plain-cargo");
    project.cargo("build").succeeds();

    let elsewhere = Project::empty();
    elsewhere.command("cp", "-t .").arg(project.target().join("debug/plain-cargo")).succeeds();
    outputs("plain-cargo", &project).iter().for_each(|folder| fs::remove_dir_all(folder).unwrap());
    drop(project);
    let mut program = elsewhere.command("./plain-cargo", "");
    program.env_clear().env("ZIGKERNEL_DEVICE", "emulator").succeeds().says(&["answer 42"]);
}

/// What the build scripts of the packages called `name` have written.
fn outputs(name: &str, project: &Project) -> Vec<camino::Utf8PathBuf> {
    let builds =
        project.target().join("debug/build").read_dir_utf8().into_iter().flatten().flatten();
    let ours = builds.filter(|entry| entry.file_name().starts_with(name));
    ours.map(|entry| entry.path().join("out/zigkernel")).filter(|folder| folder.exists()).collect()
}

#[test]
fn a_failed_build_leaves_nothing_to_link() {
    let project = Project::package("failed-build");
    outputs("failed-build", &project).iter().for_each(|folder| fs::remove_dir_all(folder).unwrap());
    project.cargo("run").succeeds().says(&["answer 42"]);
    assert_eq!(outputs("failed-build", &project).len(), 1);

    project.write("kernels/k.zig", kernel("missing"));
    for _ in 0..2 {
        let expected =
            ["kernels/k.zig:2:13: error: use of undeclared identifier 'missing'", "^~~~~~~"];
        project
            .cargo("run")
            .exits(101)
            .says(&expected)
            .does_not_say("answer 42")
            .does_not_say("panicked");
    }
    assert!(outputs("failed-build", &project).is_empty());

    project.write("kernels/k.zig", kernel(43));
    project.cargo("run").succeeds().says(&["answer 43"]);
}

#[test]
fn a_missing_build_script_is_named() {
    let project = Project::package("no-script");
    fs::remove_file(project.root.join("build.rs")).unwrap();
    project
        .cargo("build")
        .env_remove("ZIGKERNEL_BINDINGS")
        .exits(101)
        .says(&["call `zigkernel_build::build()` in its build.rs"]);
}

#[test]
fn check_has_ptxas_point_at_the_zig_line() {
    let project = Project::package("check");
    let check = || {
        let mut command = project.tool("check");
        command.env("ZIGKERNEL_PTXAS", ptxas());
        command
    };
    check().succeeds().says(&["Checked 1 kernel from 1 file, accepted by ptxas"]);
    project
        .tool("check")
        .env("PATH", std::path::Path::new(env!("CARGO")).parent().unwrap())
        .succeeds()
        .says(&["setup --nvidia"]);
    check().env("ZIGKERNEL_PTXAS", "/nowhere").fails_saying(&["ZIGKERNEL_PTXAS is `/nowhere`"]);

    project.write("kernels/k.zig", kernel("1;\n    asm volatile (\"mov.b32 %%nothing, 1;\")"));
    check()
        .fails_saying(&["kernels/k.zig:3:5: error: ptxas, on kernels/k.zig for sm_75", "%nothing"]);
    project.write("kernels/k.zig", format!("/// @launch_bounds 1024, 8\n{}", kernel(1)));
    check().succeeds().says(&["warning: ptxas, on kernels/k.zig for sm_75", "minnctapersm"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let project = Project::empty();
    project.tool("").exits(2).says(&["Usage: cargo zigkernel"]);
    project.tool("biuld").exits(2).says(&["build"]);
    project.tool("build --relaese").exits(2).says(&["--release"]);
    project.tool("ptx k.zig --arch sm_81").exits(2).says(&["sm_80"]);
    project.tool("build").fails_saying(&["could not find `Cargo.toml`"]);
}

#[test]
fn every_architecture_that_is_offered_builds_and_assembles() {
    let project = Project::package("architectures");
    let refusal = project.tool("ptx k.zig --arch none").exits(2).stderr;
    let offered: Vec<_> =
        refusal.split([' ', ',', '\n']).filter(|word| word.starts_with("sm_")).collect();
    assert!(offered.len() > 20, "{refusal}");
    project.append("Cargo.toml", &format!("arch = {offered:?}"));
    project.tool("check").env("ZIGKERNEL_PTXAS", ptxas()).succeeds();
    project.tool("ptx kernels/k.zig --arch sm_120f").succeeds().says(&[".target sm_120f\n"]);
}

#[test]
fn a_helper_is_compiled_only_as_part_of_the_files_that_import_it() {
    let project = Project::package("helper");
    project.append("Cargo.toml", "files.'k.zig'.options.tile = 32");
    project.write(
        "kernels/tile.zig",
        "pub const n = @import(\"build_options\").tile;\ncomptime { _ = n; }",
    );
    project.write("kernels/k.zig", kernel("@import(\"tile.zig\").n"));
    // This one has no `export` of its own either, but it does bring in a kernel.
    project.write("kernels/brought.zig", "comptime { _ = @import(\"../outside.zig\"); }");
    project.write("outside.zig", kernel(1));
    project.tool("check").succeeds().says(&["2 kernels from 2 files"]);
}

#[test]
fn test_check_turns_on_the_slower_checks() {
    let project = Project::package("checks");
    let read_unwritten = kernel(
        "42;\n    const cell: *addrspace(.shared) volatile u32 = &word;\n    if (cell.* == 7) out.* = 0",
    );
    project
        .write("kernels/k.zig", read_unwritten + "var word: u32 addrspace(.shared) = undefined;");
    project
        .tool("test --check=race is_42")
        .env_remove("ZIGKERNEL_CHECK")
        .succeeds()
        .says(&["1 passed"]);
    project.tool("test --check is_42").fails_saying(&["uninitialised memory", "kernels/k.zig:4:"]);
}
