//! `new`, `init` and `doctor`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Expect, Project, TOOL, kernel, repository, zig};

#[test]
#[ignore = "slow: it builds the emulator again, optimised"]
fn a_new_package_builds_runs_and_tests_at_once() {
    let project = Project::empty();
    project.tool("new app --name fresh-app").succeeds();
    fs::copy(repository().join("Cargo.lock"), project.root.join("app/Cargo.lock")).unwrap();
    let inside = |mut command: Command| command.current_dir(project.root.join("app")).succeeds();

    inside(project.tool("run"))
        .says(&["[12.0, 24.0, 36.0] on zigkernel emulator"])
        .does_not_say("warning: profile");
    inside(project.tool("test")).says(&["1 passed"]);
    inside(project.cargo("clippy --all-targets -- -D warnings"));
    inside(project.cargo("fmt --check"));
    inside(project.tool("doctor")).says(&["ok Zig: 0.17.1", "ok package fresh-app: 1 kernel file"]);

    project.tool("new app").fails_saying(&["already exists", "cargo zigkernel init"]);
    project.tool("new 1st").fails_saying(&["invalid character"]);
    project.tool("new other --source nowhere").fails_saying(&["the zigkernel crates are not in"]);
    assert!(!project.root.join("other").exists());
}

/// ZLS reads the module graph that `zig build` makes, so this has Zig resolve the imports by it.
#[test]
#[ignore = "slow: Zig compiles its own build system"]
fn build_zig_gives_an_editor_every_import() {
    let project = Project::empty();
    project.tool("init --name editor").succeeds();
    project.append(
        "Cargo.toml",
        "[package.metadata.zigkernel]\nmodules.util = 'util.zig'\noptions.n = 3\n",
    );
    project.write("util.zig", "pub const n = @import(\"zcuda_kernel\").warpSize;");
    let path = format!(
        "{}:{}",
        Path::new(TOOL).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    // Zig first compiles its own build system: unoptimised here, and kept between runs.
    let zig_cache = project.target().join("zig-cache");
    let analyse = |value: &str| {
        project.write("kernels/deep/k.zig", kernel(value));
        let mut command = project.command(zig().as_str(), "build kernels");
        command
            .env("PATH", &path)
            .env("ZIG_GLOBAL_CACHE_DIR", &zig_cache)
            .env("ZIG_DEBUG_CMD", "1");
        command
    };
    analyse("@import(\"util\").n + @import(\"build_options\").n").succeeds();
    analyse("@import(\"zcuda_kernel\").warpSise").exits(1).says(&["no member named 'warpSise'"]);
}

#[test]
fn the_dependency_is_on_where_the_tool_came_from() {
    let project = Project::empty();
    fs::create_dir(project.root.join("bin")).unwrap();
    project.command("cp", "-t bin").arg(TOOL).succeeds();
    let git = "git = \"file:///srv/zigkernel\"";
    for (name, installed_from, flags, expected) in [
        ("a", "path+file:///x", "", format!("path = \"{}/host/runtime\"", repository())),
        (
            "b",
            "git+file:///srv/zigkernel?branch=next#0123abc",
            "",
            format!("{git}, rev = \"0123abc\""),
        ),
        ("c", "path+file:///x", "--source file:///srv/zigkernel", format!("{git}, features")),
        ("d", "", "--source file:///srv/zigkernel?branch=dev", format!("{git}, branch = \"dev\"")),
        ("e", "", "--source file:///srv/zigkernel?tag=v1", format!("{git}, tag = \"v1\"")),
        ("f", "", "--source file:///srv/zigkernel?rev=0123", format!("{git}, rev = \"0123\"")),
        // Only written down; `new` fetches nothing.
        (
            "g",
            "",
            "--source git@host.invalid:a/b.git",
            "git = \"ssh://git@host.invalid/a/b.git\"".into(),
        ),
    ] {
        let entry = format!("cargo-zigkernel {} ({installed_from})", env!("CARGO_PKG_VERSION"));
        project.write(".crates.toml", format!("[v1]\n\"{entry}\" = [\"cargo-zigkernel\"]\n"));
        project
            .command("bin/cargo-zigkernel", &format!("new {name} --vcs none {flags}"))
            .succeeds();
        let manifest = project.read(&format!("{name}/Cargo.toml"));
        assert!(manifest.contains(&format!("zigkernel = {{ {expected}")), "{manifest}");
    }
}

#[test]
fn init_only_adds() {
    let project = Project::empty();
    let manifest = "\u{feff}# Mine.\r\n[package]\r\nname    = 'old-lib'   # aligned\r\nversion = '0.1.0'\r\nedition = '2021'\r\n\r\n[dependencies]\r\n# None yet.\r\n";
    project.write("Cargo.toml", manifest);
    project.write("src/lib.rs", "// Mine.");
    project.write("build.rs", "fn main() {}");
    project.write("build.zig", "// Mine.");
    let before = Project::files_in(&project.root);

    project.tool("init").succeeds().says(&[
        "Updated Cargo.toml",
        "build.rs was left as it is; call",
        "build.zig was left",
    ]);
    let after = Project::files_in(&project.root);
    assert!(before.iter().all(|(path, old)| path.ends_with("Cargo.toml") || after[path] == *old));
    let new_manifest = project.read("Cargo.toml");
    let mut new_lines = new_manifest.split_inclusive('\n');
    assert!(
        manifest.split_inclusive('\n').all(|old| new_lines.any(|new| new == old)),
        "{new_manifest}"
    );
    assert_eq!(new_manifest.matches('\n').count(), new_manifest.matches("\r\n").count());
    assert!(
        new_manifest.find("emulator") > new_manifest.find("[dev-dependencies]"),
        "{new_manifest}"
    );

    project.tool("init").succeeds();
    assert_eq!(Project::files_in(&project.root), after);
    project
        .tool("doctor")
        .fails_saying(&["problem package old-lib", "call `zigkernel_build::build()`"]);
    project.write("build.rs", "fn main() { zigkernel_build::build(); }");
    project.lock_as_the_repository();
    // As in the other tests, whose emulator is then not built again.
    let unoptimised = "--config profile.dev.package.zigkernel-emulator.opt-level=0";
    project.tool(&format!("test {unoptimised}")).succeeds().says(&["1 passed"]);
}

#[test]
fn in_a_workspace_the_profile_goes_to_the_root() {
    let project = Project::empty();
    project.write("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = []\n");
    project.tool("new member").succeeds().says(&["Updated Cargo.toml"]);
    assert!(project.read("Cargo.toml").contains("[profile.dev.package.zigkernel-emulator]"));
    assert!(!project.read("member/Cargo.toml").contains("profile"));
    project.tool("check").succeeds();
    project.tool("init").fails_saying(&["a workspace, but no package"]);
}

#[test]
fn a_profile_of_the_users_gains_only_the_emulators_settings() {
    let manifest_after_init = |profile: &str| {
        let project = Project::empty();
        let package = "[package]\nname = 'mine'\nedition = '2024'\n";
        project.write("Cargo.toml", format!("{package}{profile}"));
        project.write("src/main.rs", "fn main() {}");
        project.tool("init").succeeds();
        project.read("Cargo.toml")
    };
    let (fresh, own) =
        (manifest_after_init(""), manifest_after_init("[profile.dev]\nopt-level = 2\n"));
    for shared in ["lto = \"off\"", "[profile.dev.package.\"*\"]"] {
        assert!(fresh.contains(shared) && !own.contains(shared), "{fresh}\n{own}");
    }
    assert!(own.contains("[profile.dev.package.zigkernel-emulator]"), "{own}");

    // Cargo refuses two tables for one package.
    let versioned = manifest_after_init("[profile.dev.package.'zigkernel-emulator@0.1.0']\n");
    assert_eq!(versioned.matches("zigkernel-emulator").count(), 1, "{versioned}");
    assert!(versioned.contains("opt-level = 3"), "{versioned}");
}

#[test]
fn doctor_says_what_to_do_and_does_none_of_it() {
    let project = Project::empty().with_own_cache();
    project.script("bin/nvidia-smi", "echo 'Mock GPU, 9.0, 580.1'");
    let mut doctor = project.tool("doctor");
    doctor.env_remove("ZIGKERNEL_ZIG").env("PATH", project.root.join("bin"));
    doctor.fails_saying(&[
        "problem Zig",
        "cargo zigkernel setup`",
        "Mock GPU",
        "setup --nvidia",
        "a C compiler",
        "zigkernel new NAME",
    ]);
    assert!(!project.cache.join("tools").exists());
}

#[test]
fn what_could_not_work_is_refused_before_anything_is_written() {
    let project = Project::empty();
    project.tool("new zigkernel").fails_saying(&["the package name `zigkernel`", "--name"]);
    project.tool("new app --name zigkernel-build").fails_saying(&["the package name"]);
    project.tool("new app --source file:///srv/z?brunch=a").fails_saying(&["`?branch=NAME`"]);
    assert!(Project::files_in(&project.root).is_empty());

    project.add_plain_library(".", "no-script", "");
    project.write("Cargo.toml", project.read("Cargo.toml").replace("[dep", "build = false\n[dep"));
    let before = Project::files_in(&project.root);
    project.tool("init").fails_saying(&["`build = false` in", "remove that line"]);
    assert_eq!(Project::files_in(&project.root), before);
}

#[test]
fn init_says_what_it_leaves_out() {
    let project = Project::empty();
    let dependency = format!("zigkernel = {{ path = '{}/host/runtime' }}", repository());
    project.add_plain_library(".", "half-done", &dependency);
    project.write("tests/kernels.rs", "// Mine.");
    project.write(".gitignore", "/target");
    project.tool("init").succeeds().says(&[
        "lacks the `emulator` feature",
        "tests/kernels.rs was left as it is",
        "Updated .gitignore",
    ]);
    project.tool("init").succeeds();
    assert_eq!(project.read(".gitignore"), "/target\n/.zig-cache\n");
    assert_eq!(project.read("tests/kernels.rs"), "// Mine.");
}
