//! What each instruction does, after the PTX ISA.
//!
//! A function here reads an instruction's modifiers and operands from the [`Decoder`], once, and
//! emits the closures that execute it.

/// Evaluates `$body` with `$T` as the Rust type that the PTX type maps to.
macro_rules! by_type {
    ($ty:expr, $T:ident in [$($pattern:pat => $rust:ty),* $(,)?], $body:expr) => {
        match $ty {
            $($pattern => {
                type $T = $rust;
                $body
            })*
            #[allow(unreachable_patterns)]
            _ => Err($crate::program::DecodeError::Unsupported),
        }
    };
}

macro_rules! by_integer_type {
    ($ty:expr, $T:ident, $body:expr) => {{
        use zigkernel_ptx::Type::*;
        by_type!($ty, $T in [
            B16 | U16 => u16, B32 | U32 => u32, B64 | U64 => u64, S16 => i16, S32 => i32, S64 => i64,
        ], $body)
    }};
}

macro_rules! by_float_type {
    ($ty:expr, $T:ident, $body:expr) => {{
        use zigkernel_ptx::Type::*;
        by_type!($ty, $T in [F32 => f32, F64 => f64], $body)
    }};
}

mod access;
mod atomic;
mod bits;
mod compare;
mod control;
mod convert;
mod exact;
mod float;
mod format;
mod integer;
mod lanewise;
mod matrix;
mod meeting;
mod movement;
mod pipeline;
mod print;
mod rounding;
mod soft;
mod special;
mod sync;

pub(crate) use meeting::{Meeting, Results};
pub(crate) use special::special_register;
pub(crate) use sync::{Barrier, Collective};

use crate::program::{DecodeError, Decoded, Decoder};

type D<'x, 'd, 'l, 'a> = &'x mut Decoder<'d, 'l, 'a>;

pub(crate) fn decode(opcode: &str, d: D) -> Decoded {
    match opcode {
        "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rem" | "min" | "max" | "abs" | "neg" => {
            match d.ty()? {
                ty if ty.is_float() => float::arithmetic(d, opcode, ty),
                ty => integer::arithmetic(d, opcode, ty),
            }
        }
        "addc" | "subc" | "madc" => integer::with_carry_in(d, &opcode[..3]),
        "mul24" | "mad24" => integer::multiply_24(d, opcode),
        "sad" => integer::absolute_difference(d),
        "dp4a" | "dp2a" => integer::dot_product(d, opcode),
        "sqrt" | "rcp" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => {
            float::function(d, opcode)
        }
        "copysign" => float::copy_sign(d),
        "testp" => float::classify(d),
        "and" | "or" | "xor" | "not" | "cnot" => bits::logic(d, opcode),
        "lop3" => bits::truth_table(d),
        "shl" | "shr" => bits::shift(d, opcode),
        "shf" => bits::funnel_shift(d),
        "popc" | "clz" | "brev" => bits::count_or_reverse(d, opcode),
        "bfind" => bits::find_top(d),
        "fns" => bits::find_nth(d),
        "bmsk" => bits::mask(d),
        "szext" => bits::extend(d),
        "bfe" => bits::extract(d),
        "bfi" => bits::insert(d),
        "prmt" => bits::permute(d),
        "setp" => compare::set_predicate(d),
        "set" => compare::set(d),
        "selp" => compare::select(d),
        "slct" => compare::select_by_sign(d),
        "cvt" => convert::convert(d),
        "mov" => movement::copy(d),
        "cvta" => movement::convert_address(d),
        "isspacep" => movement::is_in_space(d),
        "prefetch" | "prefetchu" => access::prefetch(d),
        "cp" => pipeline::copy_async(d),
        "ld" | "ldu" => access::load(d),
        "st" => access::store(d),
        "atom" | "red" => atomic::update(d, opcode),
        "fence" | "membar" => atomic::fence(d),
        "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "brkpt" => control::transfer(d, opcode),
        "nanosleep" => control::sleep(d),
        "bar" | "barrier" => sync::barrier(d, opcode),
        "shfl" => sync::shuffle(d),
        "vote" => sync::vote(d),
        "match" => sync::match_values(d),
        "redux" => sync::reduce(d),
        "activemask" => sync::active_mask(d),
        "mma" => matrix::mma(d),
        "wmma" => match d.require(&["load", "store", "mma"])? {
            "mma" => matrix::wmma_mma(d),
            direction => matrix::wmma_access(d, direction == "load"),
        },
        "ldmatrix" | "stmatrix" => matrix::load_or_store(d, opcode == "ldmatrix"),
        _ => Err(DecodeError::Unsupported),
    }
}
