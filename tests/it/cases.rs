//! The small kernels in `zig-kernels/cases`, which plain Zig compiles badly or not at all.

use std::array::from_fn;

use camino::{Utf8Path, Utf8PathBuf};
use zigkernel::half::f16;

use crate::pipeline::{DEFAULT, Program, Settings, buffer, modes_to_try, value};
use crate::recording::recorded_text;
use crate::support::assert_mentions;

/// Each file of a folder, with its name.
pub(crate) fn cases(folder: &str) -> Vec<(String, Utf8PathBuf)> {
    let folder =
        Utf8Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("zig-kernels/cases").join(folder);
    let listing = recorded_text(("folder", &folder), || {
        folder
            .read_dir_utf8()
            .unwrap()
            .map(|entry| format!("{}\n", entry.unwrap().path()))
            .collect()
    });
    let paths = listing.lines().map(Utf8PathBuf::from);
    paths.map(|path| (path.file_stem().unwrap().to_owned(), path)).collect()
}

#[track_caller]
fn assert_close<T: Into<f64> + Copy, const N: usize>(
    got: [T; N],
    inputs: [T; N],
    reference: fn(f64) -> f64,
    relative: f64,
) {
    for (got, input) in got.into_iter().zip(inputs) {
        let (got, expected) = (got.into(), reference(input.into()));
        assert!((got - expected).abs() <= relative * expected.abs(), "{got} for {expected}");
    }
}

