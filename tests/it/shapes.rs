//! Launch shapes, large shared memory, graphs and several devices.

use zigkernel::Launch;
use zigkernel::cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
use zigkernel::cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use zigkernel::cudarc::nvrtc::Ptx;
use zigkernel_tests::kernels::{contracts, globals, shapes};

use crate::support::{Device, Outcome, TWO_DEVICES, assert_mentions, in_own_process, threads};

#[test]
fn elements_are_covered_by_the_fewest_blocks() -> Outcome {
    let device = Device::new();
    let (module, mut seen) = (shapes::load(&device.ctx)?, device.zeros(1));
    for (launch, expected) in [
        (Launch::for_elements(257), [(2, 1, 1), (256, 1, 1)]),
        (Launch::for_elements(257).block(100), [(3, 1, 1), (100, 1, 1)]),
        (Launch::for_elements_2d(64, 17), [(2, 3, 1), (32, 8, 1)]),
        (Launch::for_elements_2d(64, 17).block((16, 16)), [(4, 2, 1), (16, 16, 1)]),
        (Launch::for_elements_3d(33, 4, 5), [(2, 1, 3), (32, 4, 2)]),
    ] {
        module.free(&device.stream, launch, &mut seen)?;
        assert_eq!(device.read(&seen)[0].map(|size| (size.x, size.y, size.z)), expected);
    }
    module.bounded(&device.stream, Launch::for_elements(200), &mut seen)?;
    assert_eq!(device.read(&seen)[0].map(|size| size.x), [3, 96]);

    for (launch, expected) in [
        (Launch::for_elements_2d(1, 8 * 65_536), "grid.y is 65536"),
        (Launch::for_elements_3d(1, 1, usize::MAX), "32-bit thread index"),
        (Launch::for_elements(1 << 32).block(1), "grid.x is 4294967295"),
        (Launch::for_elements(5).block(0), "at least 1 thread"),
    ] {
        assert_mentions(module.free(&device.stream, launch, &mut seen).unwrap_err(), &[expected]);
    }
    Ok(())
}

#[test]
fn the_occupancy_api_chooses_the_block() -> Outcome {
    extern "C" fn no_shared_memory(_: i32) -> usize {
        0
    }
    let device = Device::new();
    let (module, mut seen) = (shapes::load(&device.ctx)?, device.zeros(1));
    let ptx = Ptx::from_src(include_str!(concat!(env!("OUT_DIR"), "/zigkernel/shapes.sm_75.ptx")));
    let function = device.ctx.load_module(ptx)?.load_function("free")?;
    let (_, best) = function.occupancy_max_potential_block_size(no_shared_memory, 0, 0, None)?;
    assert_ne!(best, 256, "this would pass with the default block");

    let launch = Launch::for_elements(5000).block_by_occupancy();
    module.free(&device.stream, launch, &mut seen)?;
    assert_eq!(device.read(&seen)[0].map(|size| size.x), [5000u32.div_ceil(best), best]);
    module.bounded(&device.stream, launch, &mut seen)?;
    assert!(device.read(&seen)[0][1].x <= 96);
    Ok(())
}

#[test]
fn shared_memory_past_48_kib_needs_no_opting_in() -> Outcome {
    let device = Device::new();
    let (module, mut value) = (shapes::load(&device.ctx)?, device.zeros(1));
    let most = device.ctx.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as u32
        - (40 << 10);
    let mut launch = |bytes| {
        module.spacious(&device.stream, threads(1).shared_bytes(bytes), &mut value, bytes / 4)
    };
    // The second is small by itself, and too large only with the kernel's own.
    [8 << 10, 9 << 10, most, 4].into_iter().try_for_each(&mut launch)?;
    assert_mentions(
        launch(most + 4).unwrap_err(),
        &[&format!("kernel's own shared memory is {most}")],
    );
    assert_eq!(device.read(&value), [4]);
    Ok(())
}

#[test]
fn launchers_can_be_captured_but_globals_cannot() -> Outcome {
    let device = Device::new();
    let (module, variables) = (shapes::load(&device.ctx)?, globals::load(&device.ctx)?);
    // A driver refuses to capture a wait for an event from outside, which cudarc's tracking makes.
    unsafe { device.ctx.disable_event_tracking() };
    let stream = device.ctx.new_stream()?;
    let mut value = stream.alloc_zeros(1)?;

    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
    module.spacious(&stream, threads(1).shared_bytes(20 << 10), &mut value, 5 << 10)?;
    assert_mentions(
        variables.globals().steps().set(&stream, 1).unwrap_err(),
        &["`steps`", "being captured"],
    );
    assert_mentions(variables.globals().steps().get(&stream).unwrap_err(), &["being captured"]);
    let graph = stream
        .end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)?
        .unwrap();
    assert_eq!(stream.clone_dtoh(&value)?, [0]);
    (0..3).try_for_each(|_| graph.launch())?;
    assert_eq!(stream.clone_dtoh(&value)?, [3]);
    Ok(())
}

#[test]
fn a_capture_that_cudarcs_tracking_spoils_says_what_to_do() -> Outcome {
    let device = Device::new();
    let (module, stream) = (contracts::load(&device.ctx)?, device.ctx.new_stream()?);
    let mut y = stream.alloc_zeros(1)?;
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
    let error = module.add_bias(&stream, threads(1), None, &mut y).unwrap_err();
    assert_mentions(error, &["CAPTURE_ISOLATION", "disable_event_tracking"]);
    assert!(
        stream
            .end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)
            .is_err()
    );
    Ok(())
}

#[test]
fn each_device_gets_its_own_architecture_and_one_thread_can_drive_both() -> Outcome {
    if in_own_process(TWO_DEVICES).is_some() {
        return Ok(());
    }
    let streams =
        [zigkernel::context(0)?.default_stream(), zigkernel::context(1)?.default_stream()];
    let modules = [contracts::load(streams[0].context())?, contracts::load(streams[1].context())?];
    assert_mentions(format!("{modules:?}"), &["for sm_75 on device 0", "for sm_90 on device 1"]);

    let mut buffers = [streams[0].alloc_zeros(1)?, streams[1].alloc_zeros(1)?];
    for device in [0, 1, 0] {
        let launch = Launch::for_elements(1).block_by_occupancy();
        modules[device].add_bias(&streams[device], launch, None, &mut buffers[device])?;
    }
    assert_mentions(
        modules[0].add_bias(&streams[0], threads(1), None, &mut buffers[1]).unwrap_err(),
        &["another context"],
    );
    assert_eq!(
        (streams[0].clone_dtoh(&buffers[0])?, streams[1].clone_dtoh(&buffers[1])?),
        (vec![2.0], vec![1.0])
    );
    Ok(())
}
