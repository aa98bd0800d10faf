//! What went wrong in a kernel, and how the report gets past a driver API that returns only codes.

use std::cell::Cell;
use std::fmt;

use crate::lanes::Mask;
use crate::program::{Access, Effect, Origin};

/// A kernel's illegal action: what it was, where in the source, and in which thread.
#[derive(Clone, Debug)]
pub struct Fault {
    pub(crate) kernel: String,
    pub(crate) cause: Cause,
    pub(crate) origin: Origin,
    pub(crate) thread: [u32; 3],
    pub(crate) block: [u32; 3],
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("out-of-bounds {access} at {place}")]
    OutOfBounds { access: Access, place: Place },
    #[error("{access} at address {address:#x}, where there is no {space} memory")]
    Unmapped { access: Access, address: u64, space: &'static str },
    #[error("misaligned {access} at {place}")]
    Misaligned { access: Access, place: Place },
    #[error("{access} in {found} memory, by an instruction that takes only {wanted} addresses")]
    WrongSpace { access: Access, found: &'static str, wanted: &'static str },
    #[error("the matrix's {part} is not a multiple of {bytes} bytes")]
    MisalignedMatrix { part: &'static str, bytes: u64 },
    #[error(
        "all 32 lanes must give the same address and stride, or descriptor, but this lane differs from lane 0"
    )]
    ScatteredMatrix,
    #[error("use after free: {access} at {place} and has been freed")]
    AfterFree { access: Access, place: Place },
    #[error("use after free: {access} in the stack frame of a function that has returned")]
    AfterReturn { access: Access },
    #[error("{access} of uninitialised memory at {place}")]
    Unwritten { access: Access, place: Place },
    #[error(
        "this reads a register that nothing has written, such as a variable that was never initialised"
    )]
    UnsetRegister,
    #[error("integer division by zero")]
    DivisionByZero,
    #[error("a NaN arises from operands that are not NaN")]
    Nan,
    #[error("an infinity arises from finite values")]
    Infinity,
    /// An undefined value, caused by `source`, was used where it matters.
    #[error("{source}")]
    Undefined { source: Box<Cause>, usage: Box<Origin> },
    #[error("data race: {access} at {place}")]
    Race { access: Access, place: Place, earlier: Box<EarlierAccess> },
    #[error(
        "data race: the source of this asynchronous copy was overwritten before the wait for the copy"
    )]
    SourceChanged,
    #[error(
        "the launch makes too many different accesses for the `race` check; check a smaller launch"
    )]
    TooLargeToCheck,
    #[error("data race between streams: {access} at {place}")]
    StreamRace { access: Access, place: Place, earlier: String },
    #[error("{access} to {region}, which kernels can only read")]
    ReadOnly { access: Access, region: String },
    #[error(
        "the launch has printed more than {0} MiB; print from fewer threads, or in several launches"
    )]
    TooMuchOutput(usize),
    #[error("the kernel trapped")]
    Trap,
    #[error("the assertion {0} failed")]
    Assertion(String),
    #[error("stack overflow, {calls} calls deep")]
    StackOverflow { calls: usize },
    #[error(
        "stack overflow, {calls} calls deep: the recursion needs more than the limit of {limit} bytes; \
         raise it with `ctx.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, bytes)`"
    )]
    StackLimit { calls: usize, limit: u32 },
    #[error("{0}")]
    BadJump(&'static str),
    #[error("the threads of one warp wait at different barriers; all must reach the same one")]
    DivergentBarrier,
    #[error(
        "the barrier is reached divergently: thread {thread:?} went round it, and ran the code after the barrier without waiting"
    )]
    SkippedBarrier { thread: (u32, u32, u32) },
    #[error(
        "the mask names lane {lane}, which went round this instruction, and ran the code after it"
    )]
    SkippedCollective { lane: usize },
    #[error("all 32 lanes must execute this together, but only those in {mask:#010x} do")]
    PartialWarp { mask: Mask },
    #[error("the lane is not in its own mask {mask:#010x}")]
    OutsideMask { mask: Mask },
    #[error("the shuffle reads lane {lane}, which does not take part in the shuffle")]
    AbsentLane { lane: usize },
    #[error("deadlock: every thread of the {group} waits, and none can go on")]
    Deadlock { group: &'static str, waits: Vec<String> },
    #[error(
        "{access} in the shared memory of another block, by an instruction that reaches only its own block's shared memory"
    )]
    OtherBlock { access: Access },
    #[error("{access} in the block of rank {rank}, but the cluster has only {blocks}")]
    NoSuchBlock { access: Access, rank: usize, blocks: usize },
    #[error(
        "{access} in the block of rank {rank}, which {state}; the blocks must meet at the cluster's barrier \
         before the first such access and after the last, and a pipeline's producer must call `finish`"
    )]
    AbsentBlock { access: Access, rank: usize, state: &'static str },
    #[error(
        "the block may exit before this asynchronous {0} of its shared memory has ended; commit the operation and wait for it before exiting"
    )]
    Abandoned(Effect),
    #[error("the thread arrives at the cluster's barrier again, without having waited there")]
    SecondArrival,
    #[error("the mbarrier at {place}, {problem}")]
    Mbarrier { place: Place, problem: String },
    #[error("{0}")]
    BadCopy(&'static str),
    #[error("{0}")]
    BadProduct(&'static str),
    #[error(
        "this instruction touches an accumulator that a `wgmma` may still be writing; wait for the `wgmma` first"
    )]
    EarlyAccumulator { product: Box<Origin> },
    #[error("the thread has {held} registers, so this cannot {change} them to {count}")]
    RegisterCount { held: u32, count: u32, change: &'static str },
    #[error(
        "the thread has not ended after {0} instructions; if it is slow rather than stuck, raise ZIGKERNEL_EMULATOR_STEPS"
    )]
    Endless(u64),
    #[error(
        "the kernel seems endless: for a long time no thread has ended or reached new memory; \
         if it is slow rather than stuck, raise ZIGKERNEL_EMULATOR_STEPS"
    )]
    NoProgress,
    #[error(
        "the kernel seems endless: the {0} blocks that the device holds at once all wait, and the others cannot \
         start; if the running blocks wait for the unstarted ones, launch fewer blocks"
    )]
    NoRoom(u32),
    #[error("the emulator does not implement {0}; run the kernel on a GPU")]
    Unsupported(String),
}

