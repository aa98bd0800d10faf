//! Runs one algorithm on seeded data, in our version and in CUB's, and checks both against plain
//! Rust.

use std::sync::Arc;

use libloading::os::unix::Symbol;
use zigkernel::Reinterpreted;
use zigkernel::cudarc::driver::{CudaSlice, CudaStream, DevicePtr};
use zigkernel_algorithms::{Algorithms, Operator};
use zigkernel_peers::{Algorithm, Program};

use crate::Result;

const BINS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task {
    Sum,
    ArgMax,
    InclusiveSum,
    Select,
    ByteHistogram,
    FloatHistogram,
    Sort,
    SortPairs,
}

pub(super) const TASKS: [Task; 8] = [
    Task::Sum,
    Task::ArgMax,
    Task::InclusiveSum,
    Task::Select,
    Task::ByteHistogram,
    Task::FloatHistogram,
    Task::Sort,
    Task::SortPairs,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Ours,
    Cub,
}

impl Task {
    /// The task's name, which is also the name of its function in `cub_twins.cu`.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::ArgMax => "arg_max",
            Self::InclusiveSum => "inclusive_sum",
            Self::Select => "select_flagged",
            Self::ByteHistogram => "byte_histogram",
            Self::FloatHistogram => "float_histogram",
            Self::Sort => "sort",
            Self::SortPairs => "sort_pairs",
        }
    }

    pub(super) fn is_in_place(self) -> bool {
        matches!(self, Self::Sort | Self::SortPairs)
    }
}

/// Inputs and outputs are `u32` buffers, which each task reinterprets as its own element type.
pub(super) struct Contest {
    stream: Arc<CudaStream>,
    task: Task,
    algorithms: Algorithms,
    twin: Symbol<Algorithm>,
    twin_scratch: CudaSlice<u8>,
    words: [Vec<u32>; 2],
    inputs: [CudaSlice<u32>; 2],
    outputs: [CudaSlice<u32>; 2],
}

impl Contest {
    /// `len` must be at least 512, and `peer` must outlive the contest.
    pub(super) fn new(
        stream: &Arc<CudaStream>,
        peer: &Program,
        task: Task,
        len: usize,
    ) -> Result<Self> {
        let mut generator = fastrand::Rng::with_seed(1);
        let is_float = matches!(task, Task::Sum | Task::ArgMax | Task::FloatHistogram);
        let first = Vec::from_iter(
            (0..len).map(|_| if is_float { generator.f32().to_bits() } else { generator.u32(..) }),
        );
        // `Select` reads these bytes as flags, and the mask leaves about half of them set.
        let mask = if task == Task::Select { 0x0101_0101 } else { u32::MAX };
        let second = Vec::from_iter((0..len).map(|_| generator.u32(..) & mask));

        // SAFETY: every function of that file has this type.
        let twin = unsafe { peer.function::<Algorithm>(task.name()) }?;
        let mut bytes = 0;
        status(twin(0, &mut bytes, 0, 0, 0, 0, twin_len(task, len)))?;
        Ok(Self {
            stream: stream.clone(),
            task,
            algorithms: zigkernel_algorithms::load(stream.context())?,
            twin,
            twin_scratch: stream.alloc_zeros(bytes)?,
            inputs: [stream.clone_htod(&first)?, stream.clone_htod(&second)?],
            outputs: [stream.alloc_zeros(len)?, stream.alloc_zeros(len)?],
            words: [first, second],
        })
    }

    pub(super) fn launch(&mut self, side: Side) -> Result<()> {
        if side == Side::Ours {
            return self.launch_ours();
        }
        let address = |buffer: &CudaSlice<u32>| buffer.device_ptr(&self.stream).0;
        let ([first, second], [out, other]) =
            (self.inputs.each_ref().map(address), self.outputs.each_ref().map(address));
        let (scratch, mut bytes) =
            (self.twin_scratch.device_ptr(&self.stream).0, self.twin_scratch.len());
        status((self.twin)(
            scratch,
            &mut bytes,
            first,
            second,
            out,
            other,
            twin_len(self.task, self.words[0].len()),
        ))
    }

    /// Copies the inputs to the outputs, if the task works in place.
    pub(super) fn copy_input(&mut self) -> Result<()> {
        let count =
            usize::from(self.task.is_in_place()) + usize::from(self.task == Task::SortPairs);
        for (input, output) in self.inputs.iter().zip(&mut self.outputs).take(count) {
            self.stream.memcpy_dtod(input, output)?;
        }
        Ok(())
    }