/// Does what the first line of the case says.
pub(crate) fn check(name: &str, program: &Program) {
    const SINGLE: f64 = 3.0 * f32::EPSILON as f64;
    const DOUBLE: f64 = 3.0 * f64::EPSILON;
    let (singles, doubles) = ([0.001f32, 0.7, 3.1, 80.5], [0.001f64, 0.7, 3.1, 700.5]);
    let mut ramp: [f32; 64] = from_fn(|i| i as f32);
    let mut out = [0f32; 64];
    match name {
        "2d_tile" => assert_eq!(program.map(ramp), from_fn(|i| 63.0 - i as f32)),
        "atomic_rmw_ordering" => {
            let (mut x, mut done) = ([9u32; 40], [0u32]);
            program.run("k", 40, [buffer(&mut x), buffer(&mut done)]);
            assert_eq!((x, done), (from_fn(|i| i as u32), [40]));
            assert_mentions(program.ptx.split("atom.").next().unwrap(), &["fence.sc"]);
        }
        "barrier_asm" | "barrier_wrapper" => {
            program.run("k", 64, [buffer(&mut ramp), buffer(&mut out), value(40u32)]);
            assert_eq!(
                (out, program.count("bar.sync")),
                (from_fn(|i| (39.0 - i as f32).max(0.0)), 1)
            );
        }
        "constant_extern" | "constant_export" => {
            let stream = &program.device.stream;
            let mut coefficients = program.module.get_global("coef", stream).unwrap();
            stream
                .memcpy_htod(
                    bytemuck::cast_slice::<f32, u8>(&[5.0, 6.0, 7.0, 8.0]),
                    &mut coefficients,
                )
                .unwrap();
            assert_eq!(program.map([2f32; 5]), [10.0, 12.0, 14.0, 16.0, 10.0]);
        }
        "constant_pointer" | "constant_table" => {
            assert_eq!(program.map([2f32; 5]), [2.0, 4.0, 6.0, 8.0, 2.0])
        }
        "exp2_f32" => assert_close(program.map(singles), singles, f64::exp2, SINGLE),
        "exp_f32" => assert_close(program.map(singles), singles, f64::exp, SINGLE),
        "export_two_names" | "twin_kernels" => {
            let (names, mut x) =
                (if name == "twin_kernels" { ["first", "second"] } else { ["one", "two"] }, [3f32]);
            names
                .into_iter()
                .for_each(|kernel| program.run(kernel, 1, [buffer(&mut x), value(1u32)]));
            assert_eq!(x, [if name == "twin_kernels" { 5.0 } else { 12.0 }]);
        }
        "fma" => {
            let (mut x, mut y) = ([1.0 - f32::EPSILON], [-1f32]);
            program.run(
                "k",
                1,
                [value((1.0 + f32::EPSILON).to_bits()), buffer(&mut x), buffer(&mut y)],
            );
            assert_eq!(y, [-f32::EPSILON * f32::EPSILON]);
        }
        "helper_u96" => {
            let inputs = [0, 1001, u32::MAX];
            assert_eq!(
                program.map(inputs),
                inputs.map(|x| ((u128::from(x).pow(2) + 1) % 1_000_003) as u32)
            );
        }
        "labeled_switch" => {
            let mut x = [0u32, 5];
            program.run("k", 2, [buffer(&mut x), buffer(&mut [0u8, 1, 1, 0, 7, 0])]);
            assert_eq!(x, [5, 25]);
        }
        "log_f64" => assert_close(program.map(doubles), doubles, f64::ln, DOUBLE),
        "memcpy_rt" => {
            program.run("k", 9, [buffer(&mut out[..63]), buffer(&mut ramp), value(7u32)]);
            assert_eq!((out, program.count("global.b8")), (from_fn(|i| (i % 7) as f32), 0));
        }
        "noalias_barrier" => {
            let mut seen = [[0u32; 2]; 64];
            program.run("k", 64, [buffer(&mut [7u32]), buffer(&mut seen)]);
            assert_eq!(seen, [[7, 42]; 64]);
        }
        "param_odd_int" => {
            let mut x = [0u32];
            program.run("k", 1, [buffer(&mut x), value(0xfe_dcbau32)]);
            assert_eq!(x, [0xfe_dcba]);
        }
        "param_slice" => {
            let mut x = [1f32, 2.0];
            program.run("k", 32, [buffer(&mut x)]);
            assert_eq!(
                (x, program.count("ld.global"), program.count("st.global")),
                ([2.0, 4.0], 1, 1)
            );
        }
        "param_small_enum" => {
            for (op, expected) in [(0u8, -3.0), (1, 6.0), (2, 0.0)] {
                let mut x = [3f32];
                program.run("k", 1, [buffer(&mut x), value(op)]);
                assert_eq!(x, [expected]);
            }
        }
        "pow_f32" => {
            let mut x = singles;
            program.run("k", 4, [buffer(&mut x), value(11.5f32.to_bits())]);
            assert_close(x, singles, |x| x.powf(11.5), SINGLE);
        }
        "rem_f32" => {
            let (x, mut y) = ([1e30f32, -7.5, 16_777_216.0, 1.0], [0.3f32, 2.0, 0.1, 1e-40]);
            let mut got = x;
            program.run("k", 4, [buffer(&mut got), buffer(&mut y)]);
            assert_eq!(got, from_fn(|i| x[i] % y[i]));
        }
        "safe_default" => {
            let mut x = [1u32, 2, 3];
            program.run("k", 3, [buffer(&mut x), value(3u32)]);
            assert_eq!(x, [4, 5, 6]);
        }
        "shared_dynamic" | "shared_dynamic_sized" => {
            assert_eq!(program.map(ramp), from_fn(|i| (i ^ 1) as f32))
        }
        "shared_memcpy_safe" => {
            program.run("k", 32, [buffer(&mut ramp), buffer(&mut out)]);
            assert_eq!(out, from_fn(|i| (31.0 - i as f32).max(0.0)));
        }
        "shuffle_asm" | "shuffle_asm_volatile" => {
            let mut y = [9u32; 4];
            program.run("k", 32, [buffer(&mut [5u32, 6, 7]), buffer(&mut y), value(3u32)]);
            assert_eq!(y, [6, 7, 0, 9]);
        }
        "sin_f16" => {
            let inputs = singles.map(f16::from_f32);
            assert_close(
                program.map(inputs.map(f16::to_bits)).map(f16::from_bits),
                inputs,
                f64::sin,
                f16::EPSILON.into(),
            );
        }
        "sin_f32" => assert_close(program.map(singles), singles, f64::sin, SINGLE),
        "sin_f64" => assert_close(program.map(doubles), doubles, f64::sin, DOUBLE),
        "sin_vector" => assert_close(program.map([singles])[0], singles, f64::sin, SINGLE),
        "sinh_f64" => assert_close(program.map(doubles), doubles, f64::sinh, DOUBLE),
        "sort_pdq" => {
            let mut rows: [[f32; 100]; 3] =
                from_fn(|row| from_fn(|i| ((i * 37 + row) % 100) as f32));
            program.run("k", 3, [buffer(&mut rows), value(100u32)]);
            assert_eq!(rows, [from_fn(|i| i as f32); 3]);
        }
        "table_u24" => {
            assert_eq!(program.map([3u32, 0, 5, 2]), [0xaa_bbcc, 0x11_2233, 0x44_5566, 0x77_8899])
        }
        "tan_f32" => assert_close(program.map(singles), singles, f64::tan, SINGLE),
        "u128_to_float" => {
            let (mut x, mut y) =
                ([0, 7, (1 << 100) + (1 << 47), (1 << 100) + (1 << 47) + 1, u128::MAX], [0f64; 5]);
            program.run("k", 5, [buffer(&mut x), buffer(&mut y)]);
            assert_eq!(y, x.map(|x| x as f64));
        }
        _ => panic!("nothing checks the case `{name}`"),
    }
}

