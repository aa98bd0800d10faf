//! The launch shape of a kernel that declares part or all of it. A generated launcher calls these methods in order.

use crate::call::Call;
use crate::contract::Int;
use crate::launch::Block;
use crate::{Error, Launch};

const MOST: i128 = u32::MAX as i128;

impl Call<'_> {
    /// Sets the block size from `@block`. `text` is the directive's argument text.
    #[inline(always)]
    pub fn set_block<const N: usize>(
        &mut self,
        text: &'static str,
        sizes: [Int; N],
    ) -> Result<(), Error> {
        self.shape.block = self.axes("block", text, sizes)?;
        if let [0, _, _] | [_, 0, _] | [_, _, 0] = self.shape.block {
            Err(Error::EmptyBlock { kernel: self.kernel.symbol })
        } else {
            Ok(())
        }
    }

    /// Sets the grid size from `@grid`.
    #[inline(always)]
    pub fn set_grid<const N: usize>(
        &mut self,
        text: &'static str,
        sizes: [Int; N],
    ) -> Result<(), Error> {
        self.shape.grid = self.axes("grid", text, sizes)?;
        if self.kernel.is_well_within_limits(self.shape) || self.shape.is_empty() {
            return Ok(());
        }
        self.kernel.check(self.shape)
    }

    /// Uses the caller's launch instead of `set_grid`. A block size that has already been set applies to that launch.
    #[inline(always)]
    pub fn fit(&mut self, mut launch: Launch) -> Result<(), Error> {
        let declared = self.shape.block;
        match launch.block {
            _ if declared == [0; 3] => {}
            Block::Exactly(given) if given.axes() != declared => {
                let problem =
                    format!("its `@block` is {declared:?}, but the launch has {:?}", given.axes());
                return Err(Error::BadShape { kernel: self.kernel.symbol, problem });
            }
            _ => launch = launch.block(<(u32, u32, u32)>::from(declared)),
        }
        self.shape = self.kernel.fit(self.stream.context(), launch)?;
        Ok(())
    }

    /// Applies `@shared_bytes`, unless the caller's launch asked for more.
    #[inline(always)]
    pub fn set_shared_bytes(&mut self, text: &'static str, bytes: [Int; 1]) -> Result<(), Error> {
        self.shape.shared_bytes =
            self.shape.shared_bytes.max(self.axes("shared_bytes", text, bytes)?[0]);
        self.kernel.allow_shared(self.stream.context(), self.shape.shared_bytes)
    }

    /// Picks this kernel's value of a constant that differs between architectures.
    pub fn for_arch(&self, values: &[(&str, i128)]) -> Int {
        Int(values.iter().find(|(arch, _)| *arch == self.kernel.arch).map(|&(_, value)| value))
    }

    #[inline(always)]
    pub(crate) fn axes<const N: usize>(
        &self,
        directive: &'static str,
        text: &'static str,
        sizes: [Int; N],
    ) -> Result<[u32; 3], Error> {
        // A loop would keep the sizes in memory, which costs more than all the checks.
        let size = |axis: usize| if axis < N { sizes[axis].0 } else { Some(1) };
        match (size(0), size(1), size(2)) {
            (Some(x @ 0..=MOST), Some(y @ 0..=MOST), Some(z @ 0..=MOST)) => {
                Ok([x as u32, y as u32, z as u32])
            }
            _ => Err(unfit(self.kernel.symbol, directive, text, &{ sizes })),
        }
    }
}

#[cold]
fn unfit(kernel: &'static str, directive: &str, text: &str, sizes: &[Int]) -> Error {
    let size = sizes.iter().map_while(|size| size.0).find(|size| !(0..=MOST).contains(size));
    let outcome = size.map_or("overflows an i128 or divides by zero".to_owned(), |size| {
        format!("gives {size}, which is not from 0 to 2^32 - 1")
    });
    Error::BadShape { kernel, problem: format!("its `@{directive} {text}` {outcome}") }
}
