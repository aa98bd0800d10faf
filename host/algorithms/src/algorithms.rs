//! The loaded kernels.

use std::sync::{Arc, OnceLock};

use zigkernel::Error;
use zigkernel::cudarc::driver::CudaContext;

use crate::kernels::{histogram, reduce, scan, select, sort};
use crate::scratch::Pool;

/// The algorithms in one context. They work from any thread, on any stream of that context.
///
/// A method that returns a value waits for the stream. The others only queue their work.
///
/// It keeps each stream's scratch memory for the next call, so load it once.
#[derive(Debug)]
pub struct Algorithms {
    context: Arc<CudaContext>,
    pub(crate) pool: Pool,
    pub(crate) select: select::Module,
    histogram: OnceLock<histogram::Module>,
    reduce: OnceLock<reduce::Module>,
    scan: OnceLock<scan::Module>,
    sort: OnceLock<sort::Module>,
}

/// Prepares the algorithms for a device. The driver compiles most kernels only when their kind is first used.
///
/// # Errors
///
/// If the device is older than sm_75, or its driver rejects the kernels.
pub fn load(context: &Arc<CudaContext>) -> Result<Algorithms, Error> {
    Ok(Algorithms {
        context: context.clone(),
        pool: Pool::default(),
        select: select::load(context)?,
        histogram: OnceLock::new(),
        reduce: OnceLock::new(),
        scan: OnceLock::new(),
        sort: OnceLock::new(),
    })
}

impl Algorithms {
    /// The bytes of scratch memory that are kept for later calls.
    pub fn scratch_bytes(&self) -> usize {
        self.pool.bytes()
    }

    /// Frees that memory, once the work that uses it is done. Memory that a graph has captured stays until `self` is dropped.
    pub fn release_scratch(&self) {
        self.pool.clear();
    }

    pub(crate) fn histogram_kernels(&self) -> Result<&histogram::Module, Error> {
        self.loaded(&self.histogram, histogram::load)
    }

    pub(crate) fn reduce_kernels(&self) -> Result<&reduce::Module, Error> {
        self.loaded(&self.reduce, reduce::load)
    }

    pub(crate) fn scan_kernels(&self) -> Result<&scan::Module, Error> {
        self.loaded(&self.scan, scan::load)
    }

    pub(crate) fn sort_kernels(&self) -> Result<&sort::Module, Error> {
        self.loaded(&self.sort, sort::load)
    }

    fn loaded<'a, M>(
        &self,
        cell: &'a OnceLock<M>,
        load: fn(&Arc<CudaContext>) -> Result<M, Error>,
    ) -> Result<&'a M, Error> {
        if let Some(module) = cell.get() {
            return Ok(module);
        }
        let module = load(&self.context)?;
        Ok(cell.get_or_init(|| module))
    }
}

/// Fails unless two buffers, given by their names and lengths, are equally long.
pub(crate) fn require_same_length(
    function: &'static str,
    [(first, len), (second, other)]: [(&str, usize); 2],
) -> Result<(), Error> {
    if len == other {
        return Ok(());
    }
    let problem = format!("`{first}` has {len} elements, but `{second}` has {other}");
    Err(Error::InvalidArgument {
        function,
        problem,
        fix: "give both the same length; `slice` and `slice_mut` make a shorter view",
    })
}

/// For a kernel that knows its elements only by their size.
pub(crate) fn size_of_element<T>() -> u32 {
    const {
        assert!(
            size_of::<T>() > 0 && size_of::<T>() <= 1 << 20,
            "an element must have from 1 byte to 1 MiB"
        )
    };
    size_of::<T>() as u32
}