/// An offset in a region of memory.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) offset: i64,
    pub(crate) region: String,
    pub(crate) size: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "offset {} of {}, which has {} bytes", self.offset, self.region, self.size)
    }
}

/// The earlier of two racing accesses.
#[derive(Clone, Debug)]
pub(crate) struct EarlierAccess {
    pub(crate) access: Access,
    pub(crate) origin: Origin,
    /// `None` for a bulk copy or a `wgmma`.
    pub(crate) thread: Option<[u32; 3]>,
    pub(crate) block: [u32; 3],
    pub(crate) conflict: Conflict,
    /// The last `mbarrier` wait of one of the two sides, if that wait passed for an old phase.
    pub(crate) stale_wait: Option<Origin>,
}

/// Why two accesses race.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Conflict {
    Unordered,
    /// The accesses are unordered, and in different blocks.
    OtherBlock,
    /// The earlier access was released, and the thread has seen the release without acquiring it.
    NoAcquire,
    /// Both accesses are strong, but one only within its block.
    Scope,
    /// One access goes through the read-only cache.
    Cached,
    /// The earlier access is an asynchronous copy that has not been waited for.
    InFlight,
    /// The later access is an asynchronous copy.
    EarlyCopy,
    /// The earlier access is a bulk copy or a `wgmma`, which is not known to have ended.
    Unfinished(Effect),
    /// The later access is a bulk copy or a `wgmma`, and no proxy fence lies between the two.
    NoProxyFence,
    /// The earlier access is one of many to the same buffer, and may have been to another element.
    Crowd,
}

impl Conflict {
    fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::Unordered => return None,
            Self::OtherBlock => {
                "no barrier orders two blocks; use a flag, with `__threadfence` before setting it and after seeing it set"
            }
            Self::NoAcquire => {
                "this thread has seen the release, but needs a fence of the same scope, or an acquiring load, after that"
            }
            Self::Scope => "one of the two is atomic only within its own block",
            Self::Cached => {
                "a load through the read-only cache must not read what the same launch writes; use a plain load"
            }
            Self::InFlight => {
                "the earlier access is an asynchronous copy, which may write at any time until its thread waits for it"
            }
            Self::EarlyCopy => {
                "an asynchronous copy may write as soon as it is issued, so the barrier must come before it"
            }
            Self::Unfinished(Effect::Read) => {
                "the earlier operation may go on reading until a thread waits for it, so its memory cannot be reused before that wait"
            }
            Self::Unfinished(_) => {
                "the earlier operation may write at any time until a thread waits for it, at its mbarrier or by waiting for its group"
            }
            Self::NoProxyFence => {
                "a bulk copy or a `wgmma` sees a thread's writes only after a proxy fence; put `fenceAsyncProxy` after the write, or for global memory `fenceAsyncProxyGlobal`"
            }
            Self::Crowd => {
                "so many blocks touch this buffer that the race check no longer records which element each block touched; \
                 if the other thread cannot have touched this element, check a smaller grid"
            }
        })
    }
}

