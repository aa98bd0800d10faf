//! Keeps the elements whose flags are set.

use std::sync::Arc;

use zigkernel::cudarc::driver::CudaStream;
use zigkernel::{Bool, Buffer, BufferMut, Element, Error, Reinterpreted};

use crate::algorithms::{Algorithms, require_same_length, size_of_element};

/// A flag of one byte, which is set unless it is 0: `bool`, [`Bool`] or `u8`.
pub trait Flag: sealed::OneByte {}

mod sealed {
    pub trait OneByte {}
}

macro_rules! flags {
    ($($Type:ty),*) => {$(
        impl sealed::OneByte for $Type {}
        impl Flag for $Type {}
    )*};
}

flags!(bool, Bool, u8);

impl Algorithms {
    /// Copies each element of `x` whose flag is set to the start of `kept`, in order, and gives their number.
    ///
    /// If `kept` is too short, it gets the first of them, and the number is still that of all.
    pub fn select<T: Element, F: Flag>(
        &self,
        stream: &Arc<CudaStream>,
        x: &impl Buffer<T>,
        flags: &impl Buffer<F>,
        kept: &mut impl BufferMut<T>,
    ) -> Result<usize, Error> {
        let mut count = stream.alloc_zeros(1)?;
        self.select_into(stream, x, flags, kept, &mut count)?;
        Ok(stream.clone_dtoh(&count)?[0])
    }

    /// As [`select`](Self::select), but writes the number to the first element of `count` and does not wait.
    pub fn select_into<T: Element, F: Flag>(
        &self,
        stream: &Arc<CudaStream>,
        x: &impl Buffer<T>,
        flags: &impl Buffer<F>,
        kept: &mut impl BufferMut<T>,
        count: &mut impl BufferMut<usize>,
    ) -> Result<(), Error> {
        let (len, room, size) = (x.element_count(), kept.element_count(), size_of_element::<T>());
        require_same_length("select", [("x", len), ("flags", flags.element_count())])?;
        self.pool.with(stream, |scratch| {
            let board = scratch.board::<u8>(stream, len)?;
            // SAFETY: the kernel copies whole elements, and only this crate's kernels write the board.
            unsafe {
                let (x, flags) = (Reinterpreted::new(x), Reinterpreted::new(flags));
                self.select.select(
                    stream,
                    &x,
                    size,
                    &flags,
                    &mut Reinterpreted::new(kept),
                    room,
                    count,
                    board,
                )
            }
        })
    }
}
