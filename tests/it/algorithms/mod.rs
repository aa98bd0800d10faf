//! `zigkernel-algorithms` against Rust's standard library, on seeded inputs.

mod histogram;
mod reduce;
mod scan;
mod scratch;
mod select;
mod sort;

use zigkernel::cudarc::driver::{CudaSlice, DeviceRepr};
use zigkernel_algorithms::Algorithms;

use crate::support::{Device, is_thorough, random};

fn load() -> (Device, Algorithms) {
    let device = Device::new();
    let algorithms = zigkernel_algorithms::load(&device.ctx).unwrap();
    (device, algorithms)
}

/// Around a warp and around each kernel's tile.
fn lengths() -> Vec<usize> {
    let mut lengths = vec![0, 1, 2, 33, 769, 4096, 6144, 6145, 7680, 20_011];
    if is_thorough() {
        lengths.extend([31, 32, 3072, 4097, 7679, 7681, 250_003]);
    }
    lengths
}

/// For the further types and forms.
const SEVERAL_TILES: usize = 16_001;

fn seeded<T>(len: usize, from_word: impl Fn(u64) -> T) -> Vec<T> {
    random(len as u64).take(len).map(from_word).collect()
}

/// Under the `init` check, reading it is a fault.
fn unwritten<T: DeviceRepr>(device: &Device, len: usize) -> CudaSlice<T> {
    unsafe { device.stream.alloc(len) }.unwrap()
}

/// It names the first difference, and not two long lists.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(got: &[T], expected: &[T]) {
    assert_eq!(got.len(), expected.len());
    for (index, (got, wanted)) in got.iter().zip(expected).enumerate() {
        assert_eq!(got, wanted, "at {index} of {}", expected.len());
    }
}
