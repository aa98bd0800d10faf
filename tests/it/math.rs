//! The math routines against the C library in `long double`, and against nvcc's for their length.
//!
//! With `--nocapture` these print the tables of docs/floats.md. `MATH_SAMPLES` takes more arguments.

use std::fmt::Write;
use std::process::Command;
use std::sync::LazyLock;

use libloading::Library;
use zigkernel::half::f16;
use zigkernel_build::tool::Float;

use crate::host::shared_library;
use crate::nvidia::nvcc;
use crate::pipeline::{DEFAULT, Program, Settings, buffer};
use crate::support::{Device, Outcome, random};

/// A name, the Zig for it, and CUDA's bounds for `f32` and `f64`: the most ULP from the correctly
/// rounded result, in the tables of NVIDIA's CUDA C++ Programming Guide.
const FUNCTIONS: [(&str, &str, [Option<u64>; 2]); 17] = [
    ("sin", "@sin(x)", [Some(2), Some(2)]),
    ("cos", "@cos(x)", [Some(2), Some(2)]),
    ("tan", "@tan(x)", [Some(4), Some(2)]),
    ("exp", "@exp(x)", [Some(2), Some(1)]),
    ("exp2", "@exp2(x)", [Some(2), Some(1)]),
    ("log", "@log(x)", [Some(1), Some(1)]),
    ("log2", "@log2(x)", [Some(1), Some(1)]),
    ("log10", "@log10(x)", [Some(2), Some(1)]),
    ("rem", "@rem(x, y)", [Some(0), Some(0)]),
    ("pow", "std.math.pow(@TypeOf(x), x, y)", [Some(4), Some(2)]),
    ("sinh", "std.math.sinh(x)", [Some(3), Some(2)]),
    ("cosh", "std.math.cosh(x)", [Some(2), Some(1)]),
    ("tanh", "std.math.tanh(x)", [Some(2), Some(1)]),
    ("asinh", "std.math.asinh(x)", [Some(3), Some(3)]),
    ("acosh", "std.math.acosh(x)", [Some(4), Some(3)]),
    ("atanh", "std.math.atanh(x)", [Some(3), Some(2)]),
    ("erf", "cuda.erff(x)", [Some(2), None]),
];

const HEADER: &str = "const std = @import(\"std\");\nconst cuda = @import(\"zcuda_kernel\");\n";

fn reference(name: &str, x: f64, y: f64) -> [f64; 2] {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
        shared_library("math.c", include_str!("../references/math.c"), || {
            let mut command = Command::new("cc");
            command.args(["-shared", "-fPIC", "math.c", "-lm", "-o", "host.so"]);
            command
        })
        .unwrap()
    });
    let mut result = [0.0; 2];
    let function = unsafe {
        LIBRARY.get::<unsafe extern "C" fn(f64, f64, &mut [f64; 2])>(&*format!("reference_{name}"))
    };
    unsafe { function.unwrap()(x, y, &mut result) };
    result
}

/// `f16`, `f32` or `f64`, whose values all travel as `f64`.
#[derive(Clone, Copy)]
struct Width(u32);

impl Width {
    fn round(self, x: f64) -> f64 {
        match self.0 {
            16 => f16::from_f64(x).into(),
            32 => (x as f32).into(),
            _ => x,
        }
    }

    /// The bits of the fraction, and the largest exponent.
    fn format(self) -> (i32, i32) {
        [(10, 15), (23, 127), (52, 1023)][self.0 as usize / 32]
    }

    fn ulp(self, x: f64) -> f64 {
        let (fraction, most) = self.format();
        let exponent = ((x.to_bits() >> 52 & 0x7ff) as i32 - 1023).max(1 - most);
        2f64.powi(exponent) * 2f64.powi(-fraction)
    }

    /// Special values with each other; then every magnitude, ordinary ones, and the hard ones.
    fn arguments(self, count: usize) -> Vec<[f64; 2]> {
        let ((fraction, most), mut words) = (self.format(), random(self.0.into()));
        let (least, largest) = (self.ulp(0.0), 2f64.powi(most) * (2.0 - 2f64.powi(-fraction)));
        let specials = [
            0.0,
            least,
            2f64.powi(1 - most),
            0.5,
            1.0,
            2.0,
            3.0,
            largest.ln(),
            largest,
            f64::INFINITY,
            f64::NAN,
        ];
        let specials: Vec<_> = specials.into_iter().flat_map(|x| [x, -x]).collect();
        let pairs = specials.iter().flat_map(|&x| specials.iter().map(move |&y| [x, y]));

        let mut unit = move || words.next().unwrap() as i64 as f64 / i64::MAX as f64;
        let range = f64::from(most + fraction);
        let drawn = (0..).map(move |index| {
            let any = [(); 2].map(|()| unit() * (unit() * range).exp2());
            let x = match index % 8 {
                0 | 1 => return any,
                2 => unit() * 2.0,
                3 => unit() * 12.0,
                4 => unit() * range,
                5 => 1.0 + unit() * (unit().abs() * -f64::from(fraction)).exp2(),
                6 => (unit() * 40.0).exp2().round() * std::f64::consts::FRAC_PI_2,
                _ => (unit() * 8.0).exp2(),
            };
            // A power that covers the whole range of results, and every other time an integer.
            let y = unit() * range / self.round(x).abs().log2();
            [x, if index % 16 < 8 { y } else { y.round() }]
        });
        pairs.chain(drawn).take(count).map(|pair| pair.map(|x| self.round(x))).collect()
    }

