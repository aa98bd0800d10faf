//! Never stale, and never rebuilt for nothing.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use crate::support::{Expect, MAIN, Project, Ran, TOOL, is_running, kernel, wait_until, zig};

/// The stems of the kernel files that a command compiled, in order of name.
fn compiled(ran: Ran) -> String {
    let names = ran
        .stderr
        .lines()
        .filter_map(|line| line.trim().strip_prefix("Compiling kernels/")?.strip_suffix(".zig"));
    let mut names: Vec<_> = names.collect();
    names.sort();
    names.join(" ")
}

#[test]
fn an_edit_rebuilds_exactly_the_modules_that_it_reaches() {
    let project = Project::package("cache").with_own_cache();
    let manifest = project.read("Cargo.toml");
    let configure = |settings: &str| {
        project.write(
            "Cargo.toml",
            format!("{manifest}modules = {{ util = '../util/root.zig' }}\n{settings}"),
        )
    };
    configure("options = { n = 1 }");
    project.write("../util/root.zig", "pub const n = @import(\"inner.zig\").n;");
    project.write("../util/inner.zig", "pub const n = 1;");
    project.write("../outside.zig", "pub const n = 1;");
    project.write("kernels/lib/near.zig", "pub const n = @import(\"../../../outside.zig\").n;");
    project.write("data/1.bin", "a");
    project.write("data/2.bin", "a");
    project.write("kernels/a.zig", kernel("@import(\"lib/near.zig\").n"));
    project.write(
        "kernels/b.zig",
        kernel("@import(\"lib/near.zig\").n + @embedFile(\"../data/1.bin\")[0]"),
    );
    project.write("kernels/c.zig", kernel("@embedFile(\"../data/\" ++ \"2.bin\")[0]"));
    project.write("kernels/d.zig", kernel("@import(\"util\").n"));
    project.write("kernels/e.zig", kernel("@import(\"build_options\").n"));
    let check = || compiled(project.tool("check").succeeds());
    assert_eq!(check(), "a b c d e k");
    assert_eq!(check(), "");

    for (file, expected) in [
        ("kernels/k.zig", "k"),
        ("kernels/lib/near.zig", "a b"),
        ("../outside.zig", "a b"),
        ("data/1.bin", "b"),
        ("data/2.bin", "c"),
        ("../util/inner.zig", "d"),
        ("src/main.rs", ""),
        ("kernels/unused.zig", ""),
    ] {
        project.append(file, "\n");
        assert_eq!(check(), expected, "after an edit to {file}");
    }
    project.write("data/2.bin", "z");
    project.tool("ptx kernels/c.zig").succeeds().says(&[", 122;"]);

    for (settings, expected) in [
        ("options = { n = 2 }", "e"),
        (
            "options = { n = 2 }\nfiles = { 'a.zig' = { float = 'ieee' }, 'b.zig' = { optimize = 'small' } }",
            "a b",
        ),
        ("options = { n = 2 }\narch = ['sm_80']", "a b c d e k"),
        ("options = { n = 1 }", ""),
    ] {
        configure(settings);
        assert_eq!(check(), expected, "with {settings}");
    }

    let other_zig = project.script(
        "../other-zig",
        &format!("[ $1 = version ] && exec echo 0.17.9\nexec '{}' \"$@\"", zig()),
    );
    assert_eq!(
        compiled(project.tool("check").env("ZIGKERNEL_ZIG", other_zig).succeeds()),
        "a b c d e k"
    );
}

