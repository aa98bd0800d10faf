//! The Rust types that are generated from Zig's.

use zigkernel::half::f16;
use zigkernel::{Bool, RawBuffer, RawPointer};
use zigkernel_tests::kernels::types::deep::user;
use zigkernel_tests::kernels::types::shapes::{
    self, Body, BodyKind, Flags, Mode, Node, PairMode, Spaced,
};
use zigkernel_tests::kernels::vectors::F32x3;
use zigkernel_tests::kernels::{tables, zig_std};

use crate::support::{Device, Outcome, threads};

#[test]
fn defaults_are_zigs_or_else_zero_or_the_first_tag() {
    let (body, flags) = (Body::default(), Flags::default());
    assert_eq!(
        (flags.visible(), flags.depth(), flags.mode(), flags.scale()),
        (true, -2, Mode::FAST, f16::from_f32(1.5))
    );
    let (position, history) = (F32x3([1.0, 2.0, 3.0]), [-1; 40]);
    let expected = Body {
        alive: Bool::FALSE,
        position,
        id: 1 << 100,
        kind: BodyKind::STAR,
        flags,
        history,
        scratch: [0.0; 2],
        r#type: 3,
    };
    assert_eq!(body, expected);
}

#[test]
fn one_type_serves_two_files() -> Outcome {
    let device = Device::new();
    let body =
        Body { flags: Flags::default().with_depth(-4)?.with_visible(false), ..Body::default() };
    let (mut aged, mut copy) = (device.upload(&[body]), device.upload(&[body]));
    shapes::load(&device.ctx)?.age(&device.stream, threads(1), body, &mut aged)?;
    user::load(&device.ctx)?.copyBody(&device.stream, threads(1), &aged, &mut copy)?;

    let flags = body.flags.with_depth(3)?.with_mode(Mode::EXACT_AND_SLOW);
    let expected = Body {
        alive: Bool::TRUE,
        position: [2.0, 4.0, 6.0].into(),
        id: (1 << 100) + 1,
        flags,
        ..body
    };
    assert_eq!(device.read(&copy), [expected]);
    Ok(())
}

#[test]
fn names_that_collide_keep_zigs_spelling() -> Outcome {
    let device = Device::new();
    let value =
        user::Module_ { aB: 1, a_b: 2, order: zig_std::MathOrder::LT, unit: tables::Unit::FEET };
    let mut out = device.zeros(1);
    user::load(&device.ctx)?.copy_body(&device.stream, threads(1), value, &mut out)?;
    assert_eq!(device.read(&out), [[1, 2, 1]]);
    Ok(())
}

#[test]
fn any_bytes_from_the_device_are_a_valid_value() -> Outcome {
    let device = Device::new();
    let (mut modes, mut truth) = (device.upload(&[PairMode::default()]), device.zeros(1));
    unsafe {
        shapes::load(&device.ctx)?.spoil(&device.stream, threads(1), &mut modes, &mut truth)?
    };
    assert_eq!(
        format!("{:?}", device.read(&modes)),
        "[PairMode { left: Mode(200), right: EXACT_AND_SLOW }]"
    );
    assert_eq!(device.read(&truth), [Bool::TRUE]);
    Ok(())
}

#[test]
fn safe_code_cannot_make_a_value_that_zig_does_not_have() {
    assert_eq!(
        [0, 1, 2, 7].map(Mode::from_raw),
        [None, Some(Mode::FAST), None, Some(Mode::EXACT_AND_SLOW)]
    );
    // From the lowest bit: 1 of `visible`, 3 of `depth`, 8 of `mode`, 16 of `scale`.
    let raw = 0x3e00 << 12 | 1 << 4 | 0b110 << 1 | 1;
    assert_eq!((Flags::default().to_raw(), Flags::from_raw(raw)), (raw, Some(Flags::default())));
    assert_eq!([raw | 1 << 28, raw | 1 << 5].map(Flags::from_raw), [None; 2]);
    assert_eq!(
        Flags::default().with_depth(4).unwrap_err().to_string(),
        "4 does not fit the 3 bits of `Flags.depth`"
    );
    assert!(Flags::default().with_depth(-5).is_err());
    assert_eq!(user::Tricky::default().setting.mode(), user::Mode::ON);
}

#[test]
fn pointers_inside_structs_are_followed() -> Outcome {
    let device = Device::new();
    let (stream, mut extra, mut total) =
        (&device.stream, device.upload(&[100, 200]), device.zeros(1));
    let extra = unsafe { RawBuffer::alias(&mut extra, stream) }.into();
    let mut tail = device.upload(&[Node { value: 20, next: RawPointer::NULL, extra }]);
    let head =
        Node { value: 10, next: unsafe { RawBuffer::alias(&mut tail, stream) }.into(), extra };
    unsafe {
        shapes::load(&device.ctx)?.sum(stream, threads(1), head, Spaced::new(1, 2), &mut total)?
    };
    assert_eq!(device.read(&total), [633]);
    Ok(())
}
