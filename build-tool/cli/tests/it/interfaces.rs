//! Mistakes in directives, globals and shared types.

use crate::support::{Expect, Project};

const PARAMS: &str = "x: [*]const f32, maybe: ?[]u8, count: u32, scale: f32";

fn with_directives(project: &Project, lines: &str, params: &str) {
    let doc: String = lines.lines().map(|line| format!("/// {line}\n")).collect();
    let names: Vec<_> = params.split(", ").filter_map(|param| param.split(':').next()).collect();
    let body = format!("_ = .{{ {} }};", names.join(", "));
    project.write(
        "k.zig",
        format!("/// Prose.\n{doc}export fn k({params}) callconv(.kernel) void {{ {body} }}"),
    );
}

#[test]
fn a_wrong_directive_is_an_error_at_its_line() {
    let project = Project::empty();
    for (lines, expected) in [
        (
            "@require count > 0",
            ["2:5: error: `@require` is not a directive", "did you mean `@requires`?"],
        ),
        ("@Safe", ["`@Safe` is not", "`@safe`?"]),
        ("@saef", ["`@saef` is not", "`@safe`?"]),
        ("@launchbounds 32", ["is not a directive", "`@launch_bounds`?"]),
        ("@launch bounds 32", ["is not a directive", "`@launch_bounds`?"]),
        ("@safe because", ["takes nothing", "a line of its own"]),
        (
            "\n  @requires x.len >= cuont",
            ["3:26: error: `cuont` is not a parameter", "did you mean `count`?"],
        ),
        ("@requires x.length >= 1", ["2:15: error", "`x.len`"]),
        ("@requires grid.w == 1", ["`grid.w` is not a parameter", "did you mean `grid."]),
        ("@requires scale > 0", ["`scale` is a `f32`", "use integers"]),
        ("@requires x == null", ["`x` is not an integer", "`x.len`"]),
        ("@requires maybe > 0", ["`maybe` is not an integer", "`maybe == null`"]),
        ("@requires count", ["`count` is not true or false", "compare it"]),
        ("@requires 0 < count < 9", ["`0 < count` is not an integer", "`and`"]),
        ("@requires count > 0 && count < 9", ["found `&&`", "write `and`"]),
        ("@requires count > 0 — always", ["found `—`", "prose on another line"]),
        ("@requires (count > 0", ["2:15: error: this `(` is not closed", "add a `)`"]),
        ("@requires count >", ["ends too early", "on one line"]),
        ("@requires", ["ends too early", "on one line"]),
        (
            "@requires count > 0\n  and count < 9",
            ["3:5: error: a `@requires` ends with its line", "join the lines"],
        ),
        ("@requires count > 1.5", ["`1.5` is not an integer", "0xff"]),
        (&format!("@requires {}", "(".repeat(100_000)), ["more than 200", "split it"]),
        ("@launch_bounds 2048", ["2:20: error: these are not launch bounds", "1 to 1024 threads"]),
        ("@launch_bounds 32\n@launch_bounds 64", ["3:5: error", "remove one"]),
        (
            "@safe\n@requires count > 0",
            ["2:5: error: this kernel cannot be `@safe`", "`@requires x.len >= n`"],
        ),
    ] {
        with_directives(&project, lines, PARAMS);
        project.tool("ptx k.zig").fails_saying(&expected);
    }
    with_directives(
        &project,
        "@sizeOf and @see are prose, as is @require here\n@launch_bounds 64, 2 // why",
        PARAMS,
    );
    project.tool("ptx k.zig").succeeds().says(&[".maxntid 64", ".minnctapersm 2"]);
}

#[test]
fn what_no_launch_can_check_is_never_safe() {
    let project = Project::empty();
    for (params, expected) in [
        ("a: struct { p: [2]?*u8 }", "`a` hides a pointer"),
        ("a: []const []const u8", "`a` hides a pointer"),
        ("a: [:0]const u8", "the sentinel of `a`"),
        ("a: [*c]u8", "how long `a` must be"),
    ] {
        with_directives(&project, "@safe", params);
        project.tool("ptx k.zig").fails_saying(&["k.zig:2:5: error", expected]);
    }
    with_directives(&project, "@safe", "a: u8");
    project.append("k.zig", "\nexport var target: ?*u8 = null;");
    project.tool("ptx k.zig").fails_saying(&["the global `target` hides a pointer"]);
}

#[test]
fn a_global_that_the_host_cannot_share() {
    let project = Project::empty();
    for (declaration, expected) in [
        (
            "export const g: f32 = 3;",
            ["k.zig:1:14: error: Zig replaces reads of `g`", "`export var`"],
        ),
        (
            "export var g: extern union { a: u8 } = undefined;",
            ["k.zig:1:12: error: the host cannot share the global `g`", "union"],
        ),
        (
            "extern const g: enum(u8) { a = 1 } addrspace(.constant);",
            ["`g` would start as zero", "with a value"],
        ),
        (
            "export var g: enum(u8) { a = 1 } = undefined;",
            ["`g` would start as zero", "with a value"],
        ),
        ("export var k_param_0: u8 = 0;", ["LLVM reserves names", "rename the global"]),
        (
            "extern var g: u8; export fn l() callconv(.kernel) void { g = 1; }",
            ["`g`, which nothing defines", "`export var`"],
        ),
        ("export var @\"a b\": u8 = 0;", ["does not allow a global", "ASCII letters"]),
        (
            "export const g: u8 addrspace(.constant) = 3; comptime { _ = [g]u8; }",
            ["k.zig:1:", "not known at compile time"],
        ),
    ] {
        project.write("k.zig", format!("{declaration}\nexport fn k() callconv(.kernel) void {{}}"));
        project.tool("ptx k.zig").fails_saying(&expected).does_not_say("bug");
    }
}

