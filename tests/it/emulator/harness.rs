//! Runs a few lines of PTX in many threads. ptxas sees each kernel first, so only real PTX is tested.
//!
//! The lines can use, for `n` from 0 to 7, `%xn` (64 bits), `%rn` (32), `%hn` (16) and `%pn`, and also
//! `%tid_x`, `%id` (the index in the grid) and `%row`, the address of the thread's eight words.

use zigkernel::__private::{Code, Image, Loaded};
use zigkernel::{Error, Launch};

use crate::support::{Device, random};

pub(crate) type Words = [u64; 8];

/// A module with a kernel for each of `bodies`. Each thread's `%x` registers start as its words,
/// and go back there at the end; the narrower registers start as their low bits.
pub(crate) struct Kernels {
    pub(crate) device: Device,
    loaded: Loaded,
}

impl Kernels {
    pub(crate) fn new(declarations: &str, bodies: &[impl AsRef<str>]) -> Self {
        let each =
            |line: &str| (0..8).map(|n| line.replace('#', &n.to_string())).collect::<String>();
        let load = each(
            "ld.u64 %x#, [%row+OFFSET#]; cvt.u32.u64 %r#, %x#; cvt.u16.u64 %h#, %x#; and.b32 %t, %r#, 1; setp.ne.u32 %p#, %t, 0;\n",
        );
        let store = each("st.u64 [%row+OFFSET#], %x#;\n");
        let mut ptx = format!(".version 8.7\n.target sm_90\n.address_size 64\n{declarations}\n");
        for (index, body) in bodies.iter().enumerate() {
            ptx += &format!(
                ".visible .entry k{index}(.param .u64 rows) {{
                .reg .b64 %x<8>, %row; .reg .b32 %r<8>, %t, %id, %tid_x; .reg .b16 %h<8>; .reg .pred %p<8>;
                mov.u32 %tid_x, %tid.x; mov.u32 %id, %ctaid.x; mov.u32 %t, %ntid.x; mad.lo.u32 %id, %id, %t, %tid_x;
                ld.param.u64 %row, [rows]; mad.wide.u32 %row, %id, 64, %row;
                {load}{}\n{store}ret; }}\n",
                body.as_ref()
            );
        }
        let ptx =
            (0..8).fold(ptx, |ptx, n| ptx.replace(&format!("OFFSET{n}"), &(8 * n).to_string()));
        assemble(&ptx);

        let kernels =
            Vec::from_iter((0..bodies.len()).map(|index| (&*format!("k{index}").leak(), 1024)))
                .leak();
        let images = vec![Image { arch: "sm_90", ptx: ptx.leak() }].leak();
        let device = Device::new();
        let loaded = Loaded::new(
            &device.ctx,
            Box::leak(Box::new(Code { file: "test", id: "", kernels, globals: &[], images })),
        )
        .unwrap();
        Self { device, loaded }
    }

    pub(crate) fn one(declarations: &str, body: &str) -> Self {
        Self::new(declarations, &[body])
    }

    pub(crate) fn launch(
        &self,
        index: usize,
        launch: Launch,
        rows: &[Words],
    ) -> Result<Vec<Words>, Error> {
        let (stream, mut rows) = (&self.device.stream, self.device.upload(rows));
        let call = self.loaded.call(index, stream, launch)?;
        unsafe { call.launch(&mut [call.write(&mut rows, "rows", 8, false)?.argument()])? };
        Ok(self.device.read(&rows))
    }

    /// Runs one block on zeros, and gives each thread's `%x0`.
    pub(crate) fn block(&self, index: usize, threads: u32) -> Result<Vec<u64>, Error> {
        let rows = self.launch(index, Launch::new(1, threads), &vec![[0; 8]; threads as usize])?;
        Ok(rows.iter().map(|row| row[0]).collect())
    }
}

fn assemble(ptx: &str) {
    let said = crate::pipeline::ptxas(ptx, &["-arch=sm_90", "-O0"]);
    assert!(!said.ends_with("FAILED"), "{said}");
}

/// What an instruction gives for its operands; `None` where the ISA does not say.
type Reference = Box<dyn Fn([u64; 4]) -> Option<u64>>;

/// Instructions that write register 0 from registers 1 to 4, each with its reference.
#[derive(Default)]
pub(crate) struct Table(Vec<(String, Vec<u64>, Reference)>);

impl Table {
    /// The operands are every pair of `edges`, and then random ones.
    pub(crate) fn add<R: Into<Option<u64>>>(
        &mut self,
        text: impl ToString,
        edges: &[u64],
        reference: impl Fn([u64; 4]) -> R + 'static,
    ) {
        self.0.push((
            text.to_string(),
            edges.to_vec(),
            Box::new(move |operands| reference(operands).into()),
        ));
    }

