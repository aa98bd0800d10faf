//! The smallest whole program: one kernel, one launch.

use zigkernel::Launch;

mod kernels {
    zigkernel::include_kernels!();
}

fn main() -> Result<(), zigkernel::Error> {
    let ctx = zigkernel::context(0)?;
    let stream = ctx.default_stream();
    let blas = kernels::blas::load(&ctx)?;

    let x = stream.clone_htod(&[1.0f32, 2.0])?;
    let mut y = stream.clone_htod(&[10.0f32, 20.0])?;
    blas.saxpy(&stream, Launch::for_elements(2), 2.0, &x, &mut y, 2)?;

    let y = stream.clone_dtoh(&y)?;
    assert_eq!(y, [12.0, 24.0]);
    println!("{y:?}");
    Ok(())
}

#[test]
fn runs() -> Result<(), zigkernel::Error> {
    main()
}
