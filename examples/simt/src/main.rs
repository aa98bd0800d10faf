//! Lane masks, nested divergence and several warps, printed from the device.

use zigkernel::Launch;

mod kernels {
    zigkernel::include_kernels!();
}

fn main() -> Result<(), zigkernel::Error> {
    let ctx = zigkernel::context(0)?;
    let stream = ctx.default_stream();
    let simt = kernels::simt::load(&ctx)?;
    // SAFETY: in these shapes each kernel writes just the four elements of its shared array.
    unsafe {
        simt.lane_mask(&stream, Launch::new(1, 32), 0b1111)?;
        simt.nested_divergence(&stream, Launch::new(1, 4))?;
        simt.four_warps(&stream, Launch::new(1, 4 * 32))?;
    }
    Ok(stream.synchronize()?)
}