#[test]
fn two_types_cannot_have_one_rust_name() {
    let project = Project::package("interfaces");
    let kernel = |params: &str| format!("export fn k({params}) callconv(.kernel) void {{}}\n");
    let types =
        "const A = struct { const B = struct { x: u8 }; };\nconst AB = struct { y: u16 };\n";
    project.write("kernels/k.zig", kernel("_: A.B, _: AB") + types);
    project
        .tool("check")
        .fails_saying(&["`AB` and another type, `A.B`, would both be `k::AB`", "rename"]);

    project.write(
        "kernels/row.zig",
        "pub const Row = struct { cells: [@import(\"build_options\").len]u8 };",
    );
    project.write("kernels/k.zig", kernel("_: @import(\"row.zig\").Row"));
    project.write("kernels/l.zig", kernel("_: @import(\"row.zig\").Row"));
    project.append("Cargo.toml", "options = { len = 1 }\n");
    project.tool("check").succeeds();
    project.append("Cargo.toml", "files = { 'l.zig' = { options = { len = 2 } } }");
    project.tool("check").fails_saying(&[
        "`row::Row` would be two types",
        "2 bytes for",
        "the same `options`",
    ]);
}

#[test]
fn native_is_the_gpu_of_this_machine() {
    let project = Project::package("interfaces");
    project.append("Cargo.toml", "arch = 'native'");
    let with_driver = |source: &str, defines: &str| {
        let source = crate::support::repository().join("tests/mock-drivers").join(source);
        project
            .command("cc", &format!("-shared -fPIC -o libcuda.so.1 {defines}"))
            .arg(source)
            .succeeds();
        let mut command = project.tool("ptx kernels/k.zig");
        command.env("LD_LIBRARY_PATH", &project.root);
        command
    };
    with_driver("idle.c", "-DCAPABILITY=86").succeeds().says(&[".target sm_86\n"]);
    with_driver("idle.c", "-DCAPABILITY=90").succeeds().says(&[".target sm_90\n"]);
    with_driver("idle.c", "-DCAPABILITY=150").succeeds().says(&[".target sm_121\n"]);
    let mut no_gpu = with_driver("broken.c", "-DINIT=100 -DVERSION=13000");
    no_gpu.fails_saying(&[
        "`arch` is \"native\", but the NVIDIA driver finds no GPU",
        "ZIGKERNEL_ARCH",
    ]);
    no_gpu.env("ZIGKERNEL_ARCH", "sm_80").succeeds();

    if std::fs::exists("/proc/driver/nvidia").unwrap() {
        return eprintln!("skipped the rest: this machine has NVIDIA's driver");
    }
    project.tool("check").fails_saying(&["this machine has no NVIDIA driver"]);
}

#[test]
fn a_directive_is_never_lost_or_given_to_another_kernel() {
    let project = Project::empty();
    let run = "fn run() callconv(.kernel) void {}";
    project.write("k.zig", format!("{run}\n/// @safe\nconst alias = run;\ncomptime {{ @export(&alias, .{{ .name = \"k\" }}); }}"));
    project
        .tool("ptx k.zig")
        .fails_saying(&["k.zig:2:5: error: this `@safe` is not on a function"]);
    let twins = format!("const A = struct {{\n/// @safe\n{run} }}; const B = struct {{ {run} }};");
    project.write("k.zig", twins + "comptime { @export(&B.run, .{ .name = \"k\" }); }");
    project.tool("ptx k.zig").fails_saying(&["k.zig:3:4: error: two functions on this line"]);
}

#[test]
fn each_type_is_named_after_where_it_is_defined() {
    let project = Project::package("interfaces");
    project.append("Cargo.toml", "modules = { phys = 'a/root.zig', gfx = 'b/root.zig' }");
    project.write("a/root.zig", "pub const Config = struct { a: u8 };");
    project.write(
        "b/root.zig",
        "pub const Config = struct { a: f32 }; pub const Inner = @import(\"sub.zig\").Inner;",
    );
    project.write("b/sub.zig", "pub const Inner = struct { a: u8 };");
    project.write(
        "kernels/t.zig",
        "pub const Body = struct { kind: enum { a, b } };
        pub const Chosen = if (true) struct { x: u8 } else struct { y: u8 };
        pub fn Q(comptime n: i8, comptime s: []const u8) type { return struct { x: i8 = n, y: u8 = s.len }; }",
    );
    project.write(
        "kernels/k.zig",
        "const t = @import(\"t.zig\"); const gfx = @import(\"gfx\");
        export fn k(a: gfx.Config, b: @import(\"phys\").Config, c: gfx.Inner, d: @FieldType(t.Body, \"kind\"),
            e: t.Body, f: t.Chosen, g: t.Q(1, \"x\"), h: t.Q(-1, \"x\")) callconv(.kernel) void { _ = .{ a, b, c, d, e, f, g, h }; }",
    );
    project.tool("inspect").succeeds().says(&[
        "a: super::gfx::Config, b: super::phys::Config, c: super::gfx::sub::Inner, d: super::t::BodyKind, \
         e: super::t::Body, f: super::t::Chosen, g: super::t::Q1X, h: super::t::QMinus1X)",
        "d: Body.enum,",
    ]);
}
