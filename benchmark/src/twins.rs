//! The PTX that the build script made for each pair of twins: a Zig kernel and its CUDA C++
//! equivalent.

/// The order of the two twins in every pair in this program.
pub(crate) const COMPILERS: [&str; 2] = ["Zig", "nvcc"];

/// One kernel for one architecture, from each compiler.
pub(crate) struct Twins {
    pub(crate) name: &'static str,
    pub(crate) arch: &'static str,
    pub(crate) ptx: [&'static str; 2],
}

const ALL: &[Twins] = include!(concat!(env!("OUT_DIR"), "/twins.rs"));

pub(crate) const ARCHITECTURES: [&str; 2] = ["sm_80", "sm_90"];

pub(crate) fn for_arch(arch: &str) -> impl Iterator<Item = &'static Twins> {
    ALL.iter().filter(move |twins| twins.arch == arch)
}
