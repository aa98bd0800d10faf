//! A stable radix sort, of keys and of pairs.

use std::sync::Arc;

use zigkernel::cudarc::driver::{CudaSlice, CudaStream, CudaViewMut};
use zigkernel::half::{bf16, f16};
use zigkernel::{Buffer, BufferMut, Element, Error, Reinterpreted};

use crate::algorithms::{Algorithms, require_same_length, size_of_element};
use crate::kernels::lib::digits::Order;
use crate::kernels::lib::scatter::Portion;
use crate::kernels::sort::{BINS, CountElement, Module, ScatterElement, TILE};
use crate::scratch::SortScratch;

/// The keys for one launch. It is a whole number of tiles, and below the 2³⁰ that a block can post.
const PORTION: usize = if cfg!(test) { 2 * TILE } else { TILE << 15 };

/// What can be sorted: the integers of 8 to 64 bits, `f16`, `bf16`, `f32` and `f64`.
///
/// Floats are in the order of `total_cmp`: negative NaN first, -0 before 0, and positive NaN last.
pub trait Key: Element + sealed::Ordered {}

mod sealed {
    use super::{CountElement, Order, ScatterElement};

    pub trait Ordered {
        /// The unsigned integer of its width.
        type Bits: CountElement + ScatterElement;
        const ASCENDING: Order;
    }
}

macro_rules! keys {
    ($($Bits:ty: $Signed:ty $(, $Float:ty)*;)*) => {$(
        keys!(@one $Bits, $Bits, 0, 0);
        keys!(@one $Signed, $Bits, 1 << (<$Bits>::BITS - 1), 1 << (<$Bits>::BITS - 1));
        $(keys!(@one $Float, $Bits, 1 << (<$Bits>::BITS - 1), u64::MAX);)*
    )*};
    (@one $Type:ty, $Bits:ty, $if_clear:expr, $if_set:expr) => {
        impl Key for $Type {}

        impl sealed::Ordered for $Type {
            type Bits = $Bits;
            const ASCENDING: Order = Order { if_clear: $if_clear, if_set: $if_set };
        }
    };
}

keys! {
    u8: i8;
    u16: i16, f16, bf16;
    u32: i32, f32;
    u64: i64, f64;
}

/// A sort is stable: equal keys keep their order, also when it is descending. Its scratch memory is a little larger
/// than the keys and the values together.
impl Algorithms {
    /// Sorts `keys` from the smallest to the largest.
    pub fn sort<K: Key>(
        &self,
        stream: &Arc<CudaStream>,
        keys: &mut impl BufferMut<K>,
    ) -> Result<(), Error> {
        self.sort_by(stream, K::ASCENDING, keys, None::<&mut CudaSlice<u8>>)
    }

    /// Sorts `keys` from the largest to the smallest.
    pub fn sort_descending<K: Key>(
        &self,
        stream: &Arc<CudaStream>,
        keys: &mut impl BufferMut<K>,
    ) -> Result<(), Error> {
        self.sort_by(stream, reversed(K::ASCENDING), keys, None::<&mut CudaSlice<u8>>)
    }

    /// Sorts `keys` from the smallest to the largest, and moves each of `values` with its key.
    ///
    /// Values of 1, 2, 4 or 8 bytes are the quickest.
    pub fn sort_pairs<K: Key, V: Element>(
        &self,
        stream: &Arc<CudaStream>,
        keys: &mut impl BufferMut<K>,
        values: &mut impl BufferMut<V>,
    ) -> Result<(), Error> {
        require_same_length(
            "sort_pairs",
            [("keys", keys.element_count()), ("values", values.element_count())],
        )?;
        self.sort_by(stream, K::ASCENDING, keys, Some(values))
    }

    /// As [`sort_pairs`](Self::sort_pairs), from the largest key to the smallest.
    pub fn sort_pairs_descending<K: Key, V: Element>(
        &self,
        stream: &Arc<CudaStream>,
        keys: &mut impl BufferMut<K>,
        values: &mut impl BufferMut<V>,
    ) -> Result<(), Error> {
        require_same_length(
            "sort_pairs_descending",
            [("keys", keys.element_count()), ("values", values.element_count())],
        )?;
        self.sort_by(stream, reversed(K::ASCENDING), keys, Some(values))
    }

