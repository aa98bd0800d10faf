//! Lets a launcher take both [`half::bf16`] and the struct that is generated for the device library's `Bf16`.

use cudarc::driver::DeviceRepr;

/// Marks the generated struct.
pub trait GeneratedBf16: DeviceRepr {}

/// A type with the same bits as `G`, where `G` is the generated `Bf16` or an array of them. The element may
/// be the generated type itself or [`half::bf16`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot stand for `{G}`",
    note = "use `half::bf16`"
)]
pub trait StandsFor<G>: sealed::SameBits<G> + DeviceRepr {}

impl<G: GeneratedBf16> sealed::SameBits<G> for G {}
impl<G: GeneratedBf16> sealed::SameBits<G> for half::bf16 {}
impl<G, E: StandsFor<G>, const N: usize> sealed::SameBits<[G; N]> for [E; N] {}

#[diagnostic::do_not_recommend]
impl<G, E: sealed::SameBits<G> + DeviceRepr> StandsFor<G> for E {}

pub(crate) mod sealed {
    pub trait SameBits<G> {}

    /// `dyn Takes<G>: Takes<E>` holds if `E` stands for `G`, or is `G`. Two impls for these cases would
    /// overlap, but a trait object implements its own trait without an impl.
    pub trait Takes<E> {}

    pub trait AlsoTakes<E> {}

    impl<T: AlsoTakes<E> + ?Sized, E> Takes<E> for T {}
    impl<G, E: super::StandsFor<G>> AlsoTakes<E> for dyn Takes<G> {}
}
