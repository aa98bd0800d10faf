//! Runs one kernel, for the tests of what depends on a process's environment and driver.

use zigkernel::Launch;
use zigkernel_tests::kernels::library;

fn main() -> Result<(), zigkernel::Error> {
    let ctx = zigkernel::context(0)?;
    let stream = ctx.default_stream();
    let module = library::load(&ctx)?;
    let mut positions = stream.alloc_zeros(2)?;
    // SAFETY: there is an element for each thread.
    unsafe { module.positions(&stream, Launch::new(2, 1), &mut positions)? };
    println!("{module:?}: block {}", stream.clone_dtoh(&positions)?[1][1][0]);
    Ok(())
}
