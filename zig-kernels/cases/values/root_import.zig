// `@import("root")` is the kernel's file.
// want: 32
pub const tile = 32;

const library = struct {
    const root = @import("root");
    const size = if (@hasDecl(root, "tile")) root.tile else 16;
};

export fn run(_: [*]const u64, out: [*]u64) callconv(.kernel) void {
    out[0] = library.size;
}