#[test]
#[ignore = "slow: it builds the dependencies again, for clippy and another profile"]
fn the_cli_build_scripts_and_profiles_share_one_compile() {
    let project = Project::package("shared-cache").with_own_cache();
    project.append("Cargo.toml", "[profile.other]\ninherits = 'dev'\n");
    let zig = project.logging_zig(":");
    let run = |mut command: Command| command.env("ZIGKERNEL_ZIG", &zig).succeeds();
    run(project.tool("build"));
    // LLVM reads, optimises and emits. The runs start side by side, so they log in any order.
    let mut runs = project.take_log();
    runs.sort();
    assert_eq!(runs, ["build-obj", "clang", "clang", "clang", "env", "version"]);
    let sources = Project::files_in(&project.root);
    assert_eq!(sources.len(), 5, "{:?}", sources.keys());

    for command in [
        project.tool("build -v"),
        project.cargo("build -v"),
        project.tool("check"),
        project.tool("build -v"),
    ] {
        run(command).does_not_say("Compiling").does_not_say("Dirty");
    }
    run(project.cargo("build -v")).says(&["Fresh shared-cache"]);
    run(project.cargo("clippy"));
    run(project.cargo("run --profile other")).says(&["answer 42"]);
    assert_eq!(project.take_log(), [""; 0]);
    assert_eq!(Project::files_in(&project.root), sources);

    // Plain Cargo fills the cache too, and the CLI then finds nothing to do.
    project.write("kernels/k.zig", kernel(1));
    run(project.cargo("run")).says(&["answer 1 "]);
    run(project.tool("run")).does_not_say("Compiling");
}

#[test]
#[ignore = "slow: Cargo builds a package for each kind of input"]
fn cargo_notices_every_kind_of_input() {
    let project = Project::package("inputs");
    let value = "@import(\"../../outside.zig\").n + @embedFile(\"../\" ++ \"byte\")[0] + @import(\"build_options\").n";
    project.write("kernels/k.zig", kernel(value));
    project.write("../outside.zig", "pub const n: u32 = 1000;");
    project.write("byte", [1]);
    project.append("Cargo.toml", "options.n = 10");
    project.cargo("run").succeeds().says(&["answer 1011"]);

    project.write("../outside.zig", "pub const n: u32 = 2000;");
    project.cargo("run").succeeds().says(&["answer 2011"]);
    project.write("byte", [2]);
    project.cargo("run").succeeds().says(&["answer 2012"]);
    project.append("Cargo.toml", "0");
    project.cargo("run").succeeds().says(&["answer 2102"]);
    project.cargo("run").env("ZIGKERNEL_ARCH", "sm_120").exits(101).says(&["built for sm_120"]);
    project.cargo("run").succeeds();

    // Cargo alone would miss this one.
    let older = project.write("../outside.zig", "pub const n: u32 = 3000;");
    File::open(older)
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1))
        .unwrap();
    project.tool("run").succeeds().says(&["answer 3102"]);
}

#[test]
#[ignore = "slow: it compiles five files with a cold cache, four times"]
fn files_compile_in_parallel_within_the_job_limit() {
    let project = Project::package("jobs").with_own_cache();
    // Each compile notes how many are under way. With `meet`, the first waits for a second.
    let zig = project.logging_zig(
        "mkdir -p running; touch running/$$; ls running | wc -l >> counts
         while [ -e meet ] && [ $(wc -l < counts) -lt 2 ]; do sleep 0.01; done; sleep 0.05; rm running/$$",
    );
    let most_at_once = |mut command: Command, round: u32| {
        ["a", "b", "c", "d"]
            .iter()
            .for_each(|name| _ = project.write(&format!("kernels/{name}.zig"), kernel(round)));
        project.write("../counts", "");
        command.env("ZIGKERNEL_ZIG", &zig).succeeds();
        project.read("../counts").lines().map(|count| count.trim().parse::<u32>().unwrap()).max()
    };
    assert_eq!(most_at_once(project.tool("check -j1"), 1), Some(1));
    assert_eq!(most_at_once(project.cargo("build -j1"), 2), Some(1));
    project.write("../meet", "");
    assert_eq!(most_at_once(project.tool("check -j2"), 3), Some(2));
    assert_eq!(most_at_once(project.cargo("build -j2"), 4), Some(2));
}

#[test]
#[ignore = "slow: it compiles many files with a cold cache"]
fn many_jobs_get_by_with_the_256_open_files_that_macos_allows() {
    let project = Project::package("open-files").with_own_cache();
    (0..40).for_each(|index| _ = project.write(&format!("kernels/k{index}.zig"), kernel(index)));
    let limited = format!("ulimit -n 256; exec '{TOOL}' zigkernel check -j40");
    project
        .command("sh", "-c")
        .arg(limited)
        .env("ZIGKERNEL_ZIG", project.logging_zig("sleep 1"))
        .succeeds();
}

