//! Each mistake gets its place, its cause and its fix.

use std::fs;
use std::process::Command;

use crate::support::{Expect, Project, kernel, zig};

#[test]
fn zigs_errors_arrive_as_zig_prints_them() {
    let project = Project::package("errors");
    project.write(
        "kernels/lib/pair.zig",
        "pub const Pair = struct { a: u8 };\npub fn first(p: Pair) u8 {\n    return p.b;\n}\n",
    );
    project.write("kernels/k.zig", kernel("@import(\"lib/pair.zig\").first(.{ .a = 1 })"));

    let mut plain = Command::new(zig());
    plain.args("build-obj -target nvptx64-cuda -fno-emit-bin --color off k.zig".split(' '));
    plain
        .arg("--global-cache-dir")
        .arg(project.cache.join("zig"))
        .current_dir(project.root.join("kernels"));
    let printed = plain.exits(1).stderr;
    // Only the steps from Zig's own start-up code to the kernel are left out.
    let expected: String =
        printed.split_inclusive('\n').take_while(|line| !line.contains("hidden")).collect();
    assert_eq!(expected.lines().count(), 9, "{printed}");

    let mut ours = project.tool("check");
    ours.current_dir(project.root.join("kernels"))
        .fails_saying(&[&expected])
        .does_not_say("scratch");
}

#[test]
fn every_broken_file_is_reported_and_a_shared_one_once() {
    let project = Project::package("errors");
    project.write("kernels/shared.zig", "pub const value = ;");
    project.write("kernels/a.zig", kernel("@import(\"shared.zig\").value"));
    project.write("kernels/b.zig", kernel("@import(\"shared.zig\").value"));
    project.write("kernels/c.zig", kernel("@import(\"absent.zig\").value"));
    project.write("kernels/d.zig", "export fn open() callconv(.kernel) void {\n");
    project.write("kernels/e.zig", "comptime { @export(&nothing, .{ .name = \"x\" }); }");
    let ran = project.tool("check").fails_saying(&[
        "kernels/c.zig:2:21: error: unable to load \"absent.zig\"",
        "kernels/d.zig:2:1: error: expected statement, found 'EOF'",
        "kernels/e.zig:1:21: error: use of undeclared identifier 'nothing'",
    ]);
    assert_eq!(ran.stderr.matches("kernels/shared.zig:1:19: error").count(), 1, "{}", ran.stderr);
    ran.does_not_say("probe").does_not_say("scratch");
}

#[test]
fn what_no_launcher_can_take_is_refused_where_it_stands() {
    let project = Project::empty();
    for (declaration, expected) in [
        (
            "k(a: u8, b: []u24)",
            [
                "k.zig:1:20: error: `k` cannot take this parameter: `u24` has no counterpart",
                "use `u32`",
            ],
        ),
        ("k(a: u8, b: *const fn () void)", ["is a function", "pass an enum"]),
        ("k(a: u8, b: *align(1:8:4) u8)", ["points into a packed struct", "the whole struct"]),
        ("k(a: u8, b: struct { u8, u8 })", ["is a tuple", "name its fields"]),
        ("k(a: u8, b: @Vector(4, bool))", ["one whole number in each lane", "use an array"]),
        (
            "k(a: u8, b: *extern struct { x: u8, y: u32 align(1) })",
            ["its field `y` less than", "remove the field's `align`"],
        ),
        ("k(a: u8, b: *packed struct { x: u100, y: u100 })", ["more than 128 bits", "split it"]),
        ("k(a: u8, b: *anyopaque)", ["`anyopaque` has no size", "or to `u8`"]),
        ("k(a: u8, b: ?u32)", ["is optional but not a pointer", "a `bool`"]),
        ("k(a: void, b: u8)", ["k.zig:1:13: error", "holds no data"]),
        (
            "k(a: u8, b: [*]addrspace(.shared) u8)",
            ["an address space other than global memory", "remove its `addrspace`"],
        ),
        ("k(a: u8, b: *struct { x: union { y: u8 } })", ["in the field `k.b.x`", "is a union"]),
        ("@\"a-b\"(a: u8, b: u8)", ["k.zig:1:11: error: PTX does not allow", "ASCII letters"]),
    ] {
        project.write(
            "k.zig",
            format!("export fn {declaration} callconv(.kernel) void {{ _ = .{{ a, b }}; }}"),
        );
        project.tool("ptx k.zig").fails_saying(&expected);
    }

    project.write("k.zig", "export fn k() callconv(.kernel) u8 { return 1; }");
    project.tool("ptx k.zig").fails_saying(&["k.zig:1:11: error: the kernel `k` returns a value"]);
    project.write("k.zig", format!("extern fn helper() u32;\n{}", kernel("helper()")));
    project.tool("ptx k.zig").fails_saying(&["calls `helper`, which nothing defines"]);
    project.write(
        "k.zig",
        format!("extern fn @\"llvm.nvvm.prmt\"() u32;\n{}", kernel("@\"llvm.nvvm.prmt\"()")),
    );
    project.tool("ptx k.zig").fails_saying(&[
        "LLVM cannot read what Zig made of",
        "k.zig",
        "the signature of each intrinsic",
    ]);
}

