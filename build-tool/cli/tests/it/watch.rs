//! The real `watch` process, driven by changes to its files.

use std::fs::{self, File};
use std::process::Command;

use crate::support::{Expect, MAIN, Project, is_running, kernel, wait_until};
use crate::watching::Watch;

fn follows_files_and_folders(flags: &str) {
    let project = Project::package("watch");
    project.write("../common/n.zig", "pub const n = 1;");
    let watch = Watch::start(&mut project.tool(&format!("watch {flags}")));
    watch.until("Checked in");

    project.save("kernels/k.zig", kernel(1));
    watch.checks("a change to kernels/k.zig");

    // None of these is a change, as the next line shows.
    for name in [".k.zig.swp", "k.zig~", "#k.zig#", ".#k.zig", "4913", ".zig-cache/x.zig"] {
        project.write(&format!("kernels/{name}"), kernel("broken"));
    }
    project.write("build.zig", "// No kernel imports this.");
    project.save("kernels/k.zig", kernel(1));
    project.save("kernels/new.zig", kernel("@import(\"../../common/n.zig\").n"));
    watch.checks("a change to kernels/new.zig");

    let outside = format!("a change to {}", project.root.with_file_name("common/n.zig"));
    project.save("../common/n.zig", "pub const n = 2;");
    watch.checks(&outside);
    project.rename("../common", "../moved");
    assert!(watch.until("Failed in").contains("unable to load"));
    project.rename("../moved", "../common");
    watch.checks(&outside);

    project.rename("kernels/new.zig", "kernels/renamed.zig");
    watch.checks("changes to kernels/new.zig, kernels/renamed.zig");
    fs::remove_file(project.root.join("kernels/renamed.zig")).unwrap();
    watch.checks("a change to kernels/renamed.zig");

    project.write("../folder/deep/a.zig", kernel(1));
    project.rename("../folder", "kernels/folder");
    watch.checks("a change to kernels/folder/deep/a.zig");
    project.rename("kernels/folder", "kernels/other");
    watch.checks("changes to kernels/folder/deep/a.zig, kernels/other/deep/a.zig");
    project.save("kernels/other/deep/a.zig", kernel(2));
    watch.checks("a change to kernels/other/deep/a.zig");

    fs::remove_dir_all(project.root.join("kernels")).unwrap();
    watch.until("there is no kernels folder");
    project.write("kernels/k.zig", kernel(3));
    watch.until("Checked in");

    let manifest = project.read("Cargo.toml");
    project.save("Cargo.toml", "[package");
    assert!(watch.until("Failed in").contains("Cargo.toml"));
    project.write("../gpu/g.zig", kernel(4));
    project.save("Cargo.toml", manifest + "kernels = '../gpu'");
    watch.checks("a change to Cargo.toml");
    project.save("../gpu/g.zig", kernel("broken"));
    watch.until("g.zig:2:13: error");
}

#[test]
fn events_show_changes_to_files_and_folders() {
    follows_files_and_folders("check");
}

#[test]
fn a_pipe_among_the_inputs_is_refused_and_not_waited_for() {
    let project = Project::package("watch-pipe");
    project.write("kernels/data", "1");
    project.write("kernels/k.zig", kernel("@embedFile(\"data\")[0]"));
    let watch = Watch::start(&mut project.tool("watch check"));
    watch.until("Checked in");

    Command::new("mkfifo").arg(project.root.join("pipe")).succeeds();
    project.rename("pipe", "kernels/data");
    assert!(watch.until("Failed in").contains("not an ordinary file"));
    project.save("kernels/data", "2");
    watch.until("Checked in");
}

#[test]
fn polling_shows_the_same() {
    follows_files_and_folders("check --poll");
}

#[test]
fn a_linked_file_is_watched_where_it_is() {
    let project = Project::package("watch");
    std::os::unix::fs::symlink(
        project.write("../far/real.txt", kernel(1)),
        project.root.join("kernels/link.zig"),
    )
    .unwrap();
    let watch = Watch::start(&mut project.tool("watch check"));
    watch.until("Checked in");
    project.save("../far/real.txt", kernel(2));
    watch.checks("a change to kernels/link.zig");
}

