//! Zig modules that one crate offers and another imports.

use std::fs;

use crate::support::{Expect, Project, kernel};
use crate::vendor::without_zig;
use crate::watching::Watch;

const SHAPES: &str = r#"const options = @import("build_options");
pub const Point = struct { x: u32, y: u32 = 2, lanes: @Vector(2, f32) = .{ 1, 2 } };
pub const Options = struct { T: type = f32 };
pub const Moved = @import("parts/moved.zig").Moved;
/// @host
pub const tile = 8;
pub const Old = @compileError("gone");
pub fn Pair(comptime T: type) type { return extern struct { a: T, b: T }; }
pub fn area(point: Point) u32 { return point.x * point.y * options.scale + @import("parts/extra.zig").extra; }
export fn answer(out: *u32) callconv(.kernel) void { out.* = 0; }
export fn theirs(out: *u32) callconv(.kernel) void { out.* = 0; }
"#;

const KERNEL: &str = r#"const shapes = @import("shapes");
const Scene = struct { corner: shapes.Point = .{ .x = 1, .lanes = .{ 3, 4 } }, pair: shapes.Pair(u32) };
export fn answer(point: shapes.Point, scene: Scene, out: *u32) callconv(.kernel) void {
    out.* = shapes.area(point) + scene.corner.x;
}
"#;

const MAIN: &str = r#"
mod kernels { zigkernel::include_kernels!(); }

fn main() -> Result<(), zigkernel::Error> {
    let ctx = zigkernel::context(0)?;
    let (stream, module) = (ctx.default_stream(), kernels::k::load(&ctx)?);
    let (point, mut out) = (geo::gpu::shapes::Point { x: 7, ..Default::default() }, stream.alloc_zeros(1)?);
    assert_eq!((geo::gpu::shapes::Moved { x: 1 }.x, geo::gpu::shapes::TILE), (1, 8));
    let mut answer = || -> Result<(), zigkernel::Error> {
        unsafe { module.answer(&stream, zigkernel::Launch::new(1, 1), point, Default::default(), &mut out)? };
        Ok(println!("> answer {}", stream.clone_dtoh(&out)?[0]))
    };
    answer()?;
    std::io::stdin().lines().try_for_each(|_| answer())
}
"#;

/// One with no kernels folder.
fn add_library(project: &Project, folder: &str, name: &str, module: &str, source: &str) {
    project.add_package(folder, name);
    fs::remove_dir_all(project.root.join(folder).join("kernels")).unwrap();
    fs::remove_file(project.root.join(folder).join("src/main.rs")).unwrap();
    let manifest = format!("{folder}/Cargo.toml");
    project.write(
        &manifest,
        project.read(&manifest).replace("edition", &format!("links = '{name}'\nedition")),
    );
    project.append(
        &manifest,
        &format!("offers.{module} = 'zig/root.zig'\nrust-path = 'gpu'\noptions.scale = 3\n"),
    );
    project
        .write(&format!("{folder}/src/lib.rs"), "pub mod gpu { zigkernel::include_kernels!(); }");
    project.write(&format!("{folder}/zig/root.zig"), source);
}

fn add_dependency(project: &Project, manifest: &str, line: &str) {
    project.write(
        manifest,
        project.read(manifest).replace("[dependencies]\n", &format!("[dependencies]\n{line}\n")),
    );
}

/// The program prints 7 × 2 × 3 + 100 + 1. It calls its library `geo`, and finds it at `source`.
fn with_library(name: &str, source: impl Fn(&Project) -> String) -> Project {
    let project = Project::package(name);
    add_library(&project, "../library", &format!("{name}-geometry"), "shapes", SHAPES);
    project.write("../library/zig/parts/extra.zig", "pub const extra = 100;");
    project.write("../library/zig/parts/moved.zig", "pub const Moved = extern struct { x: u8 };");
    add_dependency(
        &project,
        "Cargo.toml",
        &format!("geo = {{ package = '{name}-geometry', {} }}", source(&project)),
    );
    project.append("Cargo.toml", "options.scale = 1000\n");
    project.write("kernels/k.zig", KERNEL);
    project.write("src/main.rs", MAIN);
    project
}

#[test]
fn a_path_dependency_works_under_cargo_and_watch() {
    let project = with_library("by-path", |_| "path = '../library'".into());
    project.cargo("run").succeeds().says(&["answer 143"]).does_not_say("warning");
    project
        .tool("ptx kernels/k.zig")
        .succeeds()
        .says(&["\"@by-path-geometry/zig/root.zig\""])
        .does_not_say("theirs")
        .does_not_say("library/");

    let watch = Watch::start(&mut project.tool("watch run"));
    watch.until("answer 143");
    project.save("../library/zig/parts/extra.zig", "pub const extra = 200;");
    watch.until("Reloaded in");
    assert_eq!(watch.ask(""), "answer 243");
    project.save("../library/zig/parts/extra.zig", "pub const extra = missing;");
    assert!(watch.until("Failed in").contains("library/zig/parts/extra.zig:1:19: error"));
}

