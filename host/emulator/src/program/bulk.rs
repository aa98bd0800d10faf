//! Bulk copies (TMA): `cp.async.bulk` and `cp.reduce.async.bulk`, which a single thread starts.

use zigkernel_ptx::Type;

use super::access::{Address, Reach};
use super::mbarrier::BarrierAddress;
use super::register::{Register, Use, Visitor};
use super::update::Update;

pub(crate) struct BulkCopy {
    /// The shared-memory side: the destination if there is a `delivery`, and otherwise the source.
    pub(crate) shared: Address,
    pub(crate) reach: Reach,
    pub(crate) other: Extent,
    /// `None` for a copy to global memory, which joins its thread's uncommitted bulk async-group.
    pub(crate) delivery: Option<Delivery>,
    /// For a reduction, the update to apply for each element type that the destination may have.
    pub(crate) updates: Option<Vec<(Type, Update)>>,
}

/// The other side of a bulk copy: a range of bytes, or a tile of a tensor.
pub(crate) enum Extent {
    Bytes {
        address: Address,
        len: Register,
    },
    /// The coordinates start with the innermost axis.
    Tile {
        map: Address,
        coordinates: Vec<Register>,
    },
}

/// How a copy to shared memory signals its completion, and which blocks receive the data.
pub(crate) struct Delivery {
    pub(crate) barrier: BarrierAddress,
    /// For a multicast, the mask of destination blocks, with one bit per rank in the cluster.
    pub(crate) ranks: Option<Register>,
}

impl BulkCopy {
    pub(super) fn visit(&mut self, visit: Visitor<'_>) {
        visit(&mut self.shared.base, Use::Read);
        let (address, sizes) = match &mut self.other {
            Extent::Bytes { address, len } => (address, std::slice::from_mut(len)),
            Extent::Tile { map, coordinates } => (map, &mut coordinates[..]),
        };
        for register in sizes.iter_mut().chain([&mut address.base]) {
            visit(register, Use::Read);
        }
        if let Some(Delivery { barrier, ranks }) = &mut self.delivery {
            for register in ranks.iter_mut().chain([&mut barrier.address.base]) {
                visit(register, Use::Read);
            }
        }
    }
}