#[test]
#[ignore = "slow: it builds the runtime again, and restarts a program ten times"]
fn run_restarts_the_program_and_the_last_save_wins() {
    let project = Project::package("watch-run").with_own_cache();
    let stays = "println!(\"id {}\", std::process::id()); std::thread::sleep(std::time::Duration::from_secs(900)); }\n\n#[test]";
    let main = MAIN.replace("}\n\n#[test]", stays);
    project.write("src/main.rs", &main);
    // As in a release build, there is then no reloading, and every edit restarts the program.
    project.append("Cargo.toml", "[profile.dev.package.zigkernel]\ndebug-assertions = false");
    let watch = Watch::start(&mut project.tool("watch run -- first --second"));
    let started = |answer: &str| {
        watch.until(answer);
        watch.until("id ").lines().last().unwrap()[3..].to_owned()
    };
    let first = started("answer 42 [\"first\", \"--second\"]");

    // As Vim saves: the old file is moved away, and a new one is written.
    project.rename("kernels/k.zig", "kernels/k.zig~");
    project.write("kernels/k.zig", kernel(1));
    watch.until("s after a change to kernels/k.zig");
    let second = started("answer 1 ");
    assert!(!is_running(&first));

    project.save("kernels/k.zig", kernel("broken"));
    assert!(watch.until("Failed in").contains("k.zig:2:13: error"));
    project.save("src/main.rs", main.replace("answer().unwrap(), V", "oops, V"));
    project.save("kernels/k.zig", kernel(1));
    watch.until("cannot find value `oops`");
    assert!(is_running(&second));

    project.save("src/main.rs", main.replace("answer {}", "result {}"));
    (100..=200).for_each(|value| _ = project.write("kernels/k.zig", kernel(value)));
    started("result 200 ");

    // Saves that keep landing in the build that the one before has started.
    for (value, pause) in (1000..).zip([40, 80, 160, 320, 640, 0]) {
        project.write("kernels/k.zig", kernel(value));
        std::thread::sleep(std::time::Duration::from_millis(pause));
    }
    started("result 1005 ");

    project.save("src/main.rs", "fn main() { std::process::exit(3) }");
    watch.until("Exited with exit status: 3");
    project.save("src/main.rs", &main);
    started("answer 1005 ");
}

#[test]
fn an_edit_cancels_a_compile_that_would_never_end() {
    let project = Project::package("watch").with_own_cache();
    let endless = "@setEvalBranchQuota(4_000_000_000);\n    comptime while (true) {}";
    let zig = project.logging_zig("echo $$ > id");
    let mut watch = Watch::start(project.tool("watch check").env("ZIGKERNEL_ZIG", zig));
    watch.until("Checked in");
    let stuck = || {
        project.write("../id", "");
        project.save("kernels/k.zig", kernel(format_args!("1;\n    {endless}")));
        wait_until("Zig has started", || project.read("../id").ends_with('\n'));
        project.read("../id")
    };

    let compiler = stuck();
    project.save("kernels/k.zig", kernel(2));
    assert_eq!(watch.until("").trim(), "Restarting the build after a change to kernels/k.zig");
    watch.checks("a change to kernels/k.zig");
    assert!(!is_running(&compiler));

    let compiler = stuck();
    watch.signal("INT");
    assert!(!is_running(&compiler));
}

#[test]
fn an_import_that_is_edited_during_its_first_build_is_not_missed() {
    let project = Project::package("watch").with_own_cache();
    project.write("../n.zig", "pub const n = 1;");
    project.write("kernels/k.zig", kernel("@import(\"../../n.zig\").n"));
    // It goes on writing the same text in every later build, which must not keep them from ending.
    let zig = project.logging_zig("echo 'pub const n = broken;' > n.zig");
    Watch::start(project.tool("watch check").env("ZIGKERNEL_ZIG", zig)).until("n.zig:1:15: error");
}

#[test]
#[ignore = "slow: it waits for a stubborn child, five times"]
fn a_signal_leaves_no_child_behind_however_stubborn() {
    let project = Project::package("watch-signals");
    let script = "trap '' INT TERM HUP; sleep 900 & echo ids $PPID $$ $!; wait";
    project.write("src/main.rs", format!("fn main() {{ _ = std::process::Command::new(\"sh\").args([\"-c\", {script:?}]).status(); }}"));
    for signal in ["INT", "TERM", "HUP", "QUIT", "KILL"] {
        let mut watch = Watch::start(&mut project.tool("watch run"));
        let output = watch.until("ids ");
        let ids: Vec<_> = output.lines().last().unwrap().split(' ').skip(1).collect();
        assert!(ids.len() == 3 && ids.iter().all(|id| is_running(id)));
        watch.signal(signal);
        wait_until("all have ended", || !ids.iter().any(|id| is_running(id)));
    }
}

#[test]
fn an_endless_test_block_ends_with_an_edit_or_with_watch() {
    const ENDLESS: &str = "var going = true; test { while (@as(*volatile bool, &going).*) {} }";
    let project = Project::package("watch-endless");
    for (flags, program) in [("", "--seed="), ("--device", "__run-device-tests")] {
        let start = |watch: &Watch| {
            project.save("kernels/k.zig", kernel(1) + ENDLESS);
            wait_until("the test runs", || watch.descendant(program).is_some());
            watch.descendant(program).unwrap()
        };
        project.write("kernels/k.zig", kernel(1) + ENDLESS);
        let mut watch = Watch::start(&mut project.tool(&format!("watch test {flags}")));
        let first = start(&watch);
        project.save("kernels/k.zig", kernel(1) + "test { return error.Edited; }");
        watch.until("Edited");
        assert!(!is_running(&first));

        let second = start(&watch);
        watch.signal("KILL");
        wait_until("the test has ended", || !is_running(&second));
    }
}

