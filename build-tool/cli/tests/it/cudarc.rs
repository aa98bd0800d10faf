//! In one graph with other users of cudarc, and beside any nvcc.

use std::process::Command;

use crate::support::{Expect, Project, repository};

/// A package that depends on crates with these features of cudarc.
fn beside(name: &str, neighbours: &[&str]) -> Project {
    let project = Project::package(name);
    for (index, features) in neighbours.iter().enumerate() {
        let cudarc = format!(
            "cudarc = {{ version = '0.19', default-features = false, features = [{features}] }}"
        );
        project.add_plain_library(&format!("n{index}"), &format!("{name}-{index}"), &cudarc);
        let dependency = format!("{name}-{index}.path = 'n{index}'\n[build-dependencies]");
        project.write(
            "Cargo.toml",
            project.read("Cargo.toml").replace("[build-dependencies]", &dependency),
        );
    }
    project
}

fn with_nvcc(project: &Project, release: &str, mut command: Command) -> Command {
    let answer =
        format!("printf 'nvcc\\n\\n\\nCuda compilation tools, release {release}, V{release}.1\\n'");
    project.script("../bin/nvcc", &answer);
    let path = format!("{}:{}", project.root.with_file_name("bin"), std::env::var("PATH").unwrap());
    command.env("PATH", path).env_remove("CUDARC_CUDA_VERSION");
    command
}

#[test]
#[ignore = "slow: it builds cudarc with other features"]
fn a_neighbour_may_choose_the_oldest_cuda_whatever_nvcc_says() {
    let project = beside("oldest", &["'cuda-11040', 'dynamic-loading'"]);
    with_nvcc(&project, "99.0", project.cargo("run")).succeeds().says(&["answer 42"]);
    with_nvcc(&project, "99.0", project.tool("doctor"))
        .succeeds()
        .says(&["for cuda-11040, as that feature asks"]);
}

/// The features are candle's. The driver is a mock, which runs nothing.
#[test]
#[ignore = "slow: it builds cudarc with other features"]
fn a_neighbour_may_link_the_driver() {
    let project = beside("linked", &["'cuda-version-from-build-system', 'dynamic-linking'"]);
    let symbols = repository().join("host/emulator/shim/symbols.txt");
    let mock = repository().join("tests/mock-drivers/idle.c");
    // cudarc's build script remembers this folder, so it must be the same in every run.
    let toolkit = project.target().join("mock-toolkit");
    let script = format!(
        "mkdir -p '{toolkit}/lib' && cd '{toolkit}/lib' &&
         sed 's/.*/__attribute__((weak)) int &(void) {{ return 0; }}/' '{symbols}' > rest.c &&
         cc -shared -fPIC -Wl,-soname,libcuda.so.1 -o libcuda.so.1 '{mock}' rest.c &&
         ln -sf libcuda.so.1 libcuda.so && cc -shared -o libnvrtc.so -x c /dev/null"
    );
    project.command("sh", "-c").arg(script).succeeds();
    project.write("src/main.rs", crate::support::MAIN.replace("stream.clone_dtoh(&out)?[0]", "1"));
    let run = |device| {
        let mut command = with_nvcc(&project, "12.6", project.cargo("run"));
        command
            .env("CUDA_HOME", &toolkit)
            .env("LD_LIBRARY_PATH", toolkit.join("lib"))
            .env("ZIGKERNEL_DEVICE", device);
        command
    };
    run("auto").succeeds().says(&["answer 1"]);
    run("emulator").exits(101).says(&["without cudarc's `dynamic-linking`"]);
    with_nvcc(&project, "12.6", project.tool("doctor"))
        .succeeds()
        .says(&["cuda-12060", "cannot use the emulator"]);
}

