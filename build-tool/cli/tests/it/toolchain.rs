//! Finding Zig and installing it. Scripts stand in for Python, so nothing here is downloaded.

use std::fs;
use std::process::{Command, Stdio};

use crate::support::{Expect, Project, kernel, wait_until, zig};

/// A machine whose PATH is the project's `bin`.
struct Machine(Project);

impl Machine {
    fn new() -> Self {
        let project = Project::empty().with_own_cache();
        project.write("k.zig", kernel(1));
        Self(project)
    }

    fn tool(&self, line: &str) -> Command {
        let mut command = self.0.tool(line);
        command
            .env_remove("ZIGKERNEL_ZIG")
            .env_remove("CARGO_NET_OFFLINE")
            .env("PATH", self.0.root.join("bin"));
        command
    }

    /// A working Zig that claims to be `version`.
    fn add_zig(&self, path: &str, version: &str) -> String {
        self.0
            .script(
                path,
                &format!("[ \"$1\" = version ] && exec echo {version}\nexec '{}' \"$@\"", zig()),
            )
            .into()
    }

    /// An installer that logs its start, waits while the file `hold` is there, and unpacks a Zig.
    fn add_installer(&self, name: &str) {
        let (root, zig) = (&self.0.root, self.add_zig("wheel/zig", "0.17.1"));
        self.0.script(
            &format!("bin/{name}"),
            &format!(
                "case \"$*\" in *--version) exit 0 ;; *install*--require-hashes*) ;; *) exit 1 ;; esac
                 mkdir -p unpacked/ziglang && echo {name} >> '{root}/installs' && echo Downloading ziglang
                 while [ -e '{root}/hold' ]; do sleep 0.02; done
                 cp '{zig}' unpacked/ziglang/zig"
            ),
        );
    }

    fn installs(&self) -> usize {
        self.0.read("installs").lines().count()
    }
}

#[test]
fn the_search_goes_in_order() {
    let machine = Machine::new();
    // Each use is of a new source, or the cache would answer.
    let uses = |zig: &str, command: &mut Command| {
        machine.0.append("k.zig", "\n");
        command.succeeds().says(&[&format!("{zig}' build-obj")]);
    };

    let in_python = machine.add_zig("site/ziglang/zig", "0.17.0");
    machine.0.script("bin/python3", &format!("echo '{}/site/ziglang/__init__.py'", machine.0.root));
    machine.add_zig("bin/zig", "0.16.0");
    uses(&in_python, &mut machine.tool("ptx -v k.zig"));

    let on_path = machine.add_zig("bin/zig", "0.17.12");
    uses(&on_path, &mut machine.tool("ptx -v k.zig"));

    machine.add_installer("python3");
    let own = machine.tool("setup").succeeds().stdout;
    uses(own.trim(), &mut machine.tool("ptx -v k.zig"));

    uses(&in_python, machine.tool("ptx -v k.zig").env("ZIGKERNEL_ZIG", &in_python));
}

#[test]
fn a_bad_choice_is_an_error_though_a_good_zig_is_there() {
    let machine = Machine::new();
    machine.add_zig("bin/zig", "0.17.1");
    for version in ["0.16.0", "0.170.0", "0.17.0-dev.9+abc"] {
        let other = machine.add_zig(&format!("{version}/zig"), version);
        machine
            .tool("ptx k.zig")
            .env("ZIGKERNEL_ZIG", other)
            .fails_saying(&[&format!("is Zig {version}, and only 0.17")]);
    }
    machine
        .tool("ptx k.zig")
        .env("ZIGKERNEL_ZIG", "/nowhere")
        .fails_saying(&["ZIGKERNEL_ZIG is `/nowhere`"]);
    machine.tool("ptx k.zig").env("ZIGKERNEL_ZIG", "/bin/false").fails_saying(&["gave no version"]);
}

#[test]
fn the_cli_installs_with_pip_or_uv_but_never_offline() {
    for installer in ["python3", "uv"] {
        let machine = Machine::new();
        machine.tool("ptx k.zig").fails_saying(&["neither pip nor uv"]);
        machine.add_installer(installer);
        machine.tool("ptx k.zig --offline").fails_saying(&[
            "ZIGKERNEL_ZIG: not set",
            "`zig` on PATH: not found",
            "offline",
        ]);
        machine.tool("setup --frozen").fails_saying(&["while offline"]);
        machine.tool("setup").env("CARGO_NET_OFFLINE", "true").fails_saying(&["while offline"]);
        assert_eq!(machine.installs(), 0);

        machine.tool("ptx k.zig").succeeds().says(&[
            "Installing Zig 0.17.1",
            "Downloading ziglang",
            ".entry answer",
        ]);
        machine.tool("setup --offline").succeeds();
        assert_eq!(machine.installs(), 1);
    }
}

