//! What the example prints, with the emulator's slower checks on.

use std::process::Command;

#[test]
fn the_device_prints_all_three_rows() {
    // Not `env!`, since the pack for a GPU machine has the program in another place.
    let program = std::env::var_os("CARGO_BIN_EXE_simt").unwrap();
    let output = Command::new(program).env("ZIGKERNEL_CHECK", "all").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let expected =
        "lanes under a mask: 0 1 2 3\nnested divergence: 10 11 12 13\nfour warps: 0 1 2 3\n";
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}
