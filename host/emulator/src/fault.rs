//! What went wrong in a kernel, and how the report gets past a driver API that returns only codes.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use crate::driver::Status;
use crate::lanes::Mask;
use crate::memory::{Access, Place};
use crate::program::Origin;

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
    #[error("use after free: {access} at {place} and has been freed")]
    AfterFree { access: Access, place: Place },
    #[error("use after free: {access} in the stack frame of a function that has returned")]
    AfterReturn { access: Access },
    #[error("{access} of uninitialised memory at {place}")]
    Unwritten { access: Access, place: Place },
    #[error("{source}")]
    Undefined { source: Box<Cause>, usage: Arc<Origin> },
    /// The other access comes with its instruction, its thread and its block.
    #[error("data race: {access} at {place}")]
    Race { access: Access, place: Place, other: Box<Rival> },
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
    #[error("{0}")]
    BadJump(&'static str),
    #[error("the threads of one warp wait at different barriers; all must reach the same one")]
    DivergentBarrier,
    #[error(
        "the barrier is reached divergently: thread {thread:?} went round it, and on with the code after it"
    )]
    SkippedBarrier { thread: (u32, u32, u32) },
    #[error(
        "the mask names lane {lane}, which went round this instruction, and on with the code after it"
    )]
    SkippedCollective { lane: usize },
    #[error("all 32 lanes must execute this together, but only those in {mask:#010x} do")]
    PartialWarp { mask: Mask },
    #[error("the lane is not in its own mask {mask:#010x}")]
    OutsideMask { mask: Mask },
    #[error("the shuffle reads lane {lane}, which does not take part in it")]
    AbsentLane { lane: usize },
    #[error("deadlock: every thread of the block waits, and none can go on")]
    Deadlock,
    #[error(
        "the thread has not ended after {0} instructions; if it would, raise ZIGKERNEL_EMULATOR_STEPS"
    )]
    Endless(u64),
    #[error("the emulator does not implement this instruction; run the kernel on a GPU")]
    Unsupported,
}

/// A [`Cause`] in one lane of the running warp.
pub(crate) struct Trap {
    pub(crate) lane: usize,
    pub(crate) cause: Cause,
}

impl Cause {
    #[cold]
    pub(crate) fn in_lane(self, lane: usize) -> Box<Trap> {
        Box::new(Trap { lane, cause: self })
    }

    /// The code that a GPU's driver gives for the same fault.
    fn status(&self) -> Status {
        match self {
            Self::OutOfBounds { .. }
            | Self::Unmapped { .. }
            | Self::ReadOnly { .. }
            | Self::AfterFree { .. } => Status::IllegalAddress,
            Self::Misaligned { .. } => Status::MisalignedAddress,
            Self::StackOverflow { .. } => Status::HardwareStackError,
            Self::Assertion(_) => Status::Assert,
            Self::Endless(_) => Status::LaunchTimeout,
            Self::Unsupported => Status::NotSupported,
            _ => Status::LaunchFailed,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "kernel `{}`: {}", self.kernel, self.cause)?;
        writeln!(f, "  at {}", self.origin)?;
        write!(f, "  in {}", thread_name(self.thread, self.block))?;
        match &self.cause {
            Cause::Undefined { usage, .. } => write!(f, "\n  the value is used at {usage}"),
            Cause::Race { other, .. } => {
                let Rival { access, origin, thread, block } = &**other;
                write!(
                    f,
                    "\n  nothing orders it with the {access} at {origin}\n  in {}",
                    thread_name(*thread, *block)
                )
            }
            _ => Ok(()),
        }
    }
}

/// The earlier access of a race.
#[derive(Clone, Debug)]
pub(crate) struct Rival {
    pub(crate) access: Access,
    pub(crate) origin: Arc<Origin>,
    pub(crate) thread: [u32; 3],
    pub(crate) block: [u32; 3],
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

/// Runs `launch`, and adds to its error the fault of a kernel that it launched.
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

impl Fault {
    pub(crate) fn report(self) -> Status {
        let status = self.cause.status();
        if IS_CATCHING.get() {
            CAUGHT.set(Some(Box::new(self)));
        } else {
            eprintln!("zigkernel emulator: {self}");
        }
        status
    }
}
