//! Compiles the files in `kernels/`.

fn main() {
    zigkernel_build::build();
}