#[test]
fn one_interface_must_serve_every_architecture() {
    let project = Project::package("errors");
    project.append("Cargo.toml", "arch = ['sm_75', 'sm_80']");
    let ty = "const T = if (@import(\"builtin\").cpu.model.name[3] == '8') u8 else u16;";
    project.write("kernels/k.zig", format!("{ty} export fn k(_: T) callconv(.kernel) void {{}}"));
    project
        .tool("check")
        .fails_saying(&["other kernels, parameters or constants for sm_80 than for sm_75"]);
}

#[test]
fn all_mistakes_in_the_manifest_are_reported_at_their_lines() {
    let project = Project::package("errors");
    project.append(
        "Cargo.toml",
        "optimise = 'fast'\nfloat = 'fuzed'\narch = ['sm_80', 'sm_81']\nmodules = { std = 'absent.zig' }\n\
         options = { when = 1979-05-27 }\nfiles = { 'gone.zig' = { kernels = 'x' } }\n",
    );
    project.tool("check").fails_saying(&[
        "Cargo.toml:10:1: error: unknown key `optimise`\noptimise = 'fast'\n^~~~~~~~\nhelp: did you mean `optimize`?",
        "Cargo.toml:11:9: error: `fuzed` is not a value of `float`",
        "Cargo.toml:12:18: error: `sm_81` is not an architecture",
        "Cargo.toml:13:13: error: a module cannot be called `std`",
        "Cargo.toml:13:19: error: there is no file",
        "Cargo.toml:14:20: error: expected a boolean",
        "Cargo.toml:15:11: error: there is no file",
        "Cargo.toml:15:26: error: unknown key `kernels`",
    ]);
}

#[test]
fn a_kernels_folder_that_gives_no_modules_or_two_of_one_name() {
    let project = Project::package("errors");
    project.write("kernels/K.zig", kernel(1));
    project.tool("check").fails_saying(&["would both be the module `k`"]);

    fs::remove_dir_all(project.root.join("kernels")).unwrap();
    project.tool("check").fails_saying(&["there is no kernels folder"]);
    project.write("kernels/helper.zig", "pub const x = 1;");
    project.tool("check").fails_saying(&["declares a kernel", "callconv(.kernel)"]);
    project.append("Cargo.toml", "kernels = '.'");
    project.tool("check").fails_saying(&["a folder of their own"]);
}

#[test]
fn one_shared_array_written_twice_is_a_warning() {
    let project = Project::package("twice");
    let source = "const shared = @import(\"zcuda_kernel\").shared_mem;
        export fn a(x: [*]f32) callconv(.kernel) void { x[0] = shared.SharedArray(f32, 8).ptr()[1]; }
        export fn k(x: [*]f32) callconv(.kernel) void {
            shared.SharedArray(f32, 8).ptr()[1] = x[0];
            x[1] = shared.SharedArray(f32,8).ptr()[1];
        }";
    project.write("kernels/k.zig", crate::support::kernel(1));
    project.write("kernels/twice.zig", source);
    let warning = ["kernels/twice.zig:5:", "same memory as the one on line 4", "DistinctArray"];
    for mut command in
        [project.tool("check"), project.tool("ptx kernels/twice.zig"), project.cargo("build")]
    {
        command.succeeds().says(&warning).does_not_say("on line 2");
    }
    project.write("kernels/twice.zig", source.replace("f32,8", "f32, 9"));
    project.tool("check").succeeds().does_not_say("warning");
}