    #[track_caller]
    pub(crate) fn check(self) {
        let bodies: Vec<_> =
            self.0.iter().map(|(text, ..)| format!("{text}; {}", widen_result(text))).collect();
        let kernels = Kernels::new("", &bodies);
        let mut failures = Vec::new();
        for (index, (text, edges, reference)) in self.0.iter().enumerate() {
            let rows = operands(edges);
            let results = kernels.launch(index, Launch::new(rows.len() as u32 / 64, 64), &rows);
            let results = results.unwrap_or_else(|error| panic!("{text}: {error}"));
            let mask = u64::MAX >> (64 - result_bits(text));
            let mut specified = 0;
            failures.extend(rows.iter().zip(results).find_map(|(row, result)| {
                let operands = [row[1], row[2], row[3], row[4]];
                let expected = reference(operands)? & mask;
                specified += 1;
                (result[0] != expected).then(|| {
                    format!("{text} of {operands:x?} is {:x}, not {expected:x}", result[0])
                })
            }));
            assert!(specified > 0, "{text} was never checked");
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    }
}

/// The width of the last register 0 that `text` names.
fn result_bits(text: &str) -> u32 {
    let registers = [("%x0", 64), ("%r0", 32), ("%h0", 16), ("%p0", 1)];
    registers.into_iter().max_by_key(|(name, _)| text.rfind(name)).unwrap().1
}

fn widen_result(text: &str) -> &'static str {
    match result_bits(text) {
        64 => "",
        32 => "cvt.u64.u32 %x0, %r0;",
        16 => "cvt.u64.u16 %x0, %h0;",
        _ => "selp.u64 %x0, 1, 0, %p0;",
    }
}

fn operands(edges: &[u64]) -> Vec<Words> {
    let mut words = random(7);
    let mut rows = Vec::new();
    for (&a, &b) in edges.iter().flat_map(|a| edges.iter().map(move |b| (a, b))) {
        for _ in 0..3 {
            let [c, d] = [(); 2].map(|()| edges[words.next().unwrap() as usize % edges.len()]);
            rows.push([0, a, b, c, d, 0, 0, 0]);
        }
    }
    let len = (rows.len() + 2000).next_multiple_of(64);
    rows.resize_with(len, || [(); 8].map(|()| words.next().unwrap()));
    rows
}

/// Small numbers, and those around each width's limits.
pub(crate) fn integer_edges() -> Vec<u64> {
    let around = [7, 8, 15, 16, 31, 32, 63].into_iter().flat_map(|bit| [(1 << bit) - 1, 1 << bit]);
    let positive: Vec<u64> =
        [0, 1, 2, 5, 15, 16, 24, 31, 32, 33, 63, 64, 65].into_iter().chain(around).collect();
    positive.iter().copied().chain([1, 2, 128, 1 << 15, 1 << 31].map(u64::wrapping_neg)).collect()
}

/// An integer type, with the registers that hold it.
#[derive(Clone, Copy)]
pub(crate) struct Int {
    pub(crate) bits: u32,
    pub(crate) signed: bool,
}

impl Int {
    pub(crate) fn all(widths: &[u32]) -> Vec<Self> {
        widths.iter().flat_map(|&bits| [false, true].map(|signed| Self { bits, signed })).collect()
    }

    /// `text` with `T` as the type, `B` as its untyped form, and `%v` as its registers.
    pub(crate) fn fill(self, text: &str) -> String {
        let name = format!(".{}{}", if self.signed { 's' } else { 'u' }, self.bits);
        text.replace(".T", &name)
            .replace(".B", &format!(".b{}", self.bits))
            .replace("%v", register(self.bits))
    }

    pub(crate) fn value(self, bits: u64) -> i128 {
        let unsigned = i128::from(bits) % (1 << self.bits);
        if unsigned > *self.range().end() { unsigned - (1 << self.bits) } else { unsigned }
    }

    pub(crate) fn range(self) -> std::ops::RangeInclusive<i128> {
        if self.signed {
            -(1 << (self.bits - 1))..=(1 << (self.bits - 1)) - 1
        } else {
            0..=(1 << self.bits) - 1
        }
    }

    pub(crate) fn clamp(self, value: i128) -> u64 {
        value.clamp(*self.range().start(), *self.range().end()) as u64
    }
}

pub(crate) fn register(bits: u32) -> &'static str {
    match bits {
        64 => "%x",
        32 => "%r",
        _ => "%h",
    }
}
