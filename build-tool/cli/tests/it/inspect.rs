//! `inspect`.

use crate::support::{Expect, Project, ptxas};

/// The second kernel keeps 64 values alive, with at most 32 registers for them.
const KERNELS: &str = "
var tile: [100]f32 addrspace(.shared) = undefined;
const Pair = struct { a: u8, b: u8 };

/// @safe
export fn viaTile(x: []f32, _: ?*const Pair) callconv(.kernel) void {
    const shared: [*]addrspace(.shared) volatile f32 = &tile;
    shared[@workItemId(0)] = x[0];
}

/// @launch_bounds 1024, 2
export fn crowded(x: [*]volatile f32) callconv(.kernel) void {
    var held: [64]f32 = undefined;
    inline for (0..64) |i| held[i] = x[i];
    inline for (0..64) |i| x[i] = held[63 - i];
}";

#[test]
fn shows_signatures_and_with_ptxas_resources() {
    let project = Project::package("inspect");
    project.append("Cargo.toml", "arch = ['sm_80', 'sm_90']");
    project.write("kernels/k.zig", KERNELS);
    let signatures = [
        "kernels/k.zig\n",
        "Zig      viaTile(x: []f32, _: ?*const Pair)\n",
        "Rust     fn via_tile(&self, stream: &CudaStream, launch: impl Into<Launch>, x: &mut impl BufferMut<f32>, arg1: Option<&dyn Buffer<Pair>>) -> Result<(), Error>\n",
        "Rust     unsafe fn crowded(",
    ];
    let mut without = project.tool("inspect kernels/k.zig");
    without
        .env("PATH", "/nowhere")
        .succeeds()
        .says(&signatures)
        .says(&["setup --nvidia"])
        .does_not_say("bytes");

    let ran = project.tool("inspect").env("ZIGKERNEL_PTXAS", ptxas()).succeeds().says(&signatures);
    let lines: Vec<_> = ran.stdout.lines().filter(|line| line.contains("registers")).collect();
    let [tile, _, crowded, newer] = lines[..] else { panic!("{ran:?}") };
    assert!(tile.ends_with("400 bytes shared, 0 bytes of stack, no spills"), "{tile}");
    assert!(
        crowded.starts_with("  sm_80    32 registers, 0 bytes shared")
            && newer.starts_with("  sm_90"),
        "{crowded}"
    );
    assert!(crowded.contains(", spills ") && !crowded.contains(" 0 bytes of stack"), "{crowded}");

    project.write("kernels/k.zig", "export fn k(");
    project.tool("inspect").fails_saying(&["k.zig:1"]);
}