#[test]
#[ignore = "slow: it builds cudarc in another profile"]
fn an_nvcc_that_cudarc_does_not_know_is_worked_round_and_doctor_has_the_fix() {
    let project = Project::package("future");
    // In a profile of its own, so that the cudarc of the other tests stays as it is.
    project
        .cargo("clean -p cudarc --profile future --config profile.future.inherits='dev'")
        .succeeds();
    let check = || {
        with_nvcc(
            &project,
            "99.0",
            project
                .cargo("check -p cudarc --profile future --config profile.future.inherits='dev'"),
        )
    };
    check().exits(101).says(&["Unsupported cuda toolkit version"]);
    let doctor = || with_nvcc(&project, "99.0", project.tool("doctor"));
    let said = doctor().fails_saying(&["problem cudarc", "the nvcc on PATH"]).stdout;
    let value = said.split_once("help: set CUDARC_CUDA_VERSION=").unwrap().1.trim();
    check().env("CUDARC_CUDA_VERSION", value).succeeds();
    doctor().env("CUDARC_CUDA_VERSION", value).succeeds();

    let build =
        project.tool("build -p cudarc --profile future --config profile.future.inherits='dev'");
    with_nvcc(&project, "12.7", build)
        .succeeds()
        .says(&["built for CUDA 12.6", "Compiling cudarc"]);
}

/// The target does not exist, so Cargo stops before it builds anything.
#[test]
fn an_unknown_nvcc_is_worked_round_only_in_builds_where_no_feature_chooses_the_release() {
    let project = beside("optional-pin", &["'cuda-12060'"]);
    let manifest = project
        .read("Cargo.toml")
        .replace("optional-pin-0.path = 'n0'", "optional-pin-0 = { path = 'n0', optional = true }");
    project.write("Cargo.toml", manifest);
    let run = |arguments: &str| {
        let command = project.tool(&format!("{arguments} --bin absent"));
        with_nvcc(&project, "12.7", command).fails_saying(&["absent"])
    };
    let warning = "so cudarc is built for CUDA 12.6";
    run("build").says(&[warning]);
    run("build --features optional-pin-0").does_not_say(warning);
    run("profile run --all-features").does_not_say(warning);

    let as_dev_dependency =
        "[dev-dependencies]\nfor-tests = { package = 'optional-pin-0', path = 'n0' }";
    let manifest = project
        .read("Cargo.toml")
        .replace("optional-pin-0 = { path = 'n0', optional = true }", as_dev_dependency);
    project.write("Cargo.toml", manifest);
    run("build").says(&[warning]);
    run("test").does_not_say(warning);
}

#[test]
fn doctor_has_the_fix_for_features_that_clash() {
    let doctor = |neighbours| beside("clash", neighbours).tool("doctor").exits(1);
    doctor(&["'cuda-12060'", "'cuda-13000'"])
        .says(&["change `cuda-12060` to `cuda-13000`", "cargo tree -e features"]);
    doctor(&["'dynamic-loading'", "'dynamic-linking'"]).says(&["remove `dynamic-loading`"]);
    let project = beside("clash", &["'cuda-12060'"]);
    project
        .tool("doctor")
        .env("CUDARC_CUDA_VERSION", "13000")
        .fails_saying(&["unset CUDARC_CUDA_VERSION"]);
}

/// The mock has the functions of CUDA 12.0.
#[test]
fn doctor_warns_of_calls_that_the_driver_lacks() {
    let project = Project::package("old-driver");
    let driver = project.mock_driver("-DVERSION=12000");
    let doctor = |release| {
        project
            .tool("doctor")
            .env("LD_LIBRARY_PATH", &driver)
            .env("CUDARC_CUDA_VERSION", release)
            .succeeds()
    };
    doctor("13000").says(&[
        "warning driver: the driver supports CUDA 12.0",
        "`cuEventElapsedTime_v2`",
        "CUDARC_CUDA_VERSION=12000",
    ]);
    doctor("12060").says(&["`cuCtxCreate_v4`"]).does_not_say("cuEventElapsedTime_v2");
    doctor("11070").does_not_say("warning");
}