    fn sort_by<K: Key, V: Element>(
        &self,
        stream: &Arc<CudaStream>,
        order: Order,
        keys: &mut impl BufferMut<K>,
        values: Option<&mut impl BufferMut<V>>,
    ) -> Result<(), Error> {
        let (len, size) =
            (keys.element_count(), if values.is_some() { size_of_element::<V>() } else { 0 });
        if len < 2 {
            return Ok(());
        }
        let kernels = self.sort_kernels()?;
        self.pool.with(stream, |scratch| {
            let SortScratch { keys: spare_keys, values: spare_values, counts, statuses } =
                &mut scratch.sort;
            let spare_keys = spare_keys.at_least(stream, len * size_of::<K>())?;
            let spare_values = values
                .is_some()
                .then(|| spare_values.at_least(stream, len * size as usize))
                .transpose()?;
            // SAFETY: the kernels only move whole keys and whole values, and any bytes are valid as integers.
            let (mut own, mut spare) = unsafe {
                let own = Pairs {
                    keys: Reinterpreted::<_, K::Bits>::new(keys),
                    values: values.map(|values| Reinterpreted::new(values)),
                };
                (
                    own,
                    Pairs {
                        keys: Reinterpreted::new(spare_keys),
                        values: spare_values.map(CudaSlice::as_view_mut),
                    },
                )
            };

            let passes = size_of::<K>().max(2);
            let counts = counts.at_least(stream, (passes + 1) * BINS)?;
            let (mut starts, mut ends) = counts.split_at_mut(passes * BINS);
            stream.memset_zeros(&mut starts)?;
            kernels.count(stream, &own.keys, order, &mut starts)?;
            kernels.accumulate(stream, &mut starts)?;

            let statuses = statuses.at_least(stream, status_count(len.min(PORTION)))?;
            let mut all = Passes { kernels, stream, order, len, size, statuses };
            for pass in (0..passes).step_by(2) {
                let bins = |pass| pass * BINS..(pass + 1) * BINS;
                all.run(
                    pass,
                    &own,
                    &mut spare,
                    [starts.slice_mut(bins(pass)), ends.slice_mut(..BINS)],
                )?;
                all.run(
                    pass + 1,
                    &spare,
                    &mut own,
                    [starts.slice_mut(bins(pass + 1)), ends.slice_mut(..BINS)],
                )?;
            }
            Ok(())
        })
    }
}

fn reversed(Order { if_clear, if_set }: Order) -> Order {
    Order { if_clear: !if_clear, if_set: !if_set }
}

/// One for each bin of each block, and one from which the blocks draw their tickets.
fn status_count(keys: usize) -> usize {
    keys.div_ceil(TILE) * BINS + 1
}

struct Pairs<K, V> {
    keys: K,
    values: Option<V>,
}

/// What all the passes of one sort share.
struct Passes<'a> {
    kernels: &'a Module,
    stream: &'a Arc<CudaStream>,
    order: Order,
    len: usize,
    /// That of a value.
    size: u32,
    statuses: &'a mut CudaSlice<u32>,
}

impl Passes<'_> {
    /// `starts` is where each bin of this pass starts. It takes turns with `ends` from portion to portion.
    fn run<'b, Bits: ScatterElement>(
        &mut self,
        pass: usize,
        from: &Pairs<impl Buffer<Bits>, impl Buffer<u8>>,
        to: &mut Pairs<impl BufferMut<Bits>, impl BufferMut<u8>>,
        [mut starts, mut ends]: [CudaViewMut<'b, u64>; 2],
    ) -> Result<(), Error> {
        for first in (0..self.len).step_by(PORTION) {
            let len = PORTION.min(self.len - first);
            let mut statuses = self.statuses.slice_mut(..status_count(len));
            self.stream.memset_zeros(&mut statuses)?;
            let portion = Portion { first, len: len as u32, pass: pass as u32 };
            let values = from.values.as_ref().map(|values| values as _);
            let sorted_values = to.values.as_mut().map(|values| values as _);
            // SAFETY: each buffer has room for all keys or values, and `starts` comes from the counts of these very keys.
            unsafe {
                self.kernels.scatter(
                    self.stream,
                    portion,
                    self.order,
                    &from.keys,
                    &mut to.keys,
                    self.size,
                    values,
                    sorted_values,
                    &starts,
                    &mut ends,
                    &mut statuses,
                )
            }?;
            (starts, ends) = (ends, starts);
        }
        Ok(())
    }
}

/// Outside this crate's own tests, a second portion takes a gigabyte of keys.
#[test]
fn a_sort_in_several_portions_is_stable() -> Result<(), Error> {
    let ctx = zigkernel::context(0)?;
    let (stream, algorithms) = (ctx.default_stream(), crate::load(&ctx)?);
    let mut indices = Vec::from_iter(0..2 * PORTION as u32 + 77);
    let key = |index: &u32| (index.wrapping_mul(0x9e37_79b9) >> 20) as u16;
    let mut keys = stream.clone_htod(&Vec::from_iter(indices.iter().map(key)))?;
    let mut values = stream.clone_htod(&indices)?;
    algorithms.sort_pairs(&stream, &mut keys, &mut values)?;
    indices.sort_by_key(key);
    assert!(stream.clone_dtoh(&values)? == indices);
    Ok(())
}
