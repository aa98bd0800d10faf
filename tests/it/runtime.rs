//! Launch shapes, streams, and modules that cannot be loaded.

use zigkernel::__private::{Code, Image, Loaded};
use zigkernel::cudarc::driver::LaunchConfig;
use zigkernel::{Error, Launch};
use zigkernel_tests::kernels::{control_flow, faults, parameters};

use crate::support::{Device, Outcome, assert_mentions};

#[test]
fn zero_elements_launches_nothing() -> Outcome {
    let device = Device::new();
    let (module, mut values) = (faults::load(&device.ctx)?, device.zeros(1));
    for launch in
        [Launch::for_elements(0), Launch::new((4, 0), 32), LaunchConfig::for_num_elems(0).into()]
    {
        unsafe { module.global(&device.stream, launch, &mut values, 0)? };
    }
    assert_eq!(device.read(&values), [0.0]);
    Ok(())
}

/// The limits are the same on every GPU since compute capability 3.0.
#[test]
fn a_shape_over_a_limit_names_it() -> Outcome {
    let device = Device::new();
    let module = parameters::load(&device.ctx)?;
    for (launch, expected) in [
        (Launch::new(1, 1025), "block.x is 1025, but this device's limit is 1024"),
        (Launch::new(1, (1, 1, 65)), "block.z is 65, but this device's limit is 64"),
        (Launch::new(1, (64, 32)), "threads per block is 2048, but this device's limit is 1024"),
        (Launch::new(1 << 31, 1), "grid.x is 2147483648, but this device's limit is 2147483647"),
        (Launch::new((1, 65_536), 1), "grid.y is 65536, but this device's limit is 65535"),
        (Launch::new(1, 1).shared_bytes(1 << 20), "shared memory in bytes is 1048576"),
        (Launch::for_elements(usize::MAX), "32-bit thread index reaches is 4294967296"),
        (Launch::new(1, (8, 0)), "at least 1 thread along each axis"),
    ] {
        let error = unsafe { module.nothing(&device.stream, launch) }.unwrap_err();
        assert_mentions(format!("{error:?}"), &["cannot launch `nothing`", expected]);
    }
    unsafe {
        module.nothing(&device.stream, Launch::new((1, 2, 3), (4, 4, 64)).shared_bytes(48 << 10))
    }
}

#[test]
fn one_module_serves_several_threads_and_streams() -> Outcome {
    let device = Device::new();
    let module = control_flow::load(&device.ctx)?;
    let work = || -> Outcome {
        let stream = device.ctx.new_stream()?;
        let mut out = stream.alloc_zeros(8)?;
        unsafe { module.fibonacci(&stream, Launch::new(1, 8), &mut out)? };
        assert_eq!(stream.clone_dtoh(&out)?, [0, 1, 1, 2, 3, 5, 8, 13]);
        Ok(())
    };
    std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(work))
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn rejected_ptx_comes_with_the_jit_log() {
    const PTX: &str =
        ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry k() {\nmov.b32 %r9, 1;\n}";
    static CODE: Code = Code {
        file: "bad.zig",
        id: "",
        kernels: &[("k", 1024)],
        globals: &[],
        images: &[Image { arch: "sm_75", ptx: PTX }],
    };
    let error = Loaded::new(&Device::new().ctx, &CODE).unwrap_err();
    assert!(matches!(error, Error::PtxRejected { .. }));
    assert_mentions(
        error,
        &["bad.zig", "CUDA_ERROR_INVALID_PTX", "line 5", "%r9", "cargo zigkernel check"],
    );
}

#[test]
fn ptx_that_is_too_new_names_both_versions() {
    const PTX: &str = ".version 19.1\n.target sm_75\n.address_size 64\n";
    static CODE: Code = Code {
        file: "new.zig",
        id: "",
        kernels: &[],
        globals: &[],
        images: &[Image { arch: "sm_75", ptx: PTX }],
    };
    assert_mentions(
        Loaded::new(&Device::new().ctx, &CODE).unwrap_err(),
        &[
            "version 19.1 and needs a driver for CUDA 23.1",
            "this one is for CUDA 1",
            "update the driver",
        ],
    );
}

#[test]
fn an_instruction_that_is_newer_than_its_module_is_rejected() {
    const PTX: &str = ".version 6.3\n.target sm_75\n.address_size 64\n.entry k() { .reg .f32 x; tanh.approx.f32 x, x; }";
    static CODE: Code = Code {
        file: "old.zig",
        id: "",
        kernels: &[],
        globals: &[],
        images: &[Image { arch: "sm_75", ptx: PTX }],
    };
    assert_mentions(Loaded::new(&Device::new().ctx, &CODE).unwrap_err(), &["tanh", ".version 7.0"]);
}

#[test]
fn every_call_gives_the_same_context() -> Outcome {
    assert!(std::sync::Arc::ptr_eq(&zigkernel::context(0)?, &zigkernel::context(0)?));
    Ok(())
}

#[test]
fn a_device_that_is_not_there() {
    for ordinal in [99, usize::MAX] {
        assert_mentions(
            zigkernel::context(ordinal).unwrap_err(),
            &[&format!("there is no device {ordinal}")],
        );
    }
}
