//! What is far beyond real use is refused, and what never ends can be stopped.

use std::fs::File;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use crate::support::{Expect, Project, is_running, kernel, wait_until};

const ENDLESS: &str = "comptime { @setEvalBranchQuota(4_000_000_000); while (true) {} }\n";

#[test]
#[ignore = "slow: it makes 64 MiB of PTX"]
fn files_that_are_too_large_or_never_end() {
    let project = Project::empty();
    let sparse = |name: &str, mebibytes: u64| {
        File::create(project.root.join(name)).unwrap().set_len((mebibytes << 20) + 1).unwrap();
    };
    sparse("k.zig", 16);
    project.tool("ptx k.zig").fails_saying(&["k.zig has 16777217 bytes, and the limit is 16 MiB"]);
    project.write("k.zig", kernel("@embedFile(\"data\")[0]"));
    sparse("data", 16);
    project.tool("ptx k.zig").fails_saying(&["data has 16777217 bytes", "as a buffer"]);
    project.write("data", vec![200; 15 << 20]);
    project.write("k.zig", kernel("@embedFile(\"data\")[out.*]"));
    project.tool("ptx k.zig").fails_saying(&["bytes of PTX, and the limit is 64 MiB"]);
    project.command("sh", "-c").arg("rm data; mkfifo data").succeeds();
    project.tool("ptx k.zig").fails_saying(&["data: it is not an ordinary file"]);
}

#[test]
fn too_many_kernels_are_refused_before_zig_runs() {
    let project = Project::empty().with_own_cache();
    let kernels =
        (0..4097).map(|index| format!("export fn k{index}() callconv(.kernel) void {{}}\n"));
    project.write("k.zig", String::from_iter(kernels));
    let mut command = project.tool("ptx k.zig");
    command.fails_saying(&["has 4097 kernels, and the limit is 4096"]).does_not_say("Compiling");
}

#[test]
fn an_endless_compile_runs_out_of_time() {
    let project = Project::empty().with_own_cache();
    project.write("k.zig", ENDLESS.to_owned() + &kernel(1));
    let within = |seconds| {
        let mut command = project.tool("ptx k.zig");
        command.env("ZIGKERNEL_TIMEOUT", seconds);
        command
    };
    within("2").fails_saying(&[
        "k.zig",
        "stopped after 2 seconds",
        "`comptime`",
        "ZIGKERNEL_TIMEOUT",
    ]);
    within("soon").fails_saying(&["ZIGKERNEL_TIMEOUT is `soon`"]);
}

#[test]
fn an_endless_compile_ends_with_the_tool() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
        let project = Project::empty().with_own_cache();
        project.write("k.zig", ENDLESS.to_owned() + &kernel(1));
        let mut command = project.tool("ptx -q k.zig");
        command.env("ZIGKERNEL_ZIG", project.logging_zig("echo $$ > id")).stderr(Stdio::null());
        // A shell's background job ignores SIGINT, and its children would inherit that.
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut tool = command.spawn().unwrap();
        wait_until("Zig runs", || project.read("../id").ends_with('\n'));
        project.command("sh", "-c").arg(format!("kill -{signal} {}", tool.id())).succeeds();
        assert_eq!(tool.wait().unwrap().signal(), Some(signal));
        wait_until("Zig ends", || !is_running(&project.read("../id")));
    }
}