    /// The kernel takes a vector's lanes from consecutive pairs.
    fn kernel(self, name: &str, expression: &str, lanes: usize) -> String {
        let (bits, scalar) = (self.0, lanes == 1);
        let gather = |side| {
            let list: Vec<_> =
                (0..lanes).map(|lane| format!("@floatCast(io[{lane}][{side}])")).collect();
            if scalar { list.concat() } else { format!(".{{ {} }}", list.join(", ")) }
        };
        let ty = if scalar { format!("f{bits}") } else { format!("@Vector({lanes}, f{bits})") };
        format!(
            "export fn {name}(pairs: [*][2]f64) callconv(.kernel) void {{
                const io = pairs + {lanes} * cuda.blockIdx().x * cuda.blockDim().x + {lanes} * cuda.threadIdx().x;
                const x: {ty} = {}; const y: {ty} = {}; _ = &y;
                const results: [{lanes}]f{bits} = {};
                for (results, 0..) |result, lane| io[lane][0] = result;
            }}\n",
            gather(0), gather(1), if scalar { format!(".{{{expression}}}") } else { format!("@as({ty}, {expression})") }
        )
    }

    /// The largest error in ULP.
    #[track_caller]
    fn judge(self, name: &str, arguments: &[[f64; 2]], results: &[[f64; 2]], bound: u64) -> f64 {
        let mut worst = 0f64;
        for (&[x, y], &[got, _]) in arguments.iter().zip(results) {
            let [exact, rest] = reference(name, x, y);
            let rounded = self.round(exact);
            let case =
                || format!("{name}({x:e}, {y:e}) in f{} is {got:e}, not {rounded:e}", self.0);
            if !rounded.is_finite() || exact == 0.0 {
                assert!(
                    got.to_bits() == rounded.to_bits() || got.is_nan() && rounded.is_nan(),
                    "{}",
                    case()
                );
            } else {
                assert!(
                    (got - rounded).abs() <= bound as f64 * self.ulp(rounded)
                        && got.signum() == rounded.signum(),
                    "{}",
                    case()
                );
                worst = worst.max((got - exact - rest).abs() / self.ulp(exact));
            }
        }
        worst
    }
}

fn samples() -> usize {
    std::env::var("MATH_SAMPLES")
        .map_or(6000usize, |count| count.parse().unwrap())
        .next_multiple_of(768)
}

#[test]
fn errors_are_within_cudas_bounds() {
    let mut table: Vec<_> = FUNCTIONS.iter().map(|(_, zig, _)| format!("| `{zig}` |")).collect();
    for (column, width) in [Width(32), Width(64)].into_iter().enumerate() {
        let functions = || {
            FUNCTIONS
                .iter()
                .enumerate()
                .filter_map(|(row, (name, zig, bounds))| Some((row, name, zig, bounds[column]?)))
        };
        let source: String = functions()
            .map(|(_, name, zig, _)| width.kernel(&format!("k_{name}"), zig, 1))
            .collect();
        let programs = [Float::Fused, Float::Ieee]
            .map(|float| Settings { float, ..DEFAULT }.load(&format!("{HEADER}{source}")));
        let arguments = width.arguments(samples());
        for (row, name, _, bound) in functions() {
            let [fused, ieee] = programs.each_ref().map(|program| {
                let mut results = arguments.clone();
                program.run(&format!("k_{name}"), results.len(), [buffer(&mut results)]);
                width.judge(name, &arguments, &results, bound)
            });
            assert_eq!(fused, ieee, "fusing has changed {name}");
            _ = write!(table[row], " {fused:.2} | {bound} |");
        }
    }
    println!("{}", table.join("\n"));
}

#[test]
fn deterministic_routines_are_within_cudas_bounds_too() {
    for (column, width) in [Width(32), Width(64)].into_iter().enumerate() {
        let functions =
            FUNCTIONS.iter().filter_map(|(name, zig, bounds)| Some((name, zig, bounds[column]?)));
        let source: String = functions
            .clone()
            .map(|(name, zig, _)| width.kernel(&format!("k_{name}"), zig, 1))
            .collect();
        let program =
            Settings { float: Float::Deterministic, ..DEFAULT }.load(&format!("{HEADER}{source}"));
        // An `f32` that is subnormal, or that would be with half the value, may be taken for zero.
        let is_flushed =
            |x: f64| width.0 == 32 && x != 0.0 && x.abs() < 2.0 * f64::from(f32::MIN_POSITIVE);
        for (name, _, bound) in functions {
            let mut arguments = width.arguments(samples());
            arguments
                .retain(|&[x, y]| ![x, y, reference(name, x, y)[0]].into_iter().any(is_flushed));
            arguments.truncate(arguments.len() / 256 * 256);
            let mut results = arguments.clone();
            program.run(&format!("k_{name}"), results.len(), [buffer(&mut results)]);
            println!(
                "{name} in f{}: {:.2}",
                width.0,
                width.judge(name, &arguments, &results, bound)
            );
        }
    }
}

