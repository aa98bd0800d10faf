//! Checks the program's hash on emulated GPUs of each architecture, or four times on a real GPU.

use std::process::Command;

fn run(arguments: &[&str], arch: &str, threads: &str) -> String {
    // Not `env!`, since the pack for a GPU machine has the program in another place.
    let mut command = Command::new(std::env::var_os("CARGO_BIN_EXE_lockstep").unwrap());
    command.envs([("ZIGKERNEL_EMULATOR_ARCH", arch), ("ZIGKERNEL_EMULATOR_THREADS", threads)]);
    let output = command.args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn only_fusing_changes_it() {
    let expected = run(&["host"], "sm_75", "1");
    assert!(!expected.contains("NaN") && !expected.contains("inf"), "{expected}");
    for (arch, threads) in [("sm_75", "1"), ("sm_80", "2"), ("sm_90", "3"), ("sm_90", "16")] {
        assert_eq!(run(&[], arch, threads), expected, "{arch} on {threads} threads");
    }
    let position = |line: &str| line.split(',').next().map(str::to_owned);
    assert_ne!(position(&run(&["fused"], "sm_90", "2")), position(&expected));
}
