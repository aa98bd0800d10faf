//! Device memory: the buffers that the host allocates, and the variables of modules.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use super::bytes::Bytes;
use super::marks::Marks;
use crate::address::WINDOWS;
use crate::device;
use crate::lock::lock;

/// Device addresses start above the host's, because host-visible memory keeps its host address.
const FIRST_ADDRESS: u64 = 1 << 57;

/// The spacing of allocations: more than a 32-bit index into 4-byte elements can cross.
const GAP: u64 = 1 << 36;

const REMEMBERED_FREES: usize = 4096;

pub(crate) enum Kind {
    Buffer {
        /// Whether to remember which bytes have been written.
        is_tracked: bool,
    },
    /// Managed or pinned memory, which the host reads through the same address.
    HostVisible,
    Variable {
        name: String,
        is_const: bool,
    },
}

pub(crate) struct Allocation {
    pub(crate) address: u64,
    pub(crate) bytes: Bytes,
    pub(crate) kind: Kind,
    /// Which bytes have been written, or `None` if all count as written.
    pub(crate) written: Option<Marks>,
}

impl Allocation {
    #[inline(always)]
    pub(crate) fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.bytes.len() as u64
    }

    /// Returns the host pointer for `len` bytes at a device address, if they all lie within bounds.
    #[inline(always)]
    pub(crate) fn range(&self, address: u64, len: usize) -> Option<*mut u8> {
        let offset = usize::try_from(address.checked_sub(self.address)?).ok()?;
        (offset.checked_add(len)? <= self.bytes.len())
            .then(|| self.bytes.as_ptr().wrapping_add(offset))
    }
}

/// A snapshot of all allocations. A launch holds one, so a free cannot release memory that it uses.
#[derive(Clone)]
pub(crate) struct GlobalMemory(Arc<BTreeMap<u64, Arc<Allocation>>>);

struct State {
    memory: GlobalMemory,
    next_address: u64,
    used: u64,
    /// The address and size of the most recently freed allocations, to explain a use after free.
    freed: VecDeque<(u64, u64)>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: std::sync::LazyLock<Mutex<State>> = std::sync::LazyLock::new(|| {
        Mutex::new(State {
            memory: GlobalMemory(Arc::default()),
            next_address: FIRST_ADDRESS,
            used: 0,
            freed: VecDeque::new(),
        })
    });
    lock(&STATE)
}

impl GlobalMemory {
    pub(crate) fn snapshot() -> Self {
        state().memory.clone()
    }

    pub(crate) fn used() -> u64 {
        state().used
    }

    /// Returns `None` if the device or the host is out of memory.
    pub(crate) fn allocate(len: usize, skew: u32, kind: Kind) -> Option<Arc<Allocation>> {
        let mut state = state();
        let used = state.used.checked_add(len as u64).filter(|&used| used <= device::MEMORY)?;
        let bytes = Bytes::try_new(len, skew)?;
        // Only buffers are tracked: the host writes host-visible memory unobserved, and variables
        // start zeroed.
        let is_tracked = matches!(kind, Kind::Buffer { is_tracked: true });
        let written = if is_tracked { Some(Marks::try_new(&bytes)?) } else { None };
        let address = match kind {
            Kind::HostVisible => bytes.as_ptr().expose_provenance() as u64,
            _ => state.unused_address() + bytes.skew(),
        };
        let allocation = Arc::new(Allocation { address, bytes, kind, written });
        Arc::make_mut(&mut state.memory.0).insert(address, Arc::clone(&allocation));
        state.used = used;
        Some(allocation)
    }

    /// Returns `false` if no allocation starts at `address`.
    pub(crate) fn free(address: u64) -> bool {
        let mut state = state();
        let Some(freed) = Arc::make_mut(&mut state.memory.0).remove(&address) else { return false };
        let size = freed.bytes.len() as u64;
        state.used -= size;
        state.freed.truncate(REMEMBERED_FREES - 1);
        state.freed.push_front((address, size));
        true
    }

    /// Returns the address and size of a recently freed allocation that contained `address`.
    pub(crate) fn freed(address: u64) -> Option<(u64, u64)> {
        state().freed.iter().copied().find(|&(start, size)| address.wrapping_sub(start) < size)
    }

    /// A cache index for the allocation at `address`. Consecutive allocations get different slots.
    #[inline(always)]
    pub(crate) fn slot(address: u64) -> usize {
        (address / GAP) as usize
    }

    /// Returns the allocation that contains `address`, or else the one it most likely overran.
    pub(crate) fn nearest(&self, address: u64) -> Option<&Arc<Allocation>> {
        let distance = |allocation: &Allocation| {
            let end = allocation.address + allocation.bytes.len() as u64;
            address.saturating_sub(end).max(allocation.address.saturating_sub(address))
        };
        let below = self.0.range(..=address).next_back().map(|(_, below)| below);
        if below.is_some_and(|below| distance(below) == 0) {
            return below;
        }
        let above = self.0.range(address..).next().map(|(_, above)| above);
        let nearest = below.into_iter().chain(above).min_by_key(|allocation| distance(allocation));
        nearest.filter(|allocation| distance(allocation) < GAP / 2)
    }
}

impl State {
    /// Hands out addresses round-robin, so that a freed address stays invalid for a long time.
    fn unused_address(&mut self) -> u64 {
        loop {
            let address = self.next_address;
            self.next_address =
                if address + 2 * GAP < WINDOWS { address + GAP } else { FIRST_ADDRESS };
            if self.memory.0.range(address..address + GAP).next().is_none() {
                return address;
            }
        }
    }
}
