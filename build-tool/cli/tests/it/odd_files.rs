//! Files as people save them give what clean ones do, or a message that names the cause.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Expect, Project, kernel};

const CLEAN: &str = "//! A file.

/// Writes a word.
/// @safe
/// @requires out.len > 0 // one
export fn k(
    /// Where.
    out: [*]u32,
) callconv(.kernel) void {
    out[0] = 7;
}
";

#[test]
fn line_ends_marks_and_indentation_change_nothing() {
    let project = Project::empty();
    let output = |text: &str| {
        project.write("k.zig", text);
        let ptx = project.tool("ptx k.zig").succeeds().stdout;
        let code: String = ptx.lines().filter(|line| !line.contains(".loc")).collect();
        (code, project.tool("bindings k.zig").succeeds().stdout)
    };
    let clean = output(CLEAN);
    for variant in [
        CLEAN.replace('\n', "\r\n"),
        format!("\u{feff}{CLEAN}"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("    ", "\t"),
        CLEAN.replace('\n', "  \n"),
    ] {
        assert_eq!(output(&variant), clean, "{variant:?}");
    }
}

#[test]
fn what_zig_cannot_read_is_named() {
    let project = Project::package("unreadable");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
    let marked = format!("\u{feff}{CLEAN}");
    for (bytes, expected) in [
        (utf16(&marked, u16::to_le_bytes), ["odd.zig is UTF-16", "save it as UTF-8"]),
        (utf16(&marked, u16::to_be_bytes), ["odd.zig is UTF-16", "save it as UTF-8"]),
        (utf16(CLEAN, u16::to_le_bytes), ["odd.zig is UTF-16", "save it as UTF-8"]),
        (CLEAN.replacen(' ', "\0", 1).into(), ["odd.zig:1:", "error"]),
        (CLEAN.replace('\n', "\r").into(), ["odd.zig ends its lines in CR alone", "LF or CRLF"]),
        (CLEAN.replace("a word", "a\tword").into(), ["odd.zig:3:13", "no tab in a comment"]),
        (CLEAN.replace(".kernel", ".Kernel").into(), ["odd.zig:9:13", "write `callconv(.kernel)`"]),
    ] {
        project.write("kernels/odd.zig", bytes);
        project.tool("check").fails_saying(&expected);
    }
    project.rename("kernels/odd.zig", "kernels/odd.ZIG");
    project.tool("check").fails_saying(&["odd.ZIG has capitals in its extension"]);
}

#[test]
fn half_a_declaration_is_pointed_out() {
    let project = Project::package("halves");
    for (source, lack) in [
        (CLEAN.replace("export fn", "pub fn"), "`k` lacks `export`"),
        (CLEAN.replace(".kernel", ".c"), "`k` lacks `callconv(.kernel)`"),
        (CLEAN.replace("callconv(.kernel) ", ""), "`k` lacks `callconv(.kernel)`"),
    ] {
        let path = project.write("kernels/half.zig", source);
        let expected = ["kernels/half.zig:6:", lack];
        project.tool("check").succeeds().says(&expected);
        project.tool("build").succeeds().says(&expected);
        project.tool("ptx").arg(path).fails_saying(&expected).says(&["declares no kernel"]);
    }
    project.write("kernels/half.zig", CLEAN.replace("export fn", "pub fn"));
    for kernel in ["half.k", "@field(half, \"k\")"] {
        let export = format!("comptime {{ @export(&{kernel}, .{{ .name = \"j\" }}); }}");
        project.write("kernels/user.zig", format!("const half = @import(\"half.zig\"); {export}"));
        project.tool("check").succeeds().says(&["2 kernels"]).does_not_say("warning");
    }
}

#[test]
fn names_links_and_litter() {
    let project = Project::package("litter");
    let names = ["Größe 2/Ünï-Code", "3 D", "-dash", "a.b", "it's \"q\" $HOME; `x` \\"];
    names.iter().for_each(|name| _ = project.write(&format!("kernels/{name}.zig"), kernel(1)));
    for litter in [
        "k.zig~",
        "#k.zig#",
        "k.zig.bak",
        ".k.zig.swp",
        "._k.zig",
        ".zig-cache/a.zig",
        "zig-out/a.zig",
    ] {
        project.write(&format!("kernels/{litter}"), "export junk");
    }
    project.write("../elsewhere/far.zig", kernel(2));
    project.write("beside.zig", "export junk");
    for (link, to) in [
        ("linked", "../../elsewhere"),
        ("file.zig", "../../elsewhere/far.zig"),
        (".#k.zig", "me@host.1"),
        ("dangling.zig", "nowhere"),
        ("itself.zig", "itself.zig"),
        ("here", "."),
        ("up", ".."),
    ] {
        symlink(to, project.root.join("kernels").join(link)).unwrap();
    }
    let modules =
        ["größe_2::ünï_code", "_3_d", "dash", "a_b", "it_s_q_home_x", "linked::far", "file"];
    project.append(
        "src/main.rs",
        &modules.map(|name| format!("const _: Option<kernels::{name}::Module> = None;")).concat(),
    );
    let mut check = project.tool("check");
    check
        .env("ZIGKERNEL_PTXAS", crate::support::ptxas())
        .succeeds()
        .says(&["8 kernels from 8 files"]);
    project.cargo("run").succeeds().says(&["answer 42"]);
}

#[test]
fn settings_as_people_write_them() {
    let project = Project::package("settings");
    let manifest = project.read("Cargo.toml");
    for arch in ["'SM_80'", "['sm80']", "80", "[8.0]", "'8.0'", "'compute_80'", "'sm_90, sm_80'"] {
        project
            .write("Cargo.toml", format!("\u{feff}{manifest}arch = {arch}").replace('\n', "\r\n"));
        project.tool("ptx kernels/k.zig").succeeds().says(&[".target sm_80\n"]);
    }
    for heading in [
        "package.metadata.zig-kernel",
        "package.metadata.zigkernels",
        "workspace.metadata.zigkernel",
    ] {
        project.write("Cargo.toml", manifest.replace("package.metadata.zigkernel", heading));
        project.tool("check").fails_saying(&[
            "Cargo.toml:9:",
            heading,
            "did you mean `[package.metadata.zigkernel]`",
        ]);
    }
    project.write("Cargo.toml", manifest);
    fs::remove_file(project.root.join("kernels/k.zig")).unwrap();
    project.tool("check").fails_saying(&["kernels declares a kernel"]);
}

#[test]
fn text_stays_text() {
    let project = Project::package("text");
    project.write("src/lib.rs", "pub mod kernels { zigkernel::include_kernels!(); }");
    let prose = [
        "*/ compile_error!(\"code\"); /* \"] \\ \u{202e}",
        "```",
        "panic!()",
        "```",
        "",
        "    panic!()",
        "",
        "> ~~~rust",
        "> panic!()",
        "",
        "- ```",
        "  panic!()",
    ];
    let doc = |marker: &str| prose.map(|line| format!("{marker} {line}\n")).concat();
    let (file, item) = (doc("//!"), doc("///"));
    let source = format!(
        "{file}\n{item}const S = extern struct {{\n{item}x: u8 }};\n{item}export var g: u8 = 0;\n\
         {item}export fn k(\n{item}_: S) callconv(.kernel) void {{}}\nexport fn half() void {{}}"
    );
    project.write("kernels/a\ncargo::rustc-cfg=injected\n```\npanic!()\n```\n.zig", source);
    project
        .append("src/main.rs", "#[allow(unexpected_cfgs)] const _: () = assert!(!cfg!(injected));");
    project.cargo("test").succeeds().says(&["Doc-tests text", "running 0 tests"]);

    project.write("a\ncargo::rustc-cfg=injected", "1");
    project.write("kernels/k.zig", kernel("@embedFile(\"../a\\ncargo::rustc-cfg=injected\")[0]"));
    project.cargo("build").exits(101).says(&["has a line break in it"]);
}
