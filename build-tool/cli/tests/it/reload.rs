//! Edits under `watch run`, seen from inside the program in `live.rs.in`.

use crate::support::{Expect, Project, is_running, ptxas, repository};
use crate::watching::Watch;

const MAIN: &str = include_str!("live.rs.in");

const REJECTED: &str = "asm (\"mov.b32 %[r], %%nothing;\" : [r] \"=r\" (-> u32))";

/// The kernel writes `value` times a constant, and counts its launches in a buffer and in a global.
fn kernel(value: impl std::fmt::Display) -> String {
    format!(
        "export var launches: u32 = 0;
        export const scale: u32 addrspace(.constant) = 1;
        /// @safe
        /// @requires grid.x == 1 and block.x == 1
        export fn step(state: *[2]u32) callconv(.kernel) void {{
            state.* = .{{ scale *% {value}, state[1] +% 1 }};
            _ = @atomicRmw(u32, &launches, .Add, 1, .monotonic);
        }}"
    )
}

struct Live {
    watch: Watch,
    project: Project,
    process: String,
}

impl Live {
    fn package(name: &str) -> Project {
        let project = Project::package(name);
        project.write("src/main.rs", MAIN);
        project.write("kernels/k.zig", kernel(1));
        project.write("kernels/other.zig", kernel(500));
        project
    }

    fn start(project: Project) -> Self {
        let watch = Watch::start(&mut project.tool("watch run"));
        let mut live = Self { watch, project, process: String::new() };
        live.started();
        live
    }

    #[track_caller]
    fn started(&mut self) {
        let output = self.watch.until("started as ");
        assert!(self.process.is_empty() || !is_running(&self.process), "{output}");
        assert!(!output.contains("Reloaded"), "{output}");
        self.process = output.rsplit(' ').next().unwrap().to_owned();
    }

    /// The very next line must say so.
    #[track_caller]
    fn reloads(&self, file: &str, source: String) {
        self.project.save(file, source);
        let line = self.watch.until("");
        assert!(line.trim().starts_with("Reloaded in ") && line.contains(file), "{line}");
    }

    #[track_caller]
    fn answers(&self, command: &str, expected: &str) {
        assert_eq!(self.watch.ask(command), expected);
    }
}

#[test]
fn a_body_is_swapped_in_and_all_state_stays() {
    let live = Live::start(Live::package("reload-bodies"));
    let program = live.project.target().join("debug/reload-bodies");
    let built = program.metadata().unwrap().modified().unwrap();
    live.answers("scale", "value 0, steps 0, launches 0");
    live.answers("step", "value 10, steps 1, launches 1");
    live.reloads("kernels/k.zig", kernel(2));
    live.answers("step", "value 20, steps 2, launches 2");
    live.reloads("kernels/k.zig", kernel(3).replace("/// @safe", "/// New prose.\n/// @safe"));
    live.answers("step", "value 30, steps 3, launches 3");

    // What is loaded after an edit has it too, with globals of its own.
    live.answers("load", "value 3, steps 4, launches 3");
    live.reloads("kernels/other.zig", kernel(501));
    live.answers("load other", "value 501, steps 5, launches 3");

    live.project.write("n.zig", "pub const n = 4;");
    live.reloads("kernels/k.zig", kernel("@import(\"../n.zig\").n"));
    live.reloads("n.zig", "pub const n = 5;".into());
    live.answers("step", "value 50, steps 6, launches 4");
    assert!(is_running(&live.process) && program.metadata().unwrap().modified().unwrap() == built);
}

#[test]
fn a_constant_restarts_the_program_only_if_rust_knows_it() {
    let with = |host, named, own| {
        let kernel = kernel("own").replace("block.x == 1", "block.x <= named");
        format!(
            "/// @host\nconst host = {host};\nconst named = {named};\nconst own = {own};\n{kernel}"
        )
    };
    let project = Live::package("reload-constants");
    project.write("kernels/k.zig", with(1, 1, 1));
    let mut live = Live::start(project);
    live.reloads("kernels/k.zig", with(1, 1, 2));
    for edit in [with(2, 1, 2), with(2, 2, 2)] {
        live.project.save("kernels/k.zig", edit);
        live.started();
    }
    live.answers("step", "value 2, steps 1, launches 1");
}

