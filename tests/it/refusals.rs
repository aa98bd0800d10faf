//! What cannot run on a GPU is refused at its line, and `.version` is the lowest that will do.

use crate::pipeline::{DEFAULT, Settings};
use crate::ptxas::ptxas_objection;
use crate::repository;
use crate::support::{assert_mentions, in_own_process};

const SM_75: Settings = Settings { arch: "sm_75", ..DEFAULT };

/// The declarations are line 1, and the body is line 3.
fn source(declarations: &str, body: &str) -> String {
    format!(
        "const std = @import(\"std\"); {declarations}\nexport fn k(x: [*]f32, n: *u32) callconv(.kernel) void {{ _ = .{{ x, n }};\n{body}\n}}"
    )
}

#[test]
fn each_has_its_line_its_cause_and_its_way_out() {
    for (declarations, body, expected) in [
        (
            "",
            "x[0] = @floatCast(@as(f128, x[0]) * @as(f128, x[1]));",
            ["k.zig:3:", "`f128`", "use `f64`"],
        ),
        ("", "x[0] = @floatCast(@sin(@as(f80, x[0])));", ["k.zig:3:", "`f80`", "use `f64`"]),
        (
            "export var vprintf: u32 = 0;",
            "@import(\"zcuda_kernel\").debug.printf(\"%u\", .{vprintf});",
            ["k.zig:3:", "the driver's `vprintf`", "rename the export"],
        ),
        (
            "extern fn sinf(x: f32) f32;",
            "x[0] = sinf(x[0]);",
            ["k.zig:3:", "`sinf`, which nothing defines", "no C library"],
        ),
        (
            "",
            "x[0] = (std.heap.page_allocator.create(f32) catch return).*;",
            ["k.zig:3:", "operating system", "on the host"],
        ),
        (
            "var g: u32 addrspace(.local) = 0;",
            "g += n.*; n.* = g;",
            ["k.zig:1:", "local memory", "local variable"],
        ),
        (
            "var s: [8]u32 addrspace(.shared) = undefined; var t: [8]u32 addrspace(.shared) = undefined;",
            "const both = [2]*addrspace(.shared) [8]u32{ &s, &t }; both[n.* & 1][n.*] = 1; n.* = s[0] + t[0];",
            ["k.zig:3:", "address in shared memory", "`if` or `switch`"],
        ),
        ("", "std.log.err(\"{d}\", .{x[0]});", ["k.zig:3:", "operating system", "printf"]),
        ("", "x[0] = std.math.sinh(n.*);", ["sinh not implemented for u32", "k: ", "k.zig:3:"]),
        (
            "extern const w: [20000]f32 addrspace(.constant);",
            "x[0] = w[n.*];",
            ["k.zig:1:", "80000 bytes of constant memory", "take `addrspace"],
        ),
        (
            "export fn big(_: [9000]u32) callconv(.kernel) void {}",
            "",
            ["k.zig:1:", "36000 bytes", "by pointer"],
        ),
        (
            "var a: [7000]f32 addrspace(.shared) = undefined; var b: [6000]f32 addrspace(.shared) = undefined; noinline fn f(i: u32) void { b[i] = b[i + 1]; }",
            "a[n.*] = x[0]; f(n.*); x[1] = a[5] + b[6];",
            ["k.zig:1:", "`k` has 52000 bytes of static shared", "`extern var`"],
        ),
        (
            "",
            "asm volatile (\"cp.async.wait_all;\");",
            ["k.zig:3:", "`cp.async.wait_all` needs sm_80", "set `arch`"],
        ),
        (
            "extern fn @\"llvm.nvvm.redux.sync.add\"(u32, u32) u32;",
            "n.* = @\"llvm.nvvm.redux.sync.add\"(n.*, 1);",
            ["k.zig:3:", "needs sm_80", "set `arch`"],
        ),
        (
            "extern fn @\"llvm.nvvm.prmt\"() u32;",
            "n.* = @\"llvm.nvvm.prmt\"();",
            ["k.zig:1:", "cannot read", "signature"],
        ),
        (
            "",
            "n.* = asm (\"mov.b32 %[r], 1;\" : [r] \"=z\" (-> u32));",
            ["k.zig:", "LLVM cannot compile this", "another way"],
        ),
        (
            "export fn @\"a b\"() callconv(.c) void {}",
            "",
            ["k.zig:1:", "does not allow a function", "ASCII letters"],
        ),
    ] {
        assert_mentions(SM_75.try_source(&source(declarations, body)).expect_err(body), &expected);
    }
}

#[test]
#[ignore = "slow: calls other compilers"]
fn the_words_that_ptxas_keeps_for_itself_are_no_names() {
    let kernel = |name| format!("export fn {name}() callconv(.kernel) void {{}}");
    let allowed = DEFAULT.try_source(&kernel("stand_in")).unwrap();
    for word in ["A7", "WARP_SZ", "function_name", "inlined_at"] {
        assert!(ptxas_objection(&allowed.replace("stand_in", word)).is_some(), "{word}");
        for source in [kernel(word), format!("export var {word}: u8 = 0; {}", kernel("k"))] {
            assert_mentions(
                DEFAULT.try_source(&source).unwrap_err(),
                &["k.zig:1:", word, "rename"],
            );
        }
    }
}

