//! Counts samples in bins of equal width.

use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use zigkernel::cudarc::driver::CudaStream;
use zigkernel::{Buffer, BufferMut, Element, Error, Reinterpreted};

use crate::algorithms::Algorithms;
use crate::kernels::histogram::{Module, Scale};

/// What can be counted in bins: the integers of 8 to 64 bits, `f32` and `f64`.
pub trait Sample: Element + sealed::Counted {}

mod sealed {
    use super::{Bound, Buffer, BufferMut, CudaStream, Error, Module};

    pub trait Counted: Sized {
        /// `counts` has from 1 to `u32::MAX` bins.
        fn count(
            kernels: &Module,
            stream: &CudaStream,
            samples: &impl Buffer<Self>,
            range: (Bound<Self>, Bound<Self>),
            counts: &mut impl BufferMut<u64>,
        ) -> Result<(), Error>;
    }
}

impl Algorithms {
    /// Cuts `range` into as many equal bins as `counts` has, and sets each count to the number of samples in its bin.
    ///
    /// Samples outside the range, and NaN, are left out. For integers, `..` is the whole type, and the bins are exact.
    /// For floats, the bin `i` starts at `low + i * width`, where `width` is `(high - low) / bins` in the samples' own type.
    pub fn histogram<T: Sample>(
        &self,
        stream: &Arc<CudaStream>,
        samples: &impl Buffer<T>,
        range: impl RangeBounds<T>,
        counts: &mut impl BufferMut<u64>,
    ) -> Result<(), Error> {
        let bins = counts.element_count();
        if bins == 0 || u32::try_from(bins).is_err() {
            let problem = format!("`counts` has {bins} elements");
            return Err(Error::InvalidArgument {
                function: "histogram",
                problem,
                fix: "give it one for each bin, from 1 to `u32::MAX`",
            });
        }
        let range = (range.start_bound().cloned(), range.end_bound().cloned());
        T::count(self.histogram_kernels()?, stream, samples, range, counts)
    }
}

/// For `width` integers from `low` on, of which there are at most 2⁶⁴.
fn scale(low: i128, width: u128, bins: usize) -> Scale {
    let (whole, rest) = (bins as u128 / width, bins as u128 % width);
    let (fraction_high, rest) = ((rest << 64) / width, (rest << 64) % width);
    Scale {
        low: low as u64,
        span: (width - 1) as u64,
        whole: whole as u64,
        fraction_high: fraction_high as u64,
        fraction_low: (rest << 64).div_ceil(width) as u64,
    }
}

fn bad_range<T: Debug>(range: (Bound<T>, Bound<T>), fix: &'static str) -> Error {
    let text = |bound| match bound {
        Bound::Included(end) | Bound::Excluded(end) => format!("{end:?}"),
        Bound::Unbounded => String::new(),
    };
    let dots = if matches!(range.1, Bound::Included(_)) { "..=" } else { ".." };
    let problem =
        format!("the range `{}{dots}{}` cannot be cut into bins", text(range.0), text(range.1));
    Error::InvalidArgument { function: "histogram", problem, fix }
}

macro_rules! integers {
    ($($Type:ty as $Bits:ty),*) => {$(
        impl Sample for $Type {}

        impl sealed::Counted for $Type {
            fn count(kernels: &Module, stream: &CudaStream, samples: &impl Buffer<Self>, range: (Bound<Self>, Bound<Self>), counts: &mut impl BufferMut<u64>) -> Result<(), Error> {
                let inclusive = |bound, inwards, limit: Self| match bound {
                    Bound::Included(end) => i128::from(end),
                    Bound::Excluded(end) => i128::from(end) + inwards,
                    Bound::Unbounded => i128::from(limit),
                };
                let low = inclusive(range.0, 1, Self::MIN);
                let high = inclusive(range.1, -1, Self::MAX);
                if high < low {
                    return Err(bad_range(range, "give a range that is not empty"));
                }
                let scale = scale(low, high.abs_diff(low) + 1, counts.element_count());
                kernels.clear(stream, counts)?;
                // SAFETY: both types have the same bits, and the scale gives no bin beyond the last.
                unsafe { kernels.integers::<$Bits>(stream, &Reinterpreted::new(samples), scale, counts) }
            }
        }
    )*};
}

integers!(
    u8 as u8, i8 as u8, u16 as u16, i16 as u16, u32 as u32, i32 as u32, u64 as u64, i64 as u64
);

macro_rules! floats {
    ($($Type:ty),*) => {$(
        impl Sample for $Type {}

        impl sealed::Counted for $Type {
            fn count(kernels: &Module, stream: &CudaStream, samples: &impl Buffer<Self>, range: (Bound<Self>, Bound<Self>), counts: &mut impl BufferMut<u64>) -> Result<(), Error> {
                // Each end as it is written, and the nearest sample that counts.
                let ends = |bound, inwards: fn(Self) -> Self| match bound {
                    Bound::Included(end) => (end, end),
                    Bound::Excluded(end) => (end, inwards(end)),
                    Bound::Unbounded => (Self::NAN, Self::NAN),
                };
                let (start, low) = ends(range.0, Self::next_up);
                let (end, high) = ends(range.1, Self::next_down);
                let width = (end - start) / counts.element_count() as Self;
                if !(width.is_normal() && width > 0.0) {
                    return Err(bad_range(range, "give both ends in order, such that the width of a bin is a finite number that is not subnormal"));
                }
                kernels.clear(stream, counts)?;
                // SAFETY: there is at least one bin, and the kernel goes no further than the last.
                unsafe { kernels.floats(stream, samples, low, high, start, width, counts) }
            }
        }
    )*};
}

floats!(f32, f64);