#[test]
fn whatever_is_damaged_the_build_is_right() {
    let project = Project::empty().with_own_cache();
    project.write("k.zig", kernel("@import(\"zcuda_kernel\").warpSize + 1000"));
    let right = project.tool("ptx k.zig").succeeds().says(&["1032"]).stdout;

    type Damage = fn(&[u8]) -> Vec<u8>;
    let damages: [Damage; 4] = [
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| String::from_utf8_lossy(bytes).replace("32", "33").into_bytes(),
        |bytes| vec![0xff; bytes.len()],
    ];
    for damage in damages {
        for (path, bytes) in ["entries", "modules"]
            .iter()
            .flat_map(|folder| Project::files_in(&project.cache.join(folder)))
        {
            fs::write(path, damage(&bytes)).unwrap();
        }
        assert_eq!(project.tool("ptx k.zig").succeeds().says(&["Compiling"]).stdout, right);
        project.tool("ptx k.zig").succeeds().does_not_say("Compiling");
    }
}

#[test]
fn builds_that_race_or_are_killed_end_right() {
    let project = Project::empty().with_own_cache();
    project.write("k.zig", kernel(123_456));
    let zig = project.logging_zig("echo $$ >> ids; while [ -e hold ]; do sleep 0.01; done");
    let hold = project.write("../hold", "");
    let start = || {
        project
            .tool("ptx -q k.zig")
            .env("ZIGKERNEL_ZIG", &zig)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let [mut killed, racers @ ..] = [(); 4].map(|()| start());
    wait_until("all compile", || project.read("../ids").lines().count() == 4);
    killed.kill().unwrap();
    killed.wait().unwrap();
    fs::remove_file(hold).unwrap();
    for racer in racers.into_iter().chain([start()]) {
        let output = racer.wait_with_output().unwrap();
        assert!(
            output.status.success() && String::from_utf8(output.stdout).unwrap().contains("123456")
        );
    }

    let scratch =
        || Vec::from_iter(project.cache.join("scratch").read_dir_utf8().unwrap().flatten());
    let [left] = &scratch()[..] else { panic!("{:?}", scratch()) };
    wait_until("the orphan is done", || !project.read("../ids").lines().any(is_running));
    File::open(left.path())
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(7200))
        .unwrap();
    project.write("k.zig", kernel(1));
    project.tool("ptx k.zig").succeeds();
    assert!(scratch().is_empty());
}

#[test]
fn an_edit_during_a_compile_is_not_stored_as_its_source() {
    let project = Project::empty().with_own_cache();
    project.write("k.zig", kernel(111_111));
    let zig = project.logging_zig("sed -i s/111111/222222/ work/k.zig");
    let ptx = || project.tool("ptx k.zig").env("ZIGKERNEL_ZIG", &zig).succeeds();
    ptx().says(&["111111"]);
    ptx().says(&["222222"]);
    project.write("k.zig", kernel(111_111));
    ptx().says(&["111111"]).does_not_say("Compiling");
}

#[test]
fn the_least_recently_used_entries_make_room() {
    let project = Project::empty().with_own_cache();
    let ptx = |value: u32| {
        project.write("k.zig", kernel(value));
        project.tool("ptx k.zig").env("ZIGKERNEL_CACHE_MB", "0.003").succeeds()
    };
    let entries = || Project::files_in(&project.cache.join("entries"));
    for value in 1..8 {
        ptx(value).says(&["Compiling"]);
        assert!(entries().values().map(Vec::len).sum::<usize>() <= 3145);
        // Two hours pass, and the first version is used again.
        for path in entries().keys() {
            let earlier = path.metadata().unwrap().modified().unwrap() - Duration::from_secs(7200);
            File::open(path).unwrap().set_modified(earlier).unwrap();
        }
        ptx(1).does_not_say("Compiling");
    }
    ptx(2).says(&["Compiling"]);
    project
        .tool("ptx k.zig")
        .env("ZIGKERNEL_CACHE_MB", "lots")
        .fails_saying(&["ZIGKERNEL_CACHE_MB is `lots`"]);
}