#[test]
fn a_new_file_with_capitals_in_its_extension_gets_a_message() {
    let project = Project::package("watch-capitals");
    let watch = Watch::start(&mut project.tool("watch check"));
    watch.until("Checked in");
    project.save("kernels/new.ZIG", kernel(1));
    watch.until("new.ZIG has capitals in its extension");
}

#[test]
fn build_and_test_are_run_again() {
    let project = Project::package("watch-verbs");
    let watch = Watch::start(&mut project.tool("watch"));
    watch.until("Built in");
    // Older than the last build, as when a backup is put back.
    File::open(project.write("../old", kernel(5)))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    project.rename("../old", "kernels/k.zig");
    assert_eq!(watch.until("Built in").lines().filter(|line| !line.contains("warning")).count(), 1);
    project
        .command(project.target().join("debug/watch-verbs").as_str(), "")
        .succeeds()
        .says(&["answer 5 "]);
    drop(watch);

    let watch = Watch::start(&mut project.tool("watch test is_42"));
    assert!(watch.until("Failed in").contains("1 failed"));
    project.save("kernels/k.zig", kernel(42));
    assert!(watch.until("Tested in").contains("1 passed"));
}

#[test]
fn flags_before_the_verb_are_refused() {
    let project = Project::package("watch");
    project.tool("watch --release run").exits(2).says(&["`cargo zigkernel watch run --release`"]);
    project
        .tool("watch -p nope check")
        .exits(2)
        .says(&["`--package=nope` must come after `check`"]);
    Watch::start(&mut project.tool("watch --poll --offline check")).until("Checked in");
}

#[test]
fn run_builds_only_its_binary_and_follows_path_dependencies_all_the_way() {
    let project = Project::empty();
    project.add_plain_library(".", "watch-far", "far-b = { path = '../b' }");
    project.write(
        "Cargo.toml",
        project.read("Cargo.toml").replace("[dep", "default-run = 'watch-far'\n[dep"),
    );
    project.write("src/main.rs", "fn main() { println!(\"n is {}\", far_b::N) }");
    project.write("src/bin/other.rs", "broken");
    project.add_plain_library("../b", "far-b", "far-c = { path = '../c' }");
    project.write("../b/src/lib.rs", "pub use far_c::N;");
    project.add_plain_library("../c", "far-c", "");
    project.write("../c/src/lib.rs", "pub const N: u32 = 1;");
    let watch = Watch::start(&mut project.tool("watch run"));
    watch.until("n is 1");
    project.save("../c/src/lib.rs", "pub const N: u32 = 2;");
    watch.until("n is 2");
}

#[test]
fn a_build_that_restarts_itself_is_pointed_out() {
    let project = Project::package("watch").with_own_cache();
    let zig = project.logging_zig("echo \"// $$\" >> work/kernels/k.zig");
    let watch = Watch::start(project.tool("watch check").env("ZIGKERNEL_ZIG", zig));
    let output = watch.until("kernels/k.zig has caused 5 restarts in a row");
    assert!(output.contains("Restarting the build after a change to kernels/k.zig"), "{output}");
}

#[test]
fn so_is_a_program_that_does() {
    let project = Project::empty();
    project.add_plain_library(".", "watch-itself", "");
    let main = "fn main() { _ = std::fs::write(\"src/id.rs\", std::process::id().to_string()) }";
    project.write("src/main.rs", main);
    // Its own, so that waiting for another test's Cargo does not delay the program.
    let target = project.root.join("target");
    Watch::start(project.tool("watch run").env("CARGO_TARGET_DIR", target))
        .until("src/id.rs has caused 5 restarts");
}

#[test]
fn the_imports_of_an_optional_dependency_are_watched_though_it_is_broken() {
    let project = Project::empty();
    project.add_plain_library(".", "watch-optional", "gpu = { path = '../gpu', optional = true }");
    project.lock_as_the_repository();
    project.add_package("../gpu", "gpu");
    project.write("../gpu/src/lib.rs", "");
    project.write("../gpu/kernels/k.zig", kernel("@import(\"../../n.zig\").n"));
    project.write("../n.zig", "pub const n = broken;");
    let watch = Watch::start(&mut project.tool("watch"));
    watch.until("Built in");
    project.save("../n.zig", "pub const n = 1;");
    assert!(watch.until("Built in").ends_with("/n.zig\n"));
}