    fn launch_ours(&mut self) -> Result<()> {
        self.copy_input()?;
        let Self { stream, algorithms, inputs: [first, second], outputs: [out, other], .. } = self;
        // SAFETY: any bits are valid as any of these numbers.
        Ok(unsafe {
            let (floats, bytes) =
                (Reinterpreted::<_, f32>::new(&*first), Reinterpreted::<_, u8>::new(&*first));
            match self.task {
                Task::Sum => algorithms.reduce_into(
                    stream,
                    Operator::Sum,
                    &floats,
                    &mut Reinterpreted::new(out),
                ),
                Task::ArgMax => {
                    algorithms.arg_max_into(stream, &floats, &mut Reinterpreted::new(other))
                }
                Task::InclusiveSum => algorithms.inclusive_sum(stream, first, out),
                Task::Select => {
                    let flags =
                        second.transmute::<u8>(first.len()).ok_or("the flags do not fit")?;
                    algorithms.select_into(
                        stream,
                        first,
                        &flags,
                        out,
                        &mut Reinterpreted::new(other),
                    )
                }
                Task::ByteHistogram => algorithms.histogram(
                    stream,
                    &bytes,
                    ..,
                    &mut Reinterpreted::new(&mut out.slice_mut(..2 * BINS)),
                ),
                Task::FloatHistogram => algorithms.histogram(
                    stream,
                    &floats,
                    0.0..1.0,
                    &mut Reinterpreted::new(&mut out.slice_mut(..2 * BINS)),
                ),
                Task::Sort => algorithms.sort(stream, out),
                Task::SortPairs => algorithms.sort_pairs(stream, out, other),
            }
        }?)
    }

    /// Checks the result, and clears the outputs so that the other side cannot pass on this side's
    /// result.
    pub(super) fn check(&mut self, side: Side) -> Result<()> {
        let [out, other] =
            [self.stream.clone_dtoh(&self.outputs[0])?, self.stream.clone_dtoh(&self.outputs[1])?];
        for output in &mut self.outputs {
            self.stream.memset_zeros(output)?;
        }
        if self.is_right(side, &out, &other) {
            Ok(())
        } else {
            Err(format!("{side:?}: `{}` is wrong", self.task.name()).into())
        }
    }

    fn is_right(&self, side: Side, out: &[u32], other: &[u32]) -> bool {
        let [first, second] = &self.words;
        let floats = || first.iter().map(|&word| f32::from_bits(word));
        let has_counts = |bins: &mut dyn Iterator<Item = usize>| {
            let mut counts = [0; BINS];
            for bin in bins {
                counts[bin] += 1;
            }
            // Our counts have 64 bits, and CUB's have 32.
            out.iter().step_by(if side == Side::Ours { 2 } else { 1 }).take(BINS).eq(&counts)
        };
        match self.task {
            Task::Sum => {
                (f64::from(f32::from_bits(out[0])) / floats().map(f64::from).sum::<f64>() - 1.0)
                    .abs()
                    < 1e-4
            }
            Task::ArgMax => {
                let most = floats().fold(0.0, f32::max);
                floats().position(|value| value == most) == Some(other[0] as usize)
            }
            Task::InclusiveSum => {
                out[0] == first[0]
                    && (1..out.len()).all(|i| out[i] == out[i - 1].wrapping_add(first[i]))
            }
            Task::Select => {
                let flags = second.iter().flat_map(|word| word.to_le_bytes());
                let kept =
                    first.iter().zip(flags).filter(|&(_, flag)| flag != 0).map(|(value, _)| value);
                kept.eq(out.iter().take(other[0] as usize))
            }
            Task::ByteHistogram => {
                has_counts(&mut first.iter().flat_map(|word| word.to_le_bytes()).map(usize::from))
            }
            Task::FloatHistogram => {
                has_counts(&mut floats().map(|value| (value * BINS as f32) as usize))
            }
            Task::Sort | Task::SortPairs => {
                let mut pairs = Vec::from_iter(first.iter().zip(second));
                pairs.sort_by_key(|&(key, _)| key);
                let (keys, values): (Vec<u32>, Vec<u32>) =
                    pairs.into_iter().map(|(key, value)| (*key, *value)).unzip();
                out == keys && (self.task == Task::Sort || other == values)
            }
        }
    }
}

fn twin_len(task: Task, words: usize) -> i32 {
    (if task == Task::ByteHistogram { 4 * words } else { words }) as i32
}

fn status(code: i32) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(format!("CUB returned status {code}").into()) }
}
