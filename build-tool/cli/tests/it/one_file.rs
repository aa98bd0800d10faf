//! `ptx`, `ir` and `bindings`.

use crate::support::{Expect, Project, kernel, repository};

const AXPY: &str =
    "export fn axpy(a: f32, x: []f32, i: u32) callconv(.kernel) void { x[i] = a * x[0] + x[1]; }";

#[test]
fn flags_choose_how_a_lone_file_is_built() {
    let project = Project::empty();
    project.write("k.zig", AXPY);
    project
        .tool("ptx k.zig")
        .succeeds()
        .says(&[".target sm_75", ".entry axpy", "fma.rn.f32"])
        .does_not_say("trap");
    project
        .tool("ptx k.zig --arch 9.0 --float ieee")
        .succeeds()
        .says(&[".target sm_90"])
        .does_not_say("fma");
    project
        .tool("ptx k.zig --optimize safe")
        .env("ZIGKERNEL_ARCH", "sm_86")
        .succeeds()
        .says(&[".target sm_86", "trap"]);
    project.tool("ptx k.zig --optimize small").succeeds().says(&["fma.rn.f32"]);
    project.tool("ptx absent.zig").fails_saying(&["there is no file"]);
}

#[test]
fn ir_shows_the_code_after_any_pass() {
    let project = Project::empty();
    project.write("k.zig", AXPY);
    let listed = project.tool("ir --passes").succeeds().stdout;
    let names = Vec::from_iter(listed.lines().filter_map(|line| line.split(' ').next()));
    assert_eq!((names[0], names[names.len() - 1]), ("zig", "signatures"));
    assert!(names.contains(&"contraction"), "{listed}");

    let after = |pass: &str| project.tool(&format!("ir k.zig --after {pass}")).succeeds();
    after("zig").says(&["define ptx_kernel void @axpy(", "fmul float"]);
    after("math").says(&["fmul float", "convergent"]);
    after("contraction").says(&["fmul contract float"]);
    after("word_copies").says(&["fmul contract float"]).does_not_say("alloca");
    assert_eq!(project.tool("ir k.zig").succeeds().stdout, after("unused_metadata").stdout);
    assert_eq!(project.tool("ptx k.zig").succeeds().stdout, after("signatures").stdout);
    project.tool("ir k.zig --after contract").exits(2).says(&["'contract'", "`contraction`"]);
}

#[test]
fn a_file_in_a_package_gets_its_settings() {
    let project = Project::package("one-file");
    project.append("Cargo.toml", "arch = 'sm_80'\noptions = { value = 123456 }");
    project.write("kernels/k.zig", kernel("@import(\"build_options\").value"));
    project.tool("ptx kernels/k.zig").succeeds().says(&[
        ".target sm_80",
        "123456",
        "\"kernels/k.zig\"",
    ]);
}

#[test]
fn the_folder_changes_no_byte() {
    let source = "const std = @import(\"std\");\nexport fn k(x: []u8) callconv(.kernel) void {
        x[0] = \"a table\"[x[1]]; std.mem.sortUnstable(u8, x, {}, std.sort.asc(u8)); }";
    let [first, second] = ["k.zig", "deep/er/k.zig"].map(|path| {
        // With one cache, the second would be a copy of the first.
        let project = Project::empty().with_own_cache();
        project.write(path, source);
        project.tool(&format!("ptx {path}")).succeeds().stdout
    });
    assert_eq!(first, second);
}

/// The `zigkernel-tests` package compiles and runs these same launchers.
#[test]
fn the_shape_of_the_bindings() {
    let project = Project::empty();
    for (name, file) in [
        ("parameters", "parameters.zig"),
        ("contracts", "contracts.zig"),
        ("types", "types/shapes.zig"),
        ("odd_names", "Odd Names/2d-tile.zig"),
    ] {
        let file = repository().join("zig-kernels/test-kernels").join(file);
        let bindings = project.tool("bindings").arg(file).succeeds().stdout;
        insta::assert_binary_snapshot!(&format!("{name}.rs"), bindings.into_bytes());
    }
}
