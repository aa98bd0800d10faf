//! The kernels in `zig-kernels/cases/card`, on which an emulator and a card could easily disagree.

use zigkernel::cudarc::driver::sys::{CUlimit, CUresult};

use crate::case_file::Case;
use crate::pipeline::{DEFAULT, Settings, buffer};
use crate::ptxas::ptxas;
use crate::support::{Device, Outcome, assert_mentions, load_ptx, threads};

fn check(faults: bool) {
    let cases = Case::all_in("card").filter(|case| case.header("fault").is_some() == faults);
    let failure = |case: Case| Some(format!("{}: {}\n", case.path, case.check(DEFAULT).err()?));
    assert_eq!(String::from_iter(cases.filter_map(failure)), "");
}

#[test]
fn the_correct_ones_give_their_values() {
    check(false);
}

#[test]
fn the_others_fault() -> Outcome {
    emulator_only!(Device::new());
    check(true);
    Ok(())
}

/// `deep` keeps `kept` words across its call of itself, and gives the depth plus the sum of zeros. In a loop,
/// it uses them only before the call.
fn recursion(kept: usize, local_words: usize, loops: bool) -> String {
    let (call, uses) = (
        "sum +%= deep(x, n - 1) +% stack[x[1]];",
        "inline for (held) |word| sum = (sum +% word) ^ x[1];",
    );
    let body = if loops {
        format!("while (true) {{ {uses} {call} if (x[1] == 0) break; }}")
    } else {
        format!("{call} {uses}")
    };
    let source = format!(
        "noinline fn deep(x: [*]volatile u32, n: u32) u32 {{
            if (n == 0) return 0;
            var held: [{kept}]u32 = undefined;
            inline for (&held) |*word| word.* = x[1];
            var local: [{local_words}]u32 = undefined;
            const stack: [*]volatile u32 = &local;
            stack[x[1]] = 1;
            var sum: u32 = 0;
            {body}
            return sum;
        }}
        export fn k(x: [*]volatile u32) callconv(.kernel) void {{ x[0] = deep(x, x[0]); }}"
    );
    Settings { arch: "sm_90", ..DEFAULT }.try_source(&source).unwrap()
}

fn run_to_depth(device: &Device, ptx: &str, depth: u32) -> Result<u32, zigkernel::Error> {
    let (module, mut x) = (load_ptx(device, ptx.to_owned(), &["k"])?, device.upload(&[depth, 0]));
    let call = module.call(0, &device.stream, threads(1))?;
    unsafe { call.launch(&mut [call.write(&mut x, "x", 4, false)?.argument()]) }?;
    Ok(device.read(&x)[0])
}

#[test]
fn a_higher_limit_gives_a_recursion_its_stack() -> Outcome {
    let (device, ptx) = (Device::apart(), recursion(1, 1, false));
    device.ctx.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, 128 << 10)?;
    assert_eq!(run_to_depth(&device, &ptx, 2500)?, 2500);
    let too_high = device.ctx.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, 1 << 20);
    assert_eq!(too_high.unwrap_err().0, CUresult::CUDA_ERROR_INVALID_VALUE);
    Ok(())
}

#[test]
fn the_limit_holds_from_the_first_call_of_a_recursive_function() -> Outcome {
    let device = Device::apart();
    emulator_only!(device);
    assert_mentions(
        run_to_depth(&device, &recursion(1, 1024, false), 0).unwrap_err(),
        &["limit of 1024 bytes"],
    );
    Ok(())
}

#[test]
#[ignore = "slow: needs ptxas"]
fn the_stack_ends_within_a_quarter_of_where_the_frames_of_ptxas_end_it() -> Outcome {
    let device = Device::apart();
    emulator_only!(device);
    device.ctx.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, 16 << 10)?;
    for (kept, local_words, loops) in
        [(1, 1, false), (12, 1, false), (40, 4, false), (2, 64, false), (24, 1, true)]
    {
        let ptx = recursion(kept, local_words, loops);
        // The kernel's frame comes first.
        let report = ptxas(&ptx, &["-arch=sm_90", "-v"]);
        let (before, _) = report.rsplit_once(" bytes stack frame").unwrap();
        let fitting = (16 << 10) / before.rsplit(' ').next().unwrap().parse::<u32>().unwrap();

        assert_eq!(run_to_depth(&device, &ptx, fitting * 3 / 4)?, fitting * 3 / 4);
        let error = run_to_depth(&device, &ptx, fitting * 5 / 4).unwrap_err();
        assert_mentions(error, &["limit of 16384 bytes", "set_limit"]);
    }
    Ok(())
}

/// CUB's scans post a value and its state in one vector.
#[test]
fn another_block_never_sees_half_of_a_vector() {
    let program = DEFAULT.load(
        r#"const cuda = @import("zcuda_kernel");
        export fn k(x: *align(16) [5]u32) callconv(.kernel) void {
            if (cuda.threadIdx().x != 0) return;
            for (0..100_000) |round| {
                var words: [4]u32 = @splat(@intCast(round));
                if (cuda.blockIdx().x == 0) {
                    cuda.inlinePtx("st.relaxed.gpu.v4.u32 [%[x]], %[words];", .{ .in = .{ .x = x, .words = words } });
                } else {
                    cuda.inlinePtx("ld.relaxed.gpu.v4.u32 %[words], [%[x]];", .{ .out = .{ .words = &words }, .in = .{ .x = x } });
                    x[4] += @intFromBool(words[0] != words[3]);
                }
            }
        }"#,
    );
    let mut x = [0u32; 5];
    program.run("k", 512, [buffer(&mut x)]);
    assert_eq!(x, [99_999, 99_999, 99_999, 99_999, 0]);
}