#[test]
#[ignore = "slow: it builds three packages"]
fn a_git_dependency_can_have_libraries_of_its_own() {
    let project = with_library("by-git", |project| {
        add_library(
            project,
            "../library/inner",
            "by-git-units",
            "units",
            "pub const Unit = enum(u32) { metre = 100 };",
        );
        add_dependency(project, "../library/Cargo.toml", "by-git-units.path = 'inner'");
        project.write(
            "../library/zig/parts/extra.zig",
            "pub const extra = @backingInt(@import(\"units\").Unit.metre);",
        );
        project.write(
            "../library/zig/root.zig",
            SHAPES.replace("y: u32 = 2,", "y: u32 = 2, unit: @import(\"units\").Unit = .metre,"),
        );
        for line in ["init", "add .", "-c user.name=test -c user.email=test commit -m all"] {
            project.command("git", &format!("-C ../library {line}")).succeeds();
        }
        format!(
            "git = 'file://{}'",
            project.root.with_file_name("library").as_str().replace(' ', "%20")
        )
    });
    project.append("src/main.rs", "fn _same(point: geo::gpu::shapes::Point) -> kernels::by_git_units::units::Unit { point.unit }");
    project.cargo("run").succeeds().says(&["answer 143"]);
    project.tool("check").succeeds();
    project.write("kernels/k.zig", kernel("@backingInt(@import(\"units\").Unit.metre)"));
    project.tool("check").fails_saying(&["k.zig:2:", "units"]);
}

#[test]
#[ignore = "slow: it builds its packages several times"]
fn vendored_and_packed_crates_need_no_zig() {
    const PACKED: &str = "# THIS FILE IS AUTOMATICALLY GENERATED BY CARGO\n";
    let project = with_library("by-vendor", |_| "path = '../library'".into());
    fs::copy(project.root.join("Cargo.lock"), project.root.join("../library/Cargo.lock")).unwrap();
    let vendor_library = || project.tool("vendor --manifest-path ../library/Cargo.toml").succeeds();
    vendor_library();
    project.tool("vendor").succeeds().does_not_say("warning");
    without_zig(project.cargo("run")).succeeds().says(&["answer 143"]);
    without_zig(project.tool("vendor --check")).succeeds();
    let stored = Project::files_in(&project.root.join("kernels-prebuilt")).into_values();
    assert!(!String::from_utf8(stored.flatten().collect()).unwrap().contains("library/"));

    project.write("../library/zig/parts/extra.zig", "pub const extra = 200;");
    vendor_library();
    project
        .tool("vendor --check")
        .fails_saying(&["@by-vendor-geometry/zig/parts/extra.zig has changed"]);

    // A packed crate keeps its kernels when its library is updated, unless a type that they share has changed.
    project.write("Cargo.toml", PACKED.to_owned() + &project.read("Cargo.toml"));
    without_zig(project.cargo("run")).succeeds().says(&["answer 143"]);
    project.write("../library/zig/root.zig", SHAPES.replace("tile = 8", "tile = 9"));
    vendor_library();
    without_zig(project.cargo("run")).exits(101).says(&["a different `const shapes::TILE`"]);
    project.write(
        "../library/zig/root.zig",
        SHAPES.replace("x: u32, y: u32 = 2", "y: u32 = 2, x: u32"),
    );
    vendor_library();
    without_zig(project.cargo("run")).exits(101).says(&["a different `shapes::Point`"]);
    project.cargo("run").succeeds().says(&["answer 243"]);
}

#[test]
fn each_mistake_says_what_to_do() {
    let project = with_library("by-mistake", |_| "path = '../library'".into());
    add_library(&project, "../other", "by-mistake-other", "shapes", "");
    add_dependency(&project, "Cargo.toml", "by-mistake-other.path = '../other'");
    project.tool("check").fails_saying(&[
        "k.zig:1:24",
        "offer a module `shapes`",
        "`by-mistake-geometry/shapes`",
    ]);
    project.write("kernels/k.zig", KERNEL.replace("\"shapes\"", "\"by-mistake-geometry/shapes\""));
    project.tool("check").succeeds();

    let manifest = project.read("../other/Cargo.toml");
    for (old, new, expected) in [
        ("links =", "description =", "add `links = \"by-mistake-other\"`"),
        ("'zig/root.zig'", "'../library/zig/root.zig'", "outside the package"),
        ("'gpu'", "'src/gpu.rs'", "not the path of a module"),
    ] {
        project.write("../other/Cargo.toml", manifest.replace(old, new));
        project.tool("check").fails_saying(&["other/Cargo.toml:", expected]);
    }
}

#[test]
fn a_named_module_exports_its_kernels_only_when_asked() {
    let project = Project::package("named-kernels");
    project.append("Cargo.toml", "modules.util = 'zig/util.zig'");
    project.write(
        "zig/util.zig",
        format!("pub const n = 5;\n{}{}", kernel(1), kernel(2).replace("answer", "theirs")),
    );
    project.write(
        "kernels/k.zig",
        kernel("util.n") + "const util = @import(\"util\"); test { _ = util; }",
    );
    project
        .tool("ptx kernels/k.zig")
        .succeeds()
        .says(&[".entry answer", "], 5;"])
        .does_not_say("theirs");
    project.append("kernels/k.zig", "comptime { _ = util; }");
    project.tool("ptx kernels/k.zig").succeeds().says(&[".entry theirs", "], 5;"]);
}
