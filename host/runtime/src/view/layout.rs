//! Where the elements of a view are in its buffer.

use std::ops::Range;

use crate::Error;

/// All fields are in elements. Every element lies within the buffer that the layout was made for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout<const N: usize> {
    pub(super) offset: usize,
    pub(super) shape: [u32; N],
    pub(super) strides: [u32; N],
}

fn refuse<T>(problem: String) -> Result<T, Error> {
    Err(Error::BadView { problem })
}

impl<const N: usize> Layout<N> {
    /// Row-major: the last axis has a stride of 1.
    pub(super) fn contiguous(shape: [usize; N], len: usize) -> Result<Self, Error> {
        let (mut strides, mut next) = ([0; N], 1usize);
        for (stride, &size) in strides.iter_mut().zip(&shape).rev() {
            (*stride, next) = (next, next.saturating_mul(size));
        }
        Self::strided(shape, strides, len)
    }

    pub(super) fn strided(
        shape: [usize; N],
        strides: [usize; N],
        len: usize,
    ) -> Result<Self, Error> {
        let last: u128 = shape
            .iter()
            .zip(strides)
            .map(|(&size, stride)| size.saturating_sub(1) as u128 * stride as u128)
            .fold(0, u128::saturating_add);
        if !shape.contains(&0) && last >= len as u128 {
            return refuse(format!(
                "the shape {shape:?} with the strides {strides:?} needs {} elements, but the buffer has {len}",
                last.saturating_add(1)
            ));
        }
        let mut layout = Self { offset: 0, shape: [0; N], strides: [0; N] };
        for axis in 0..N {
            // If the stride is never used to reach an element, any value will do.
            let unused = (shape[axis] <= 1 || shape.contains(&0)).then_some(0);
            let (Ok(size), Some(stride)) =
                (shape[axis].try_into(), strides[axis].try_into().ok().or(unused))
            else {
                return refuse(format!(
                    "each size and stride must be below 2^32, but the shape is {shape:?} and the strides are {strides:?}"
                ));
            };
            (layout.shape[axis], layout.strides[axis]) = (size, stride);
        }
        Ok(layout)
    }

    /// Each axis's stride must exceed the largest offset that the axes with smaller strides reach.
    pub(super) fn without_overlap(self) -> Result<Self, Error> {
        let Self { shape, strides, .. } = self;
        let mut axes: [_; N] =
            std::array::from_fn(|axis| (u64::from(strides[axis]), u64::from(shape[axis])));
        axes.sort_unstable();
        let mut reach = 0;
        for (stride, size) in axes.into_iter().filter(|&(_, size)| size > 1 && !shape.contains(&0))
        {
            if stride <= reach {
                return refuse(format!(
                    "with the shape {shape:?} and the strides {strides:?} its axes overlap or interleave, which only a read-only `View` allows"
                ));
            }
            reach += stride * (size - 1);
        }
        Ok(self)
    }

    pub(super) fn transposed(mut self) -> Self {
        const { assert!(N >= 2, "only a view of two or more axes can be transposed") };
        self.shape.swap(N - 2, N - 1);
        self.strides.swap(N - 2, N - 1);
        self
    }

    pub(super) fn permuted(self, axes: [usize; N]) -> Result<Self, Error> {
        if !(0..N).all(|axis| axes.contains(&axis)) {
            return refuse(format!("{axes:?} does not name each of its {N} axes once"));
        }
        Ok(Self {
            shape: axes.map(|axis| self.shape[axis]),
            strides: axes.map(|axis| self.strides[axis]),
            ..self
        })
    }

    pub(super) fn window(self, ranges: [Range<usize>; N]) -> Result<Self, Error> {
        if ranges
            .iter()
            .zip(self.shape)
            .any(|(range, size)| range.start > range.end || range.end > size as usize)
        {
            return refuse(format!(
                "the window {ranges:?} is not within the shape {:?}",
                self.shape
            ));
        }
        let shape = ranges.each_ref().map(|range| range.len() as u32);
        let start = || {
            ranges
                .iter()
                .zip(self.strides)
                .map(|(range, stride)| range.start * stride as usize)
                .sum::<usize>()
        };
        Ok(Self {
            offset: if shape.contains(&0) { 0 } else { self.offset + start() },
            shape,
            ..self
        })
    }
}
