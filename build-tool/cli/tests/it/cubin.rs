//! `cubin = true`. A mock stands in for the driver, so no machine code runs here.

use std::process::Command;

use crate::support::{Expect, Project, ptxas};
use crate::vendor::without_zig;

fn package(name: &str) -> Project {
    let project = Project::package(name);
    project.append("Cargo.toml", "arch = ['sm_80', 'sm_90']\ncubin = true\n");
    project
}

fn with_ptxas(mut command: Command) -> Command {
    command.env("ZIGKERNEL_PTXAS", ptxas());
    command
}

/// What the driver is given when `command` runs the program.
fn loads(project: &Project, mut command: Command, defines: &str) -> Vec<String> {
    command.env("LD_LIBRARY_PATH", project.mock_driver(defines)).env("ZIGKERNEL_DEVICE", "gpu");
    let said = command.succeeds().stdout;
    said.lines().filter_map(|line| line.strip_prefix("given ")).map(String::from).collect()
}

#[test]
fn a_cubin_is_loaded_where_it_runs_and_ptx_elsewhere() {
    let project = package("cubin");
    let run = || with_ptxas(project.cargo("run"));
    for (defines, expected) in [
        ("-DCUBIN_STATUS=0 -DCAPABILITY=90", &["a cubin"][..]),
        ("-DCUBIN_STATUS=0 -DCAPABILITY=89", &["a cubin"]),
        ("-DCUBIN_STATUS=0 -DCAPABILITY=120", &["PTX"]),
        ("-DCUBIN_STATUS=0 -DVERSION=12080", &["PTX"]),
        // CUDA_ERROR_NO_BINARY_FOR_GPU
        ("-DCUBIN_STATUS=209", &["a cubin", "PTX"]),
    ] {
        assert_eq!(loads(&project, run(), defines), expected, "{defines}");
    }
    run().succeeds().says(&["answer 42"]);

    let load = "kernels::k::load(&zigkernel::context(0).unwrap()).unwrap()";
    let main = format!("fn main() {{ println!(\"given {{:?}}\", {load}); }}");
    project
        .write("src/main.rs", format!("mod kernels {{ zigkernel::include_kernels!(); }} {main}"));
    for (status, form) in [(0, "from a cubin"), (209, "from PTX")] {
        let printed = loads(&project, run(), &format!("-DCUBIN_STATUS={status}"));
        assert!(printed.iter().any(|line| line.contains(form)), "{printed:?}");
    }
}

/// PTX for sm_100 needs CUDA 12.7, and the ptxas here claims to be of 12.9.
#[test]
fn a_driver_that_is_too_old_for_the_ptx_takes_a_cubin_of_its_major_version() {
    let project = Project::package("older-driver");
    project.append("Cargo.toml", "arch = ['sm_100']\ncubin = true\n");
    let script =
        format!("[ \"$1\" = --version ] && echo 'release 12.9' || exec '{}' \"$@\"", ptxas());
    let mut run = project.cargo("run");
    run.env("ZIGKERNEL_PTXAS", project.script("../ptxas", &script));
    assert_eq!(
        loads(&project, run, "-DCUBIN_STATUS=0 -DCAPABILITY=100 -DVERSION=12000"),
        ["a cubin"]
    );
}

#[test]
fn vendored_cubins_need_no_tools_and_are_checked() {
    let project = package("vendored-cubin");
    with_ptxas(project.tool("vendor")).succeeds();
    assert!(project.read("kernels-prebuilt/zigkernel.json").contains("\"format\": 3"));
    let mut run = without_zig(project.cargo("run"));
    run.env("ZIGKERNEL_PTXAS", "/no/ptxas");
    assert_eq!(loads(&project, run, "-DCUBIN_STATUS=0"), ["a cubin"]);

    project.write("kernels-prebuilt/k.sm_80.cubin", "other bytes");
    project.tool("vendor --check").fails_saying(&["k.sm_80.cubin has been edited"]);
    project.write("Cargo.toml", project.read("Cargo.toml").replace("cubin = true", ""));
    project.tool("vendor --check").fails_saying(&["other settings"]);
    project.tool("vendor").succeeds();
    assert!(project.read("kernels-prebuilt/zigkernel.json").contains("\"format\": 2"));
    assert!(!project.root.join("kernels-prebuilt/k.sm_90.cubin").exists());
}

#[test]
fn what_cannot_be_assembled_is_an_error_with_a_fix() {
    let project = package("no-cubin");
    project.cargo("build").exits(101).says(&["needs NVIDIA's ptxas", "setup --nvidia"]);
    project.tool("doctor").fails_saying(&["problem package", "needs NVIDIA's ptxas"]);
    project.tool("build --offline").fails_saying(&["needs NVIDIA's ptxas", "without `--offline`"]);
    // A status of 1 shows that the tool has stopped before Cargo could bury the error.
    for (command, status) in
        [(project.cargo("build"), 101), (project.tool("check"), 1), (project.tool("build"), 1)]
    {
        with_ptxas(command)
            .env("ZIGKERNEL_ARCH", "sm_70")
            .exits(status)
            .says(&["remove sm_70 from `arch`", "set ZIGKERNEL_PTXAS"]);
    }
    project.write("Cargo.toml", project.read("Cargo.toml").replace("= true", "= 'yes'"));
    project.tool("check").fails_saying(&["expected `true` or `false`"]);
}

#[test]
fn a_cubin_for_only_the_default_architecture_is_pointed_out() {
    let project = Project::package("default-cubin");
    project.append("Cargo.toml", "cubin = true\n");
    with_ptxas(project.tool("check")).succeeds().says(&["warning: `cubin = true` without `arch`"]);
    project.append("Cargo.toml", "arch = 'sm_75'\n");
    with_ptxas(project.tool("check")).succeeds().does_not_say("warning");
}

#[test]
fn doctor_warns_of_cubins_that_the_driver_cannot_load() {
    let project = package("old-for-cubins");
    let doctor = |version: u32| {
        let mut command = with_ptxas(project.tool("doctor"));
        command.env("LD_LIBRARY_PATH", project.mock_driver(&format!("-DVERSION={version}")));
        command.succeeds()
    };
    doctor(12040)
        .says(&["warning package", "will compile the PTX instead"])
        .does_not_say("kernels run on the CPU");
    doctor(13000).says(&["ok package"]);
}