#[test]
fn halves_and_vectors_are_as_exact() {
    for (width, lanes) in [(Width(16), 1), (Width(16), 2), (Width(32), 3), (Width(64), 2)] {
        let builtins = FUNCTIONS.iter().filter(|(_, zig, _)| zig.starts_with('@'));
        let source: String = builtins
            .clone()
            .map(|(name, zig, _)| width.kernel(&format!("k_{name}"), zig, lanes))
            .collect();
        let (program, arguments) =
            (DEFAULT.load(&format!("{HEADER}{source}")), width.arguments(3072));
        for (name, _, bounds) in builtins {
            let mut results = arguments.clone();
            program.run(&format!("k_{name}"), results.len() / lanes, [buffer(&mut results)]);
            let bound = bounds[usize::from(width.0 == 64)].unwrap();
            width.judge(
                name,
                &arguments,
                &results,
                if width.0 == 16 { bound.min(1) } else { bound },
            );
        }
    }
}

#[test]
fn every_builtin_works_in_every_width_and_mode() {
    let expression = "@sin(x) + @cos(x) + @tan(x) + @exp(x) + @exp2(x) + @log(x) + @log2(x) + @log10(x) + @rem(-x, y) * @mod(-x, y)";
    let shapes = [(16, 1), (32, 1), (64, 1), (16, 4), (32, 4), (64, 4)];
    let source: String = shapes
        .iter()
        .map(|&(bits, lanes)| Width(bits).kernel(&format!("k{bits}_{lanes}"), expression, lanes))
        .collect();
    let x = 1.25f64;
    let expected = x.sin() + x.cos() + x.tan() + x.exp() + x.exp2() + x.ln() + x.log2() + x.log10()
        - 0.25 * 0.75;
    for float in [Float::Fused, Float::Ieee, Float::Fast] {
        let program = Settings { float, ..DEFAULT }.load(&format!("{HEADER}{source}"));
        for (bits, lanes) in shapes {
            let mut pairs = vec![[x, 1.0]; lanes];
            program.run(&format!("k{bits}_{lanes}"), 1, [buffer(&mut pairs)]);
            assert!(
                pairs
                    .iter()
                    .all(|[got, _]| (got - expected).abs() <= 8.0 * Width(bits).ulp(expected)),
                "{float:?}: {pairs:?}"
            );
        }
    }
}

/// The emulator's clock counts instructions. Those of a kernel that only copies are taken off.
#[test]
#[ignore = "slow: nvcc compiles their twins"]
fn the_f32_routines_are_about_as_short_as_nvccs() -> Outcome {
    emulator_only!(Device::new());
    let routines = [
        ("x", "x"),
        ("@sin(x)", "sinf(x)"),
        ("@cos(x)", "cosf(x)"),
        ("@exp(x)", "expf(x)"),
        ("@log(x)", "logf(x)"),
        ("std.math.pow(f32, x, io[1])", "powf(x, io[1])"),
        ("cuda.tanhf(x)", "tanhf(x)"),
        ("cuda.erff(x)", "erff(x)"),
    ];
    let (mut zig, mut cuda) = (HEADER.to_owned(), String::new());
    for (index, (ours, theirs)) in routines.iter().enumerate() {
        _ = writeln!(
            zig,
            "export fn k{index}(io: [*]volatile f32) callconv(.kernel) void {{ const x = io[0]; io[0] = {ours}; io[1] = @floatFromInt(cuda.clock()); }}"
        );
        _ = writeln!(
            cuda,
            "extern \"C\" __global__ void k{index}(volatile float *io) {{ float x = io[0]; io[0] = {theirs}; unsigned t; asm volatile(\"mov.u32 %0, %%clock;\" : \"=r\"(t) :: \"memory\"); io[1] = t; }}"
        );
    }
    let programs = [DEFAULT.load(&zig), Program::new(nvcc(&cuda))];
    assert_eq!(programs[0].count("f64"), 0);
    let count = |program: &Program, index: usize, x: f32| {
        let mut io = [x, 1.7];
        program.run(&format!("k{index}"), 1, [buffer(&mut io)]);
        io[1]
    };
    for (index, (name, _)) in routines.iter().enumerate().skip(1) {
        let counts = [0.01, 0.3, 0.8, 1.5, 3.0, 9.0, 40.0].map(|x| {
            programs.each_ref().map(|program| count(program, index, x) - count(program, 0, x))
        });
        let [ours, theirs] =
            counts.into_iter().max_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1]))).unwrap();
        println!("| `{name}` | {ours} | {theirs} | {:.2} |", ours / theirs);
        assert!(ours <= 1.5 * theirs && ours > 5.0, "{name}: {counts:?}");
    }
    Ok(())
}