/// With deferred work, the emulator's faults last as a card's do.
#[test]
fn after_a_fault_the_next_edit_restarts_the_program() {
    let project = Live::package("reload-fault");
    let watch = Watch::start(project.tool("watch run").env("ZIGKERNEL_EMULATOR_DEFER", "1"));
    let mut live = Live { watch, project, process: String::new() };
    live.started();
    live.reloads("kernels/k.zig", kernel("@as(*volatile u32, @ptrFromInt(4)).*"));
    live.answers("fault", "Err(CUDA_ERROR_ILLEGAL_ADDRESS)");
    live.project.save("kernels/k.zig", kernel(2));
    assert!(live.watch.until("Restarting").contains("fault has left its context unusable"));
    live.started();
    live.answers("step", "value 2, steps 1, launches 1");
}

#[test]
fn a_package_with_cubins_is_reloaded_from_ptx() {
    let project = Live::package("reload-cubin");
    project.append("Cargo.toml", "cubin = true\n");
    project.write(".cargo/config.toml", format!("env.ZIGKERNEL_PTXAS = '{}'", ptxas()));
    let live = Live::start(project);
    live.answers("step", "value 1, steps 1, launches 1");
    live.reloads("kernels/k.zig", kernel(2));
    live.answers("step", "value 2, steps 2, launches 2");
}

#[test]
fn vendored_kernels_are_swapped_like_any_others() {
    let project = Live::package("reload-vendored");
    project.tool("vendor").succeeds();
    project.append("kernels-prebuilt/k.id", "\r\n");
    let live = Live::start(project);
    live.answers("step", "value 1, steps 1, launches 1");
    live.reloads("kernels/k.zig", kernel(2));
    live.answers("step", "value 2, steps 2, launches 2");
    // The stored PTX is fresh again, and is not what the program has.
    live.reloads("kernels/k.zig", kernel(1));
    live.answers("step", "value 1, steps 3, launches 3");
}

#[test]
fn a_broken_edit_and_rejected_ptx_leave_the_old_kernel_running() {
    let live = Live::start(Live::package("reload-broken"));
    live.reloads("kernels/k.zig", kernel(2));
    live.project.save("kernels/k.zig", kernel("broken"));
    assert!(
        live.watch.until("Failed in").contains("k.zig:6:35: error: use of undeclared identifier")
    );
    live.answers("step", "value 2, steps 1, launches 1");

    live.project.save("kernels/k.zig", kernel(REJECTED));
    let output = live.watch.until("Failed in");
    assert!(
        ["the driver rejected", "%nothing", "old kernels"].iter().all(|part| output.contains(part)),
        "{output}"
    );
    live.answers("step", "value 2, steps 2, launches 2");
    live.answers("load", "value 2, steps 3, launches 2");

    live.reloads("kernels/k.zig", kernel(1));
    live.answers("step", "value 1, steps 4, launches 3");

    // No module of this file is alive between two launches.
    live.reloads("kernels/other.zig", kernel(501));
    live.answers("load other", "value 501, steps 5, launches 3");
    live.project.save("kernels/other.zig", kernel(REJECTED));
    assert!(live.watch.until("Failed in").contains("the driver rejected"));
    live.answers("load other", "value 501, steps 6, launches 3");
}

#[test]
#[ignore = "slow: it builds and restarts a program ten times"]
fn a_change_to_the_interface_or_to_rust_restarts() {
    let mut live = Live::start(Live::package("reload-restarts"));
    let mut source = kernel(1);
    for (old, new) in [
        ("block.x == 1", "block.x <= 1"),
        ("/// @safe", "/// @safe\n/// @launch_bounds 32"),
        ("state: *[2]u32", "state: *align(8) [2]u32"),
        ("export var", "export var added: extern struct { a: u8 } = undefined;\nexport var"),
        ("{ a: u8 }", "{ a: u16 }"),
        ("(.constant) = 1", "(.constant) = 7"),
    ] {
        source = source.replacen(old, new, 1);
        live.project.save("kernels/k.zig", &source);
        live.started();
    }
    live.answers("step", "value 7, steps 1, launches 1");

    // rustc refuses this signature, and the old program must not be given its PTX.
    live.project.save("kernels/k.zig", source.replace("(state:", "(_: u64, state:"));
    assert!(live.watch.until("Failed in").contains("this method takes 4 arguments"));
    live.answers("step", "value 7, steps 2, launches 2");
    live.answers("load", "value 7, steps 3, launches 2");
    live.reloads("kernels/k.zig", source.replace("*% 1", "*% 2"));
    live.answers("step", "value 14, steps 4, launches 3");

    live.project.save("src/main.rs", MAIN.replace("> value", "> result"));
    live.started();
    live.answers("step", "result 14, steps 1, launches 1");
}

