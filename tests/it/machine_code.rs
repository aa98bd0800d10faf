//! Repairs whose need shows only in what ptxas makes of the PTX, and so not on the emulator.

use crate::pipeline::{DEFAULT, Settings};
use crate::ptxas::machine_code;

/// With the pass, and without it.
fn both_ways(arch: &'static str, pass: &'static str, source: &str) -> [Vec<String>; 2] {
    [None, Some(pass)].map(|skipped_pass| {
        machine_code(&Settings { arch, skipped_pass, ..DEFAULT }.try_source(source).unwrap())
    })
}

#[test]
#[ignore = "slow: calls other compilers"]
fn no_shared_variable_is_at_address_zero() {
    for variable in [
        "var slots: [8]u32 addrspace(.shared) = undefined",
        "extern var slots: [8]u32 addrspace(.shared)",
    ] {
        let source = format!(
            "{variable};
            export fn k(out: *volatile usize) callconv(.kernel) void {{
                const other: ?*addrspace(.shared) u32 = @as(*volatile ?*addrspace(.shared) u32, @ptrCast(out)).*;
                if (other != null) @as(*addrspace(.shared) volatile u32, &slots[0]).* = 1;
            }}"
        );
        let stores_at_zero = both_ways("sm_80", "address_zero", &source)
            .map(|code| code.iter().any(|instruction| instruction.contains("STS [RZ],")));
        assert_eq!(stores_at_zero, [false, true], "{variable}");
    }
}

#[test]
#[ignore = "slow: calls other compilers"]
fn a_16_bit_negation_wraps_before_it_is_widened() {
    let source = "export fn k(wide: *i32, x: i16) callconv(.kernel) void { wide.* = 0 -% x; }";
    // `PRMT` spreads the sign, and the negation is an addition.
    let widens_last = both_ways("sm_90", "negations", source).map(|code| {
        let last = |part| code.iter().rposition(|each| each.contains(part)).unwrap();
        last("PRMT") > last("ADD")
    });
    assert_eq!(widens_last, [true, false]);
}

#[test]
#[ignore = "slow: calls other compilers"]
fn a_negation_is_not_lost_before_a_maximum() {
    let source = "export fn k(x: *i32, n: i32) callconv(.kernel) void { x.* = @max(0, -%n, n *% -2, n *% -3); }";
    let compares_n_itself = both_ways("sm_90", "negations", source).map(|code| {
        let load = code.iter().find(|each| each.ends_with("c[0x0][0x218]")).unwrap();
        let n = load.split([' ', ',']).nth(1).unwrap();
        let first_maximum = code.iter().find(|each| each.contains("MNMX")).unwrap();
        first_maximum.split(", ").skip(1).any(|operand| operand == n)
    });
    assert_eq!(compares_n_itself, [false, true]);
}
