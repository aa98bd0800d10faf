//! `profile`, and what `inspect` says of occupancy and the stack. The manual's test checks the report's figures.

use serde_json::Value;

use crate::support::{Expect, Project, ptxas};
use crate::watching::Watch;

/// As an editor on Windows would save it.
const KERNEL: &str = "\u{feff}const cuda = @import(\"zcuda_kernel\");\r
const stride = 8;\r
export fn spread(x: []f32) callconv(.kernel) void {\r
    x[cuda.threadIdx().x * stride] *= 2; // </td><script>alert('&amp;')</script>\r
}\r
";

const MAIN: &str = r#"
mod kernels { zigkernel::include_kernels!(); }

fn main() -> Result<(), zigkernel::Error> {
    let (ctx, what) = (zigkernel::context(0)?, std::env::args().nth(1).unwrap_or_default());
    let (stream, module) = (ctx.default_stream(), kernels::k::load(&ctx)?);
    let mut x = stream.alloc_zeros(256)?;
    for _ in 0..if what == "idle" { 0 } else { 3 } {
        unsafe { module.spread(&stream, zigkernel::Launch::new(1, 32), &mut x)? };
    }
    print!("no line end");
    if what == "fail" { std::process::exit(3) } else { Ok(()) }
}
"#;

#[test]
fn a_program_is_reported_as_text_json_and_html_and_on_each_save() {
    let project = Project::package("profiled");
    project.write("kernels/k.zig", KERNEL);
    project.write("src/main.rs", MAIN);
    let finding = "1. kernels/k.zig:4: uncoalesced global loads in `spread`\n       x[cuda.threadIdx().x * stride] *= 2;";
    let mut command = project.tool("profile --html pages/k.html");
    command.env("ZIGKERNEL_DEVICE", "gpu").env("ZIGKERNEL_PTXAS", ptxas());
    command.succeeds().says(&[
        finding,
        "32 sectors for each request; the ideal is 4.",
        "3 launches",
        "no spills",
        "limited by the number of blocks",
    ]);
    let page = project.read("pages/k.html");
    assert!(
        page.contains("&lt;script&gt;alert(")
            && page.contains("&amp;amp;")
            && page.contains("<circle"),
        "{page}"
    );
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains('\r'), "{page}");

    let output = project.tool("profile run --message-format json").output().unwrap();
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (&json["total"]["global_load_sectors"], &json["findings"][0]["line"]),
        (&96.into(), &4.into())
    );
    assert_eq!(json["kernels"][0]["intensity"], 0.125);

    project.tool("profile -- fail").fails_saying(&[finding, "3 launches", "has failed"]);
    project.tool("profile run idle").fails_saying(&["no kernel was launched"]);
    project.tool("profile --html src").fails_saying(&[finding, "cannot write src"]);
    project
        .tool("profile --release test")
        .exits(2)
        .says(&["`cargo zigkernel profile test --release`"]);

    project.tool("profile --html kernels/k.zig").exits(2).says(&["is not written there"]);

    let watch = Watch::start(&mut project.tool("watch profile"));
    watch.until("Profiled");
    project.save("kernels/k.zig", KERNEL.replace("stride = 8", "stride = 1"));
    assert!(watch.until("No findings").contains("Sectors loaded      96 -> 12 (-88%)"));
}

#[test]
fn inspect_gives_the_occupancy_and_the_lines_behind_the_stack() {
    let project = Project::empty();
    project.write(
        "k.zig",
        r#"const cuda = @import("zcuda_kernel");
        /// @block 128
        export fn k(x: [*]u32) callconv(.kernel) void {
            const tile = cuda.shared_mem.SharedArray(u32, 10_000).ptr();
            var table: [64]u32 = undefined;
            table[x[0]] = tile[x[1]];
            tile[x[2]] = table[x[3]];
            x[4] = 1;
        }"#,
    );
    project
        .tool("inspect k.zig --arch sm_80")
        .env("ZIGKERNEL_PTXAS", ptxas())
        .succeeds()
        // 164 KiB hold four blocks with 40,000 bytes each.
        .says(&[
            "in blocks of 128 threads with 0 dynamic shared bytes",
            "25% (16 of 64 warps), limited by shared memory",
        ])
        .says(&[
            "256 bytes of stack",
            "Stack    k.zig:6: table[x[0]] = tile[x[1]];",
            "Stack    k.zig:7:",
        ])
        .does_not_say("k.zig:8");
}
