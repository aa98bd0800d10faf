//! The launchers that are generated from `kernels/`.

zigkernel::include_kernels!();
