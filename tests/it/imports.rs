//! Kernels that are put together from several files.

use zigkernel_tests::kernels::imports::{instances, user};

use crate::support::{Device, Outcome, threads};

#[test]
fn files_modules_options_and_embedded_files_are_all_reached() -> Outcome {
    let device = Device::new();
    let mut out = device.upload(&[[0, 3, 2, 0, 0, 0]]);
    unsafe { user::load(&device.ctx)?.answer(&device.stream, threads(1), &mut out)? };
    assert_eq!(device.read(&out), [[42, 9, b'g'.into(), 500, 5, 1]]);
    Ok(())
}

#[test]
fn an_imported_file_keeps_its_own_kernels() -> Outcome {
    let device = Device::new();
    let mut out = device.zeros(1);
    unsafe { instances::load(&device.ctx)?.answer(&device.stream, threads(1), &mut out)? };
    assert_eq!(device.read(&out)[0][0], 40);
    Ok(())
}

#[test]
fn generic_instances_get_launchers() -> Outcome {
    let device = Device::new();
    let module = instances::load(&device.ctx)?;
    let (mut bytes, mut doubles) = (device.zeros(3), device.zeros(2));
    unsafe {
        module.fill_u8(&device.stream, threads(4), &mut bytes, 9)?;
        module.fill_f64(&device.stream, threads(4), &mut doubles, 0.25)?;
    }
    assert_eq!((device.read(&bytes), device.read(&doubles)), (vec![9; 3], vec![0.25; 2]));
    Ok(())
}
