//! Instructions in which each lane's result depends on its own operands alone.
//!
//! The function runs in all 32 lanes, which lets the compiler vectorise it, and only then are the
//! idle ones masked off. So it must be total: idle lanes hold anything.

use zigkernel_ptx::Type;

use crate::lanes::{LANES, Value};
use crate::program::{Decoded, Decoder, Register, Source};
use crate::simd::widest_op;

pub(crate) trait Lanewise<T, R, const N: usize>:
    Fn([T; N]) -> R + Send + Sync + 'static
{
}

impl<T, R, const N: usize, F: Fn([T; N]) -> R + Send + Sync + 'static> Lanewise<T, R, N> for F {}

impl Decoder<'_, '_, '_> {
    /// Reads a destination and `N` sources of type `ty`, and computes the one from the others.
    pub(crate) fn map<T: Value, R: Value, const N: usize>(
        &mut self,
        ty: Type,
        function: impl Lanewise<T, R, N>,
    ) -> Decoded {
        let to = self.destination()?;
        let sources = self.sources(ty)?;
        self.assign(to, sources, function)
    }

    /// Computes a value for later in this instruction.
    pub(crate) fn compute<T: Value, R: Value, const N: usize>(
        &mut self,
        sources: [Source; N],
        function: impl Lanewise<T, R, N>,
    ) -> Source {
        let to = self.scratch();
        _ = self.assign(to, sources, function);
        to.into()
    }

    /// Never fails; the result lets it end a decoding function.
    pub(crate) fn assign<T: Value, R: Value, const N: usize>(
        &mut self,
        to: Register,
        sources: [Source; N],
        function: impl Lanewise<T, R, N>,
    ) -> Decoded {
        self.emit(widest_op(
            #[inline(always)]
            move |machine, mask| {
                let rows = sources.each_ref().map(|source| machine.registers.read(source));
                let mut results = [0; LANES];
                for (lane, result) in results.iter_mut().enumerate() {
                    *result = function(std::array::from_fn(|n| T::from_register(rows[n][lane])))
                        .to_register();
                }
                machine.registers.write(to, &results, mask);
                Ok(())
            },
        ));
        Ok(())
    }

    /// `map`, on each element of a type that may be a packed pair. `function` deals in bits.
    pub(crate) fn map_elements<const N: usize>(
        &mut self,
        ty: Type,
        function: impl Lanewise<u64, u64, N>,
    ) -> Decoded {
        // These are slow anyway, so they share one copy of the loop.
        let function: Box<dyn Lanewise<u64, u64, N>> = Box::new(function);
        let bits = ty.element().bits().min(64);
        self.map(ty, move |operands: [u64; N]| {
            let element = |shift| {
                (function(operands.map(|operand| operand >> shift & u64::MAX >> (64 - bits)))
                    & u64::MAX >> (64 - bits))
                    << shift
            };
            (0..ty.bits().min(64)).step_by(bits as usize).map(element).sum::<u64>()
        })
    }

    pub(crate) fn copy(&mut self, to: Register, from: Source) -> Decoded {
        self.assign(to, [from], |[value]: [u64; 1]| value)
    }
}