/// A [`Cause`] in one lane.
pub(crate) struct Trap {
    pub(crate) lane: usize,
    pub(crate) cause: Cause,
    /// `None` for the instruction and the warp that are running.
    pub(crate) blame: Option<Blame>,
}

/// An instruction, in one warp of the running block.
#[derive(Clone)]
pub(crate) struct Blame {
    pub(crate) origin: Origin,
    pub(crate) warp: usize,
}

impl Cause {
    #[cold]
    pub(crate) fn in_lane(self, lane: usize) -> Box<Trap> {
        Box::new(Trap { lane, cause: self, blame: None })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "kernel `{}`: {}", self.kernel, self.cause)?;
        writeln!(f, "  at {}", self.origin)?;
        write!(f, "  in {}", thread_name(self.thread, self.block))?;
        match &self.cause {
            Cause::Undefined { usage, .. } => write!(f, "\n  the value is used at {usage}"),
            Cause::Race { earlier, .. } => earlier.fmt(f),
            Cause::Deadlock { waits, .. } => {
                waits.iter().try_for_each(|wait| write!(f, "\n  {wait}"))
            }
            Cause::EarlyAccumulator { product } => write!(f, "\n  the `wgmma` is at {product}"),
            Cause::StreamRace { earlier, .. } => write!(f, "\n  {earlier}"),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for EarlierAccess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { access, origin, thread, block, conflict, stale_wait } = self;
        let relation = match conflict {
            Conflict::Cached => "it clashes",
            Conflict::NoProxyFence => "no proxy fence orders it",
            _ => "nothing orders it",
        };
        write!(f, "\n  {relation} with the {access} at {origin}")?;
        match *thread {
            Some(thread) => write!(f, "\n  in {}", thread_name(thread, *block))?,
            None => write!(f, "\n  for block {:?}", <(u32, u32, u32)>::from(*block))?,
        }
        if let Some(advice) = conflict.advice() {
            write!(f, "\n  {advice}")?;
        }
        if let Some(wait) = stale_wait {
            write!(f, "\n  the wait at {wait} passed at once, for an old phase; check its parity")?;
        }
        Ok(())
    }
}

fn thread_name([tx, ty, tz]: [u32; 3], [bx, by, bz]: [u32; 3]) -> String {
    format!("thread ({tx}, {ty}, {tz}) of block ({bx}, {by}, {bz})")
}

impl std::error::Error for Fault {}

thread_local! {
    /// Whether `catch_fault` runs on this thread. Launches on a GPU pay for this, so it is small.
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: Cell<Option<Box<Fault>>> = const { Cell::new(None) };
}

/// Runs `launch`. If a kernel that it launched faults, the fault is returned with its error.
///
/// Outside this function a fault is printed on stderr, since the driver can return only a code.
#[inline]
pub fn catch_fault<E>(
    launch: impl FnOnce() -> Result<(), E>,
) -> Result<(), (E, Option<Box<Fault>>)> {
    let outer = IS_CATCHING.replace(true);
    let result = launch();
    IS_CATCHING.set(outer);
    result.map_err(|error| (error, CAUGHT.take()))
}

/// Runs work whose faults do not belong to the current driver call, so they are printed instead of caught.
pub(crate) fn printing_faults<R>(work: impl FnOnce() -> R) -> R {
    let outer = IS_CATCHING.replace(false);
    let result = work();
    IS_CATCHING.set(outer);
    result
}

impl Fault {
    pub(crate) fn report(self: Box<Self>) {
        if IS_CATCHING.get() {
            CAUGHT.set(Some(self));
        } else {
            eprintln!("zigkernel emulator: {self}");
        }
    }
}