#[test]
fn those_that_must_work_give_the_right_result_in_every_mode() {
    let export =
        cases("works-or-refused").into_iter().filter(|(name, _)| name == "constant_export");
    for (name, path) in cases("works").into_iter().chain(export) {
        for &optimize in modes_to_try() {
            println!("{name}, {optimize:?}");
            let ptx = Settings { optimize, ..DEFAULT }
                .try_file(&path)
                .unwrap_or_else(|error| panic!("{error}"));
            check(&name, &Program::new(ptx));
        }
    }
}

#[test]
fn the_others_are_refused_with_the_line_the_cause_and_the_way_out() {
    for (name, path) in [cases("refused"), cases("works-or-refused")].concat() {
        let (line, cause, fix) = match &*name {
            "constant_export" => continue,
            "debug_print" => (6, "needs an operating system", "`debug.printf`"),
            "f128_mul" => (2, "wider than a GPU's floats", "`f64`"),
            "global_export_const" => (2, "Zig replaces reads", "`export var`"),
            "intrinsic_too_new" => (6, "needs sm_90", "set `arch`"),
            "intrinsic_typo" => (6, "no intrinsic `llvm.nvvm.read.ptx.sreg.nctaidx`", "spelling"),
            "name_dash" | "name_digit" => (2, "PTX does not allow", "ASCII letters"),
            "name_warp_sz" => (2, "a reserved word", "rename the kernel"),
            "shared_big" => (2, "65536 bytes of static shared memory", "`.shared_bytes(n)`"),
            "shared_zero_init" => (2, "cannot have an initial value", "`undefined`"),
            "table_cyclic" => (3, "points back to itself", "indices"),
            "threadlocal_var" => (2, "is `threadlocal`", "local variable"),
            _ => panic!("nothing checks the case `{name}`"),
        };
        for &optimize in modes_to_try() {
            let error = Settings { optimize, ..DEFAULT }.try_file(&path).expect_err(&name);
            assert!(
                error.starts_with(&format!("{path}:{line}:"))
                    && error.matches("error:").count() == 1,
                "{error}"
            );
            assert_mentions(&error, &[cause]);
            assert_mentions(error.rsplit("help: ").next().unwrap(), &[fix]);
        }
    }
}
