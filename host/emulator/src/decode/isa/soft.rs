//! Software floating point, for what the host lacks: directed rounding, `f16`, `bf16` and packed
//! pairs.

use zigkernel_ptx::Type;

use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::number::{Format, Mode, Rounder};

/// The `.ftz`, `.sat` and `.relu` modifiers, which adjust operands and results.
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
        if !(self.saturates || self.rectifies || self.flushes) {
            return bits;
        }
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
            let pick = Pick::read(d, opcode);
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
    let on_bits = move |operands: [u64; N]| {
        clamps.result(function(operands.map(|bits| clamps.operand(bits))))
    };
    d.map_elements(ty, Box::new(on_bits))
}

/// `min` or `max`.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    wants_max: bool,
    keeps_nan: bool,
}

impl Pick {
    pub(super) fn read(d: D, opcode: &str) -> Self {
        Self { wants_max: opcode == "max", keeps_nan: d.flag("NaN") }
    }

    /// Returns the minimum or maximum, treating −0 as less than +0.
    #[inline(always)]
    pub(super) fn of<T: PartialOrd>(self, a: T, b: T, a_is_negative: bool) -> T {
        let takes_a = match a.partial_cmp(&b) {
            Some(order) => (order.is_lt() || order.is_eq() && a_is_negative) != self.wants_max,
            None => a.partial_cmp(&a).is_none() == self.keeps_nan,
        };
        if takes_a { a } else { b }
    }
}
