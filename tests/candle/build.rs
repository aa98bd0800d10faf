//! Compiles the test kernels.

fn main() {
    zigkernel_build::build();
}
