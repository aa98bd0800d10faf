//! Tells ZLS, Zig's language server, what the kernels' imports are. Cargo's build does not use it.

const std = @import("std");

pub fn build(b: *std.Build) void {
    const target = b.resolveTargetQuery(.{
        .cpu_arch = .nvptx64,
        .cpu_model = .{ .explicit = &std.Target.nvptx.cpu.sm_75 },
        .os_tag = .cuda,
    });
    const step = b.step("kernels", "Analyse the kernels");
    var imports: std.ArrayList(std.Build.Module.Import) = .empty;

    // Each line is a name, a tab and a path. The kernel files come last, and have no names.
    b.graph.poisonCache();
    const manifest = b.root.joinString(b.allocator, "Cargo.toml") catch @panic("out of memory");
    const listing = b.run(&.{ "cargo", "zigkernel", "modules", "--manifest-path", manifest });
    var lines = std.mem.tokenizeScalar(u8, listing, '\n');
    while (lines.next()) |line| {
        const name, const path = std.mem.cutScalar(u8, line, '\t') orelse continue;
        const module = b.createModule(.{
            .root_source_file = .{ .cwd_relative = path },
            .target = target,
            .optimize = .fast,
            .imports = imports.items,
        });
        if (name.len == 0) {
            step.dependOn(&b.addObject(.{ .name = "kernels", .root_module = module }).step);
        } else {
            imports.append(b.allocator, .{ .name = name, .module = module }) catch @panic("out of memory");
        }
    }
}