#[test]
fn of_two_racing_builds_one_installs() {
    let machine = Machine::new();
    machine.add_installer("python3");
    let hold = machine.0.write("hold", "");
    let mut first = machine.tool("setup -q").stdout(Stdio::null()).spawn().unwrap();
    wait_until("the first installs", || machine.installs() == 1);

    let log = fs::File::create(machine.0.root.join("log")).unwrap();
    let mut second = machine.tool("ptx k.zig").stdout(Stdio::null()).stderr(log).spawn().unwrap();
    wait_until("the second waits", || machine.0.read("log").contains("waiting for another build"));
    fs::remove_file(hold).unwrap();
    assert!(first.wait().unwrap().success() && second.wait().unwrap().success());
    assert_eq!(machine.installs(), 1);
}

#[test]
fn a_killed_install_counts_for_nothing_and_is_cleared_away() {
    let machine = Machine::new();
    machine.add_installer("python3");
    let hold = machine.0.write("hold", "");
    let mut killed = machine.tool("setup -q").spawn().unwrap();
    wait_until("it installs", || machine.installs() == 1);
    killed.kill().unwrap();
    killed.wait().unwrap();
    machine.tool("ptx k.zig --offline").fails_saying(&["not installed"]);

    // The killed build's installer is still running.
    let mut next = machine.tool("ptx -q k.zig").stdout(Stdio::null()).spawn().unwrap();
    wait_until("the next installs", || machine.installs() == 2);
    fs::remove_file(hold).unwrap();
    assert!(next.wait().unwrap().success());
    let left = machine.0.cache.join("tools").read_dir_utf8().unwrap().flatten();
    assert_eq!(left.filter(|entry| entry.file_name().contains("partial")).count(), 0);
}

#[test]
#[ignore = "slow: it runs a real installer"]
fn the_real_pip_refuses_a_wheel_with_another_hash() {
    let project = Project::empty().with_own_cache();
    project.write("forged/ziglang/zig", "#!/bin/sh\n");
    project.write(
        "forged/ziglang-0.17.1.dist-info/METADATA",
        "Metadata-Version: 2.1\nName: ziglang\nVersion: 0.17.1\n",
    );
    project.write(
        "forged/ziglang-0.17.1.dist-info/WHEEL",
        "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    );
    project.write("forged/ziglang-0.17.1.dist-info/RECORD", "");
    let pack = "-m zipfile -c ziglang-0.17.1-py3-none-any.whl forged/ziglang forged/ziglang-0.17.1.dist-info";
    project.command("python3", pack).succeeds();

    let mut setup = project.tool("setup");
    setup
        .env("PIP_NO_INDEX", "1")
        .env("PIP_FIND_LINKS", format!("file://{}", project.root).replace(' ', "%20"));
    setup.fails_saying(&["cannot install Zig 0.17.1", "DO NOT MATCH THE HASHES"]);
    assert!(!project.cache.join("tools/zig-0.17.1").exists());
}

#[test]
fn a_build_script_downloads_only_when_told_to() {
    let machine = Machine(Project::package("script-installs").with_own_cache());
    machine.add_installer("python3");
    machine.add_zig("bin/zig", "0.15.2");
    // Cargo needs its own tools; ours come first, and hide the machine's.
    machine.0.script("bin/python", "exit 1");
    let path = format!("{}/bin:{}", machine.0.root, std::env::var("PATH").unwrap());
    let cargo = || {
        let mut command = machine.0.cargo("run");
        command.env_remove("ZIGKERNEL_ZIG").env_remove("CARGO_NET_OFFLINE").env("PATH", &path);
        command
    };
    if std::env::split_paths(&path).skip(1).any(|folder| folder.join("zig").exists()) {
        return eprintln!("skipped: this machine has a `zig` on PATH");
    }

    let places = [
        "ZIGKERNEL_ZIG: not set",
        "not installed",
        "is Zig 0.15.2",
        "Python's `ziglang`: not found",
    ];
    cargo().exits(101).says(&places).says(&["cargo zigkernel setup", "ZIGKERNEL_INSTALL=1"]);
    assert_eq!(machine.installs(), 0);
    cargo().env("ZIGKERNEL_INSTALL", "1").succeeds().says(&["installed Zig 0.17.1", "answer 42"]);
}

#[test]
fn stray_variables_of_zig_change_nothing() {
    let ptx = |has_variables: bool| {
        let project = Project::empty().with_own_cache();
        project.write("lib/std/std.zig", "comptime { @compileError(\"another library\"); }");
        // Zig gets all of `std` only for an uncommon part of it.
        project.write("k.zig", kernel("@import(\"std\").hash.Crc32.hash(\"a\")"));
        let variables = ["ZIG_LIB_DIR", "ZIG_LIBC", "ZIG_IS_DETECTING_LIBC_PATHS"]
            .map(|name| (name, project.root.join("lib")));
        project
            .tool("ptx k.zig")
            .envs(variables.into_iter().filter(|_| has_variables))
            .succeeds()
            .stdout
    };
    assert_eq!(ptx(true), ptx(false));
}
