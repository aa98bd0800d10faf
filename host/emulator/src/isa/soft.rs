//! Float instructions that the host lacks: directed rounding, `f16`, `bf16` and packed pairs.

use zigkernel_ptx::Type;

use super::D;
use super::exact::Rounder;
use super::rounding::{Format, Mode};
use crate::program::{DecodeError, Decoded};

/// The modifiers that act on operands and results.
#[derive(Clone, Copy)]
pub(super) struct Clamps {
    format: Format,
    flushes: bool,
    saturates: bool,
    rectifies: bool,
}

impl Clamps {
    pub(super) fn read(d: D, format: Format) -> Self {
        Self { format, flushes: d.flag("ftz"), saturates: d.flag("sat"), rectifies: d.flag("relu") }
    }

    pub(super) fn operand(self, bits: u64) -> f64 {
        self.format.widen(if self.flushes { self.format.flush(bits) } else { bits })
    }

    pub(super) fn result(self, bits: u64) -> u64 {
        match self.operand(bits) {
            value
                if self.saturates && (value.is_nan() || value <= 0.0)
                    || self.rectifies && value <= 0.0 =>
            {
                0
            }
            value if self.saturates && value > 1.0 => self.format.narrow(1.0, Mode::Nearest),
            _ if self.flushes => self.format.flush(bits),
            _ => bits,
        }
    }
}

pub(super) fn arithmetic(d: D, opcode: &str, ty: Type, mode: Mode) -> Decoded {
    let format = Format::of(ty.element()).ok_or(DecodeError::Unsupported)?;
    let rounder = Rounder { format, mode };
    let nearest = move |value| format.narrow(value, Mode::Nearest);
    match opcode {
        "add" => map(d, ty, format, move |[a, b]| rounder.multiply_add(a, 1.0, b)),
        "sub" => map(d, ty, format, move |[a, b]| rounder.multiply_add(b, -1.0, a)),
        "mul" => map(d, ty, format, move |[a, b]| rounder.multiply(a, b)),
        "fma" | "mad" => map(d, ty, format, move |[a, b, c]| rounder.multiply_add(a, b, c)),
        "div" => map(d, ty, format, move |[a, b]| rounder.divide(a, b)),
        "rcp" => map(d, ty, format, move |[a]| rounder.divide(1.0, a)),
        "sqrt" => map(d, ty, format, move |[a]| rounder.square_root(a)),
        "abs" => map(d, ty, format, move |[a]| nearest(a.abs())),
        "neg" => map(d, ty, format, move |[a]| nearest(-a)),
        "ex2" if d.flag("approx") => map(d, ty, format, move |[a]| nearest(a.exp2())),
        "tanh" if d.flag("approx") => map(d, ty, format, move |[a]| nearest(a.tanh())),
        "min" | "max" => {
            let pick = super::float::Pick::read(d, opcode);
            map(d, ty, format, move |[a, b]| nearest(pick.of(a, b, a.is_sign_negative())))
        }
        _ => Err(DecodeError::Unsupported),
    }
}

fn map<const N: usize>(
    d: D,
    ty: Type,
    format: Format,
    function: impl Fn([f64; N]) -> u64 + Send + Sync + 'static,
) -> Decoded {
    let clamps = Clamps::read(d, format);
    d.map_elements(ty, move |operands| {
        clamps.result(function(operands.map(|bits| clamps.operand(bits))))
    })
}
