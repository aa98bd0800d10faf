//! The sources of `zcuda_kernel`, the Zig library that kernels import.
//!
//! A crate cannot package files outside its own folder, so the library travels in this one.

/// The name that kernels pass to `@import`.
pub const MODULE: &str = "zcuda_kernel";

/// The entry of [`FILES`] that is the module's root.
pub const ROOT: &str = "root.zig";

/// The entry of [`FILES`] that exports what `@sin`, `@memcpy` and the like become.
pub const ROUTINES: &str = "routines.zig";

macro_rules! embed {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("zcuda_kernel/", $name)))),*] };
}

/// Every file of the library, as its name and its text.
pub const FILES: &[(&str, &str)] = embed![
    "async_copy.zig",
    "atomic.zig",
    "barrier.zig",
    "bits.zig",
    "block.zig",
    "bulk.zig",
    "cluster.zig",
    "convert.zig",
    "convert_names.zig",
    "debug.zig",
    "factor.zig",
    "float/basics.zig",
    "float/exp.zig",
    "float/fast.zig",
    "float/hyperbolic.zig",
    "float/log.zig",
    "float/narrow.zig",
    "float/remainder.zig",
    "float/sigmoid.zig",
    "float/trig.zig",
    "format.zig",
    "fp8.zig",
    "generic.zig",
    "grid.zig",
    "half.zig",
    "inline_ptx.zig",
    "integer.zig",
    "lanes.zig",
    "math.zig",
    "mbarrier.zig",
    "memory.zig",
    "mma.zig",
    "operator.zig",
    "panic.zig",
    "pipeline.zig",
    "position.zig",
    "random.zig",
    "reflect.zig",
    "root.zig",
    "routines.zig",
    "shared.zig",
    "shared_mem.zig",
    "small.zig",
    "target.zig",
    "tensor_core.zig",
    "tensor_map.zig",
    "tile.zig",
    "time.zig",
    "typed.zig",
    "types.zig",
    "view.zig",
    "vote.zig",
    "warp.zig",
    "warp_names.zig",
    "warpgroup.zig",
    "wgmma.zig",
    "words.zig",
];

#[cfg(test)]
mod tests {
    #[test]
    fn every_file_is_embedded() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/zcuda_kernel");
        let files =
            walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
        let mut on_disk: Vec<_> = files
            .map(|path| path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/"))
            .filter(|name| name.ends_with(".zig"))
            .collect();
        on_disk.sort();
        let embedded: Vec<_> = super::FILES.iter().map(|(name, _)| *name).collect();
        assert_eq!(embedded, on_disk);
    }
}