#[test]
fn a_build_script_falls_back_from_a_cache_that_it_cannot_write_but_not_from_a_bad_choice() {
    let project = Project::package("no-cache");
    project
        .cargo("build")
        .env("ZIGKERNEL_CACHE", "relative")
        .exits(101)
        .says(&["`relative` is a relative path"]);
    project.write("../home/zigkernel/scratch", "not a folder");
    let mut cargo = project.cargo("run");
    cargo.env_remove("ZIGKERNEL_CACHE").env("XDG_CACHE_HOME", project.root.with_file_name("home"));
    cargo.succeeds().says(&["answer 42"]);
}

#[test]
#[ignore = "slow: Cargo builds several packages, several times"]
fn path_dependencies_are_never_stale_however_they_are_reached() {
    let project = Project::package("reach");
    project.append("Cargo.toml", "[dependencies.reach-b]\npath = '../b'\noptional = true");
    project.write("src/main.rs", "fn main() { #[cfg(feature = \"reach-b\")] reach_b::main(); }");
    project.add_plain_library("../b", "reach-b", "reach-c = { path = '../c' }");
    project.write("../b/src/lib.rs", "pub use reach_c::main;");
    project.add_package("../c", "reach-c");
    fs::remove_file(project.root.join("../c/src/main.rs")).unwrap();
    project.write("../c/src/lib.rs", MAIN.replace("fn main", "pub fn main"));
    project.write("../c/kernels/k.zig", kernel("@import(\"../../n.zig\").n"));
    let put_back = |value: &str| {
        let older = project.write("../n.zig", format!("pub const n = {value};"));
        File::open(older)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1))
            .unwrap();
    };
    put_back("1");
    // It does not look at optional dependencies, so it must not vouch for them.
    project.tool("check").succeeds();
    project.tool("run -F reach-b").succeeds().says(&["answer 1 "]);
    put_back("22");
    project.tool("run -F reach-b").succeeds().says(&["answer 22 "]);

    put_back("broken");
    project.tool("run").succeeds().does_not_say("undeclared identifier");
    project.tool("run -F reach-b").exits(101).says(&["undeclared identifier"]);
    project.write("Cargo.toml", project.read("Cargo.toml").replace("optional = true", ""));
    project.tool("check").fails_saying(&["n.zig:1:15: error"]);
}

#[test]
fn zig_runs_twice_only_for_the_uncommon_parts_of_std() {
    let project = Project::empty().with_own_cache();
    let zig = project.logging_zig(":");
    // The second is the check value of CRC-32.
    for (value, expected, runs) in [
        ("math.log2_int(u32, 1 << 29) + 100_000 * @as(u32, 7)", "700029", 1),
        ("hash.Crc32.hash(\"123456789\") % 1_000_000", "780262", 2),
    ] {
        project.write("k.zig", kernel(format!("comptime @import(\"std\").{value}")));
        project.tool("ptx k.zig").env("ZIGKERNEL_ZIG", &zig).succeeds().says(&[expected]);
        assert_eq!(project.take_log().iter().filter(|word| *word == "build-obj").count(), runs);
    }
}

#[test]
fn damage_to_zigs_own_cache_is_not_taken_for_an_empty_file() {
    let project = Project::empty().with_own_cache();
    project.write("k.zig", kernel(1));
    project.tool("ptx k.zig").succeeds();

    // With their headers whole, Zig takes these for files that declare nothing.
    for (path, mut bytes) in Project::files_in(&project.cache.join("zig/z")) {
        bytes.iter_mut().skip(60).take(3000).for_each(|byte| *byte = 0);
        fs::write(path, bytes).unwrap();
    }
    project.write("k.zig", kernel(4242));
    project.tool("ptx k.zig").succeeds().says(&[".entry answer", "4242"]);
}