#[test]
fn two_kernels_may_each_have_most_of_the_shared_memory() {
    let kernel = |name: &str| {
        format!("var {name}_tile: [9000]f32 addrspace(.shared) = undefined;
            export fn {name}(x: [*]f32, n: u32) callconv(.kernel) void {{ {name}_tile[n] = x[0]; x[1] = {name}_tile[5]; }}")
    };
    assert_eq!(DEFAULT.load(&(kernel("a") + &kernel("b"))).count("[36000]"), 2);
}

/// ptxas is the judge: it takes the PTX as it is, and not with the version before.
#[test]
fn the_version_is_the_lowest_that_the_code_needs() {
    let assembly = |text: &str| {
        format!(
            "asm volatile (\"{{ .reg .b32 a, b; .reg .b64 p; .reg .b16 h; mov.b32 a, 0; mov.b64 p, 0; {text} }}\");"
        )
    };
    for (arch, declarations, body, version, before) in [
        ("sm_75", "", "x[0] = @sin(x[0]);".to_owned(), "6.3", "6.2"),
        ("sm_90", "", String::new(), "7.8", "7.7"),
        ("sm_80", "", assembly("prefetch.global.L2::evict_last [p];"), "7.4", "7.3"),
        ("sm_90", "", assembly("red.global.add.v2.f32 [p], {a, a};"), "8.1", "8.0"),
        ("sm_75", "", assembly("// not this; elect.sync\\n"), "6.3", "6.2"),
        ("sm_75", "", assembly("ldmatrix.sync.aligned.m8n8.x1.b16 {a}, [p];"), "6.5", "6.4"),
        ("sm_75", "", assembly("tanh.approx.f32 a, a;"), "7.0", "6.5"),
        ("sm_75", "", assembly("ld.global.L2::128B.b32 a, [p];"), "7.4", "7.3"),
        ("sm_75", "", assembly("bmsk.clamp.b32 a, a, a;"), "7.6", "7.5"),
        ("sm_75", "", assembly("movmatrix.sync.aligned.m8n8.trans.b16 b, a;"), "7.8", "7.7"),
        ("sm_90", "", assembly("fence.proxy.async;"), "8.0", "7.8"),
        (
            "sm_75",
            "extern fn @\"llvm.nvvm.bmsk.clamp\"(u32, u32) u32;",
            "n.* = @\"llvm.nvvm.bmsk.clamp\"(n.*, 3);".to_owned(),
            "7.6",
            "7.5",
        ),
        (
            "sm_75",
            "export fn big(_: [2000]u32) callconv(.kernel) void {}",
            String::new(),
            "8.1",
            "8.0",
        ),
        (
            "sm_75",
            "noinline fn f(v: u96) u96 { return v *% v; }",
            "n.* = @truncate(f(n.*) >> 9);".to_owned(),
            "6.3",
            "6.2",
        ),
        ("sm_75", "", assembly(".reg .b128 q; mov.b128 q, {p, p};"), "8.3", "8.2"),
    ] {
        let ptx = Settings { arch, ..DEFAULT }.try_source(&source(declarations, &body)).unwrap();
        assert_mentions(&ptx, &[&format!(".version {version}\n")]);
        assert_eq!(ptxas_objection(&ptx), None);
        assert!(
            ptxas_objection(
                &ptx.replace(&format!(".version {version}"), &format!(".version {before}"))
            )
            .is_some(),
            "{body}"
        );
    }
}

#[test]
fn an_old_gpu_gets_only_what_it_has() {
    let cuda = "const cuda = @import(\"zcuda_kernel\"); const tc = cuda.tensor_core;";
    let product = "const a: [*]const u16 = @ptrCast(x); tc.wmma_store_d_f32(x, tc.wmma_mma_f16_f32(\
        tc.wmma_load_a_f16(a, 16), tc.wmma_load_b_f16(a, 16), tc.wmma_load_c_f32(x, 16)), 16);";
    for (body, oldest, older) in [
        ("_ = cuda.atomicCAS(n, 0, 1);", "sm_50", None),
        ("_ = cuda.atomic.system.add(n, 1);", "sm_60", Some("sm_53")),
        ("asm volatile (\"nanosleep.u32 1;\");", "sm_70", Some("sm_62")),
        (product, "sm_70", Some("sm_62")),
    ] {
        let compile = |arch| Settings { arch, ..DEFAULT }.try_source(&source(cuda, body));
        assert_eq!(ptxas_objection(&compile(oldest).unwrap()), None, "{body}");
        if let Some(older) = older {
            assert_mentions(compile(older).expect_err(body), &["k.zig:3:", "needs", oldest]);
        }
    }
}

/// The passes that would steer LLVM clear of these are left out.
#[test]
#[ignore = "slow: waits for LLVM"]
fn a_failure_of_llvm_is_named_as_one_at_its_line() {
    if in_own_process(&[("ZIGKERNEL_TIMEOUT", "5")]).is_some() {
        return;
    }
    for (case, pass, expected) in [
        ("llvm_hang", "saturating_products", ["llvm_hang.zig:8:", "LLVM did not finish"]),
        ("memset_shared", "pointer_spaces", ["memset_shared.zig:8:", "LLVM cannot read"]),
    ] {
        let path = repository::path(&format!("zig-kernels/cases/values/{case}.zig"));
        let error = Settings { skipped_pass: Some(pass), ..DEFAULT }.try_file(&path).unwrap_err();
        assert_mentions(&error, &expected);
        assert!(!error.contains("comptime") && !error.contains("`arch`"), "{error}");
    }
}
