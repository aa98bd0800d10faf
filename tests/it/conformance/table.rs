//! Runs a table of calls through the pipeline, and compares the results with a reference. In the
//! second tier, nvcc's code for the same calls must agree with both.
//!
//! An expression can use its arguments `a` to `d`, its `lane`, and the pointers `global` and `shared`,
//! each to a copy of `a`. `MASK` is some of the lanes, and `member` says whether this is one.

use std::fmt::Write;

use super::value::{Type, Value};
use super::{IMPORTS, programs};
use crate::host::host_library;
use crate::nvidia::nvcc;
use crate::pipeline::{Program, buffer};
use crate::support::{is_thorough, random};

pub(super) const MASK: u32 = 0x8f0f_00f6;
const CASES: usize = 4096;
/// How many of them are also worked out at compile time.
const FOLDED: usize = 48;

pub(super) type Arguments = [u64; 4];
/// From the arguments of a warp, and a lane.
type Reference = Box<dyn Fn(&[Arguments], usize) -> Expected>;

pub(super) struct Row {
    pub(super) zig: String,
    /// Empty if CUDA has no such function.
    pub(super) cuda: String,
    pub(super) params: Vec<Type>,
    pub(super) reference: Reference,
}

pub(super) enum Expected {
    Exactly(Type, u64),
    /// An `f32`, and the error that is allowed.
    Near(f64, f64),
    /// The documentation does not say.
    Anything,
}

impl<T: Value> From<T> for Expected {
    fn from(value: T) -> Self {
        Self::Exactly(T::TYPE, value.word())
    }
}

impl Expected {
    fn admits(&self, word: u64) -> bool {
        match *self {
            Self::Exactly(ty, expected) => ty.canonical(expected) == ty.canonical(word),
            Self::Near(exact, error) => (f64::from(f32::from_word(word)) - exact).abs() <= error,
            Self::Anything => true,
        }
    }
}

/// A row whose reference sees, for each argument, the values of all 32 lanes.
macro_rules! warp_row {
    ($zig:expr, $cuda:expr, |$lane:pat_param, $($name:ident: $ty:ty),*| $body:expr) => {
        $crate::conformance::table::Row {
            zig: $zig.to_string(),
            cuda: $cuda.to_string(),
            params: vec![$(<$ty as $crate::conformance::value::Value>::TYPE),*],
            reference: Box::new(move |warp, $lane| {
                let mut columns = 0..;
                $(let $name: [$ty; 32] = $crate::conformance::table::column(warp, columns.next().unwrap());)*
                $body.into()
            }),
        }
    };
}

/// With one expression, it is CUDA's, and ours is that with `cuda.` before it.
macro_rules! row {
    ($call:expr => |$($name:ident: $ty:ty),*| $body:expr) => {
        row!(format!("cuda.{}", $call), $call, |$($name: $ty),*| $body)
    };
    ($zig:expr, $cuda:expr, |$($name:ident: $ty:ty),*| $body:expr) => {
        warp_row!($zig, $cuda, |lane, $($name: $ty),*| {
            $(let $name = $name[lane];)*
            $body
        })
    };
}

pub(super) fn column<T: Value>(warp: &[Arguments], index: usize) -> [T; 32] {
    std::array::from_fn(|lane| T::from_word(warp[lane][index]))
}

/// Rows that need a GPU.
pub(super) fn check(rows: &[Row]) {
    check_on_device(rows, "");
}

/// Rows that must also hold on the host and at compile time.
pub(super) fn check_pure(rows: &[Row]) {
    let (mut folding, mut host) =
        (String::new(), format!("{IMPORTS}{}", include_str!("prelude.zig")));
    for (index, row) in rows.iter().enumerate() {
        let cases = format!("{:?}", &row.cases()[..FOLDED]).replace('[', ".{").replace(']', "}");
        let call = row.zig_call();
        _ = writeln!(
            folding,
            "export fn folded{index}(out: *[{FOLDED}]u64) callconv(.kernel) void {{
                out.* = comptime results: {{
                    @setEvalBranchQuota(1_000_000);
                    var results: [{FOLDED}]u64 = undefined;
                    for (&results, [_][4]u64{}) |*result, in| {{ {call} result.* = word; }}
                    break :results results;
                }};
            }}",
            &cases[1..]
        );
        _ = writeln!(host, "export fn k{index}(in: *const [4]u64) u64 {{ {call} return word; }}");
    }

    let program = check_on_device(rows, &folding);
    let library = is_thorough().then(|| host_library(&host));
    for (index, row) in rows.iter().enumerate() {
        let (cases, mut folded) = (row.cases(), [0; FOLDED]);
        program.run(&format!("folded{index}"), 1, [buffer(&mut folded)]);
        row.verify("at compile time", &cases, &folded);
        let Some(library) = &library else { continue };
        let function =
            unsafe { library.get::<extern "C" fn(&Arguments) -> u64>(&*format!("k{index}")) }
                .unwrap();
        row.verify("on the host", &cases, &Vec::from_iter(cases.iter().map(|case| function(case))));
    }
}