#[test]
fn a_captured_graph_keeps_the_old_code() {
    let live = Live::start(Live::package("reload-graphs"));
    live.answers("begin", "capturing");
    live.project.save("kernels/k.zig", kernel(2));
    assert!(
        live.watch
            .until("Reloaded in")
            .contains("a captured graph keeps the old code of kernels/k.zig")
    );
    live.answers("end", "value 0, steps 0, launches 0");
    live.reloads("kernels/k.zig", kernel(3));
    live.answers("replay", "value 1, steps 1, launches 0");
    live.answers("step", "value 3, steps 2, launches 1");
}

#[test]
#[ignore = "slow: a long run"]
fn a_hundred_edits_lose_no_launch_of_any_thread() {
    let live = Live::start(Live::package("reload-hundred"));
    live.watch.ask("hammer");
    for edit in 1..=100 {
        live.reloads("kernels/k.zig", kernel(1000 + edit));
        let reply = live.watch.ask("step");
        assert!(reply.starts_with(&format!("value {}, steps {edit}, ", 1000 + edit)), "{reply}");
    }
    let others: u32 = live.watch.ask("stop").parse().unwrap();
    assert!(others > 1000, "the other threads launched only {others} times");
    live.answers("", &format!("value 1100, steps 100, launches {}", 100 + others));
}

/// The emulator has no work in flight, so this is on a driver that claims to.
#[test]
#[ignore = "slow: it waits until `watch` says that it is waiting"]
fn globals_move_only_once_their_kernels_have_ended() {
    let project = Live::package("reload-in-flight");
    let source = repository().join("tests/mock-drivers/idle.c");
    project.command("cc", "-shared -fPIC -o ../libcuda.so.1").arg(source).succeeds();
    let mut command = project.tool("watch run");
    let watch = Watch::start(
        command.env("ZIGKERNEL_DEVICE", "gpu").env("LD_LIBRARY_PATH", project.root.join("..")),
    );
    watch.until("started as");
    watch.ask("step");
    let busy = project.write("busy", "");
    project.save("kernels/k.zig", kernel(2));
    assert!(watch.until("").trim().starts_with("Waiting for the program"));
    watch.ask("step");
    watch.ask("load other");
    std::fs::remove_file(busy).unwrap();
    watch.until("Reloaded in");
}

#[test]
fn what_a_swap_would_get_wrong_restarts() {
    let project = Live::package("reload-unswappable");
    let with_pointer = |value| {
        kernel(format_args!("table[0] *% {value}")).replace("/// @safe", "")
            + "export var table: [*]const u32 = &.{7};"
    };
    project.write("kernels/third.zig", with_pointer(1));
    project.write("n.txt", "1");
    project.write("kernels/other.zig", kernel("@embedFile(\"../n.txt\")[0]"));
    let mut live = Live::start(project);
    live.project.save("kernels/third.zig", with_pointer(2));
    live.started();
    live.project.save("n.txt", "2");
    live.started();

    live.reloads("kernels/k.zig", kernel(2));
    live.watch.ask("quit");
    live.started();
    live.reloads("kernels/k.zig", kernel(3));
    live.answers("step", "value 3, steps 1, launches 1");
    live.watch.ask("quit");
    assert!(!live.watch.until("Exited").contains("Restarting"));
}

/// What makes a build a release one here is that it has no debug assertions.
#[test]
#[ignore = "slow: it builds the runtime again, twice"]
fn a_release_build_has_no_reload_code_unless_it_asks() {
    let project = Live::package("reload-release");
    project.append("Cargo.toml", "[profile.dev.package.zigkernel]\ndebug-assertions = false");
    let has_reloading = |project: &Project| {
        let program = std::fs::read(project.target().join("debug/reload-release")).unwrap();
        [&b"ZIGKERNEL_RELOAD"[..], b"zigkernel reload"]
            .map(|text| program.windows(text.len()).any(|bytes| bytes == text))
    };
    project.cargo("build").succeeds();
    assert_eq!(has_reloading(&project), [false; 2]);

    project.write(
        "Cargo.toml",
        project.read("Cargo.toml").replace("'emulator'", "'emulator', 'reload'"),
    );
    let live = Live::start(project);
    assert_eq!(has_reloading(&live.project), [true; 2]);
    live.reloads("kernels/k.zig", kernel(2));
    live.answers("step", "value 2, steps 1, launches 1");
}
