//! The compiler's passes and its model of the IR, against Zig, LLVM and ptxas.

use std::fs;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use zigkernel_build::tool::{Config, DeviceTests, parse_arch, passes, text_after};
use zigkernel_llvm_ir::Module;

use crate::ptxas::ptxas_objection;
use crate::repository::{self, kernel_files};
use crate::support::session;

/// The steps that are runs of Zig or LLVM, and so have no fixture.
const COMPILERS: [&str; 4] = ["zig", "optimise", "optimise_again", "emit"];

fn fixture(pass: &str) -> Utf8PathBuf {
    repository::path("build-tool/compiler/fixtures").join(pass)
}

fn config_of(fixture: &Utf8Path) -> Config {
    let context = fs::read_to_string(fixture.join("context.json")).unwrap_or("{}".to_owned());
    let context: serde_json::Value = serde_json::from_str(&context).unwrap();
    let mut config = Config::standalone(fixture).unwrap();
    config.forced.arch =
        Some(vec![parse_arch(context["arch"].as_str().unwrap_or("sm_80")).unwrap()]);
    config.forced.float = context["float"].as_str().map(|float| float.parse().unwrap());
    config.forced.device_tests = (context["has_tests"] == true).then(DeviceTests::default);
    config
}

/// Its lines but for comments and blank ones, which the parser does not keep.
fn code(ir: &str) -> Vec<&str> {
    let lines = ir.lines().filter(|line| !line.is_empty() && !line.starts_with(';'));
    let without_predecessors = |line| match str::rsplit_once(line, ';') {
        Some((label, comment)) if comment.starts_with(" preds = ") => label.trim_end(),
        Some((label, " No predecessors!")) => label.trim_end(),
        _ => line,
    };
    lines.map(without_predecessors).collect()
}

#[track_caller]
fn assert_same_code(got: &str, expected: &str, what: &Utf8Path) {
    let (got, expected) = (code(got), code(expected));
    for (got, expected) in got.iter().zip(&expected) {
        assert_eq!(got, expected, "{what}");
    }
    assert_eq!(got.len(), expected.len(), "{what}");
}

/// What LLVM prints after it has read and verified a file.
fn through_llvm(file: &Utf8Path) -> String {
    let output = Command::new(&session().zig().unwrap().path)
        .args("clang -cc1 -triple nvptx64-nvidia-cuda -Wno-override-module -Werror".split(' '))
        .args(["-emit-llvm", "-disable-llvm-passes", "-o", "-", file.as_str()])
        .output()
        .unwrap();
    assert!(output.status.success(), "{file}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "slow: compiles a kernel twice for each pass"]
fn each_pass_changes_or_refuses_its_kernel() {
    let steps = Vec::from_iter(passes::all().map(|step| step.name));
    for pair in steps.windows(2).filter(|pair| !COMPILERS.contains(&pair[1])) {
        let (earlier, pass, folder) = (pair[0], pair[1], fixture(pair[1]));
        let (config, kernel) = (config_of(&folder), folder.join("kernel.zig"));
        let after = |pass| text_after(&session(), &config, &kernel, pass).result;
        let before = after(earlier).unwrap_or_else(|error| panic!("{error}"));
        match (after(pass), folder.join("errors.txt").exists()) {
            // Only a bug of ours could fail it.
            (result, _) if pass == "signatures" => assert_eq!(result.unwrap(), before),
            (Ok(after), false) => assert!(code(&after) != code(&before), "{pass} does nothing"),
            (Err(error), true) => {
                assert!(error.to_string().starts_with(kernel.as_str()), "{error}")
            }
            (result, _) => panic!("{pass} gives {result:?}"),
        }
    }
}

#[test]
#[ignore = "slow: Zig loads all of `std`"]
fn the_optimiser_does_not_work_a_device_test_out() {
    let folder = fixture("test_inputs");
    let takes_the_root = [None, Some("test_inputs".to_owned())].map(|skipped| {
        let mut config = config_of(&folder);
        config.forced.skipped_passes.extend(skipped);
        let ptx = text_after(&session(), &config, &folder.join("kernel.zig"), "emit").result;
        ptx.unwrap().contains("sqrt.rn.f32")
    });
    assert_eq!(takes_the_root, [true, false]);
}

#[test]
#[ignore = "slow: calls other compilers"]
fn llvm_and_ptxas_accept_the_output_of_each_fixture() {
    for step in passes::all().filter(|step| !COMPILERS.contains(&step.name)) {
        let folder = fixture(step.name);
        if let Ok(ptx) = fs::read_to_string(folder.join("output.ptx")) {
            assert_eq!(ptxas_objection(&ptx), None, "{folder}");
        } else if !folder.join("errors.txt").exists() {
            through_llvm(&folder.join("output.ll"));
        }
    }
}

#[test]
fn llvm_prints_the_parsers_sample_as_it_is_written() {
    let sample = repository::path("build-tool/llvm-ir/tests/it/sample.ll");
    assert_same_code(&through_llvm(&sample), &fs::read_to_string(&sample).unwrap(), &sample);
}

#[test]
#[ignore = "slow: compiles every kernel file twice"]
fn the_ir_of_every_kernel_is_printed_as_llvm_prints_it() {
    for (config, file) in kernel_files() {
        for step in ["zig", "optimise"] {
            let built = text_after(&session(), &config, &file, step);
            let ir = built.result.unwrap_or_else(|error| panic!("{error}"));
            let module = Module::parse(&ir).unwrap_or_else(|error| panic!("{file}: {error}"));
            assert_same_code(&module.to_string(), &ir, &file);
        }
    }
}