fn check_on_device(rows: &[Row], more: &str) -> Program {
    let mut zig = format!("{}{more}const MASK: u32 = {MASK};\n", include_str!("prelude.zig"));
    let mut cuda = format!("{}const unsigned MASK = {MASK}u;\n", include_str!("prelude.cu"));
    for (index, row) in rows.iter().enumerate() {
        zig += &row.zig_kernel(index);
        cuda += &row.cuda_kernel(index);
    }
    let mut ours = programs("sm_75", &zig);
    let theirs = is_thorough().then(|| Program::new(nvcc(&cuda)));

    for (index, row) in rows.iter().enumerate() {
        let cases = row.cases();
        let run = |program: &Program| {
            let mut results = vec![0u64; CASES];
            program.run(
                &format!("k{index}"),
                CASES,
                [buffer(&mut cases.clone()), buffer(&mut results)],
            );
            results
        };
        let from_nvcc = theirs.as_ref().filter(|_| !row.cuda.is_empty()).map(run);
        from_nvcc.iter().for_each(|results| row.verify("from nvcc", &cases, results));
        for (program, arch) in ours.iter().zip(["for sm_75", "for sm_80"]) {
            let results = run(program);
            row.verify(arch, &cases, &results);
            for ((ours, theirs), case) in results.iter().zip(from_nvcc.iter().flatten()).zip(&cases)
            {
                assert_eq!(ours, theirs, "{} {arch} is not as from nvcc, with {case:x?}", row.zig);
            }
        }
    }
    ours.remove(0)
}

impl Row {
    /// Pairs of edges first, and then seeded random ones.
    fn cases(&self) -> Vec<Arguments> {
        let edges: Vec<_> = self.params.iter().map(|ty| ty.edges()).collect();
        let paired: usize = edges.iter().take(2).map(Vec::len).product();
        let mut words = random(8);
        let case = |case: usize| {
            std::array::from_fn(|index| {
                let (word, Some(own)) = (words.next().unwrap(), edges.get(index)) else { return 0 };
                match index {
                    _ if case >= paired => self.params[index].sample(word),
                    0 => own[case % own.len()],
                    1 => own[(case / edges[0].len() + case % edges[0].len() * 5) % own.len()],
                    _ => own[word as usize % own.len()],
                }
            })
        };
        (0..CASES).map(case).collect()
    }

    fn verify(&self, place: &str, cases: &[Arguments], results: &[u64]) {
        let mut specified = 0;
        for (index, &result) in results.iter().enumerate() {
            let expected = (self.reference)(&cases[index / 32 * 32..], index % 32);
            specified += usize::from(!matches!(expected, Expected::Anything));
            assert!(
                expected.admits(result),
                "{} {place} gives {result:#x} in case {index}, with {:x?}",
                self.zig,
                cases[index]
            );
        }
        assert!(specified > results.len() / 20, "the reference says too little about {}", self.zig);
    }

    fn arguments(&self) -> impl Iterator<Item = (usize, (char, &Type))> {
        ('a'..).zip(&self.params).enumerate()
    }

    /// Statements that make `word` from `in`.
    fn zig_call(&self) -> String {
        let arguments = self.arguments().map(|(index, (name, ty))| {
            format!("const {name} = fromWord({}, in[{index}]); _ = .{{{name}}}; ", ty.zig)
        });
        format!("{}const word = toWord({});", String::from_iter(arguments), self.zig)
    }

    fn zig_kernel(&self, index: usize) -> String {
        let ty = self.params[0].zig;
        format!(
            "export fn k{index}(cases: [*][4]u64, out: [*]u64) callconv(.kernel) void {{
                const in = &cases[cuda.types.globalThreadIdx()];
                const lane = cuda.__lane_id();
                const member = (MASK >> @truncate(lane)) & 1 == 1;
                const global: *{ty} = @ptrCast(in);
                const shared = &cuda.shared_mem.SharedArray({ty}, 256).ptr()[cuda.threadIdx().x];
                shared.* = global.*;
                _ = .{{member}};
                {}
                out[cuda.types.globalThreadIdx()] = word;
            }}\n",
            self.zig_call()
        )
    }

    fn cuda_kernel(&self, index: usize) -> String {
        if self.cuda.is_empty() {
            return String::new();
        }
        let ty = self.params[0].cuda;
        let arguments = self
            .arguments()
            .map(|(index, (name, ty))| format!("auto {name} = cast<{}>(in[{index}]); ", ty.cuda));
        format!(
            "extern \"C\" __global__ void k{index}(Word *cases, Word *out) {{
                unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, lane = thread % 32;
                bool member = MASK >> lane & 1;
                Word *in = cases + 4 * thread;
                __shared__ {ty} tile[256];
                {ty} *global = ({ty} *)in, *shared = tile + threadIdx.x;
                {}*shared = a;
                out[thread] = cast<Word>({});
            }}\n",
            String::from_iter(arguments),
            self.cuda
        )
    }
}
